#!/usr/bin/env python3
"""Compares the drop-in malloc with other allocators, by preloading each into the same programs."""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAMS = {
    "python3": [sys.executable, str(HERE / "objects.py")],
    "sqlite3": ["sqlite3", "-batch", "-init", str(HERE / "tables.sql"), ":memory:", ".quit"],
}


@dataclass(frozen=True)
class Allocator:
    name: str
    library: Path | None
    memory_limit: str = "0"

    def environment(self) -> dict[str, str]:
        return os.environ | {
            "LD_PRELOAD": str(self.library or ""),
            "STOCKADE_MEMORY": self.memory_limit,
            "PYTHONMALLOC": "malloc",
        }


def installed_library(name: str) -> Path:
    found = subprocess.check_output(["clang-19", f"-print-file-name={name}"], text=True)
    return Path(found.strip())


def measure_patterns(allocator: Allocator, build: Path, seconds: float) -> dict[str, float]:
    command = [
        str(build / "bin" / "malloc_bench"),
        "--benchmark_format=json",
        f"--benchmark_min_time={seconds}",
    ]
    report = json.loads(subprocess.check_output(command, env=allocator.environment()))
    return {
        re.sub("/(iterations|real_time).*", " (ns)", run["name"]): run["real_time"]
        for run in report["benchmarks"]
    }


def measure_program(allocator: Allocator, name: str) -> dict[str, float]:
    command = PROGRAMS[name]
    start = time.monotonic()
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    pid = os.posix_spawnp(command[0], command, allocator.environment(), file_actions=quiet)
    _, status, usage = os.wait4(pid, 0)
    if status != 0:
        sys.exit(f"{name} failed under {allocator.name}")
    return {
        f"{name} (ms)": (time.monotonic() - start) * 1000,
        f"{name} (MiB)": usage.ru_maxrss / 1024,
    }


def print_table(results: dict[str, dict[str, float]]) -> None:
    baseline = results["jemalloc"]
    print("| | " + " | ".join(results) + " |")
    print("| --- |" + " ---: |" * len(results))
    for row, base in baseline.items():
        cells = (f"{column[row]:,.1f} ({column[row] / base:.2f})" for column in results.values())
        print(f"| {row} | " + " | ".join(cells) + " |")
    print("\nEach figure is the best of its runs, followed by its ratio to jemalloc's.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build")
    parser.add_argument("--library", type=Path, action="append", default=[], help="one more .so")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.5, help="for each pattern")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")

    ours = options.build.resolve() / "lib" / "libstockade-malloc.so"
    allocators = [
        Allocator("jemalloc", installed_library("libjemalloc.so.2")),
        Allocator("glibc", None),
        Allocator("Scudo", installed_library("libclang_rt.scudo_standalone-x86_64.so")),
        Allocator("stockade", ours, memory_limit="4G"),
        Allocator("stockade, no quota", ours),
        *(Allocator(library.name, library.resolve()) for library in options.library),
    ]
    for allocator in allocators:
        if allocator.library is not None and not allocator.library.is_file():
            parser.error(f"cannot find {allocator.library}")

    results: dict[str, dict[str, float]] = {allocator.name: {} for allocator in allocators}
    for _ in range(options.runs):  # in turns, so that a busy moment is not one allocator's alone
        for allocator in allocators:
            figures = measure_patterns(allocator, options.build, options.seconds)
            for name in PROGRAMS:
                figures |= measure_program(allocator, name)
            best = results[allocator.name]
            for row, figure in figures.items():
                best[row] = min(figure, best.get(row, figure))
    print_table(results)


if __name__ == "__main__":
    main()
