#!/usr/bin/env python3
"""Runs the workloads in the jail and in other Pythons, and compares CPU time and peak memory."""

import argparse
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean

import chart
from measuring import Run, best_runs

HERE = Path(__file__).resolve().parent
OURS = "Stockade"
LIMITS_ON = ["--memory", "256m", "--cpu", "60", "--time", "600"]
LIMITS_OFF = ["--memory", "0", "--cpu", "0", "--time", "0"]
KNOWN_PEERS = {
    "CPython 3.15": "python3.15",
    "CPython 3.11": "python3.11",
    "PyPy": "pypy3",
    "PyPy, no JIT": "pypy3 --jit off",
    "Monty": "monty",
}
CROWDED_LIMIT = 256 << 20
CROWDED_SHARE = 0.85

# By workload and then by Python. A run that failed or printed something else is left out.
Results = dict[str, dict[str, Run]]


def find_peers(named: list[str]) -> dict[str, list[str]]:
    peers = {name: line for name, line in KNOWN_PEERS.items() if shutil.which(line.split()[0])}
    for peer in named:
        name, _, line = peer.partition("=")
        if not line.strip() or not shutil.which(shlex.split(line)[0]):
            sys.exit(f"--peer {peer}: expected NAME=COMMAND, with a command that exists")
        peers[name] = line
    order = dict.fromkeys([*KNOWN_PEERS, *peers])
    return {name: shlex.split(peers[name]) for name in order if name in peers}


def measure(pythons: dict[str, list[str]], programs: list[Path], repeat: int) -> Results:
    """The first Python's output is the right one."""
    results: Results = {}
    for program in programs:
        runs = best_runs(pythons, program, repeat)
        expected = next(iter(runs.values())).output
        if expected is None:
            sys.exit(f"{program.name} fails under {next(iter(runs))}")
        results[program.stem] = {name: run for name, run in runs.items() if run.output == expected}
        for name in runs.keys() - results[program.stem].keys():
            problem = "fails" if runs[name].output is None else "prints something else"
            print(f"{program.name} {problem} under {name}", file=sys.stderr)
    return results


def print_ratios(
    title: str, results: Results, names: list[str], ratio: Callable[[Run, Run], float]
) -> dict[str, float]:
    """Tabulates ratio(run, the first Python's run), and gives the geometric means."""
    columns = {
        name: {
            program: ratio(runs[name], runs[names[0]])
            for program, runs in results.items()
            if name in runs
        }
        for name in names
    }
    columns = {name: column for name, column in columns.items() if column}
    means = {name: geometric_mean(column.values()) for name, column in columns.items()}
    print(f"\n| {title} | " + " | ".join(columns) + " |\n| --- |" + " ---: |" * len(columns))
    for program in results:
        cells = (f"{each[program]:.2f}" if program in each else "-" for each in columns.values())
        print(f"| {program} | " + " | ".join(cells) + " |")
    print("| geometric mean | " + " | ".join(f"{mean:.2f}" for mean in means.values()) + " |")
    return means


def compare_peers(options: argparse.Namespace, programs: list[Path]) -> bool:
    peers = find_peers(options.peer)
    if not peers:
        sys.exit("no other Python is installed; name one with --peer")
    pythons = peers | {OURS: [options.stockade, "run", *LIMITS_ON]}
    results = measure(pythons, programs, options.repeat)
    names = list(pythons)
    speed = print_ratios("Speed", results, names, lambda run, base: base.seconds / run.seconds)
    memory = print_ratios(
        "Peak memory", results, names, lambda run, base: run.peak_bytes / base.peak_bytes
    )
    if options.chart:
        completed = {name: sum(name in runs for runs in results.values()) for name in names}
        labels = {
            name: name if count == len(results) else f"{name} ({count} of {len(results)})"
            for name, count in completed.items()
        }
        panels = [
            chart.Panel(title, hint, {labels[name]: mean for name, mean in means.items()})
            for title, hint, means in (
                ("Speed", "higher is better", speed),
                ("Peak memory", "lower is better", memory),
            )
        ]
        caption = (
            f"Geometric means over {len(results)} programs, relative to {names[0]}. "
            f"{OURS} runs in its sandbox with limits on."
        )
        options.chart.write_text(chart.render(panels, labels[OURS], caption))
    return all(OURS in runs for runs in results.values())


def compare_limits(options: argparse.Namespace, programs: list[Path]) -> bool:
    jail = [options.stockade, "run"]
    pythons = {"limits off": jail + LIMITS_OFF, "limits on": jail + LIMITS_ON}
    results = measure(pythons, programs, options.repeat)
    print_ratios("CPU time", results, list(pythons), lambda run, base: run.seconds / base.seconds)
    return all(len(runs) == len(pythons) for runs in results.values())


def run_crowded(stockade: str, limit: int, rows: int) -> float | None:
    """The CPU time of the part that makes garbage, or None if the rows do not fit."""
    command = [stockade, "run", "--memory", str(limit), "--cpu", "120", "--time", "600"]
    done = subprocess.run([*command, HERE / "crowded.py", str(rows)], capture_output=True)
    return float(done.stdout.split()[0]) if done.returncode == 0 else None


def compare_crowded(options: argparse.Namespace, _: list[Path]) -> bool:
    command = [options.stockade, "run", "--memory", str(CROWDED_LIMIT), HERE / "crowded.py", "fill"]
    rows = int(int(subprocess.check_output(command)) * CROWDED_SHARE)
    times: dict[int, list[float]] = {CROWDED_LIMIT: [], 8 * CROWDED_LIMIT: []}
    for limit in list(times) * options.repeat:
        if (seconds := run_crowded(options.stockade, limit, rows)) is None:
            print(f"crowded.py fails with a limit of {limit >> 20} MiB", file=sys.stderr)
            return False
        times[limit].append(seconds)
    crowded, roomy = map(min, times.values())
    print(
        f"\nWith {CROWDED_SHARE:.0%} of what fits in {CROWDED_LIMIT >> 20} MiB alive, a program"
        f" runs at {roomy / crowded:.2f} of its speed under eight times that limit."
    )
    return True


def main() -> int:
    parts = {"peers": compare_peers, "limits": compare_limits, "crowded": compare_crowded}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", type=Path, help="instead of bench/workloads/*.py")
    parser.add_argument(
        "--peer",
        action="append",
        default=[],
        metavar="NAME=COMMAND",
        help=f"a Python not on PATH. The baseline is the first of: {'; '.join(KNOWN_PEERS)}",
    )
    parser.add_argument("--stockade", default=str(HERE.parents[1] / "build/bin/stockade"))
    parser.add_argument("--repeat", default=5, type=int, help="runs of each; the best one counts")
    parser.add_argument("--chart", type=Path, help="write an SVG chart here")
    parser.add_argument("--only", choices=parts, help="measure just this")
    options = parser.parse_args()
    programs = options.programs or sorted(HERE.parent.glob("workloads/*.py"))
    chosen = [part for name, part in parts.items() if options.only in (None, name)]
    failures = sum(not part(options, programs) for part in chosen)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
