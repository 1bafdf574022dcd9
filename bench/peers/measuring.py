"""Runs a program under several commands in turn, and keeps each one's best figures."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Run:
    seconds: float  # CPU time of the process and its children
    peak_bytes: int  # resident, in the largest of those processes
    output: bytes | None  # None if it failed


def run_once(command: list[str]) -> Run:
    # A child's peak starts at its parent's, so a small program has to stand in between.
    with tempfile.NamedTemporaryFile("r") as report:
        child = subprocess.Popen(
            ["/usr/bin/time", "--quiet", "--format=%M", f"--output={report.name}", *command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert child.stdout is not None
        with child.stdout:
            output = child.stdout.read()
        _, child.returncode, usage = os.wait4(child.pid, 0)
        return Run(
            usage.ru_utime + usage.ru_stime,
            int(report.read()) * 1024,
            output if child.returncode == 0 else None,
        )


def best_runs(commands: dict[str, list[str]], program: Path, repeat: int) -> dict[str, Run]:
    runs: dict[str, list[Run]] = {name: [] for name in commands}
    for _ in range(repeat):
        for name, command in commands.items():
            runs[name].append(run_once([*command, str(program)]))
    return {
        name: Run(
            min(run.seconds for run in each),
            min(run.peak_bytes for run in each),
            each[0].output if len({run.output for run in each}) == 1 else None,
        )
        for name, each in runs.items()
    }
