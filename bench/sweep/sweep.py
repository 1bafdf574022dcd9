#!/usr/bin/env python3
"""Times small operations in the jail and in another Python, and prints the worst ratios first."""

import argparse
import ast
import re
import statistics
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent

HERE = Path(__file__).resolve().parent
LIMITS = ["--memory", "1g", "--cpu", "600", "--time", "1200"]
# A ratio that rises this much from one size to ten times that size means a worse algorithm.
STEEP = 3


@dataclass(frozen=True)
class Case:
    group: str
    setup: str
    statement: str
    size: int

    @property
    def name(self) -> str:
        return f"{self.group}: " + re.sub(r"\n\s*", " / ", self.statement)

    def source(self) -> str:
        """The result is the first value of an expression, or what a statement leaves in `r`."""
        body = ast.parse(self.statement).body
        is_expression = len(body) == 1 and isinstance(body[0], ast.Expr)
        first = f"r = {self.statement}" if is_expression else self.statement
        return (
            "def case(n, meter):\n r = None; i = 7\n"
            + indent(f"{self.setup}\n{first}\nresult = r\n", " ")
            + " for passes in meter:\n  for i in range(passes):\n"
            + indent(self.statement, "   ")
            + "\n return result\n"
        )


@dataclass(frozen=True)
class Timing:
    seconds: float
    result: str


@dataclass(frozen=True)
class Row:
    case: Case
    ours: Timing
    theirs: Timing

    @property
    def ratio(self) -> float:
        return self.ours.seconds / self.theirs.seconds


def read_groups(pattern: re.Pattern[str]) -> Iterator[tuple[str, list[Case]]]:
    """Each group's prelude and cases. cases/language.toml describes the format."""
    for path in sorted(HERE.glob("cases/*.toml")):
        for name, group in tomllib.loads(path.read_text()).items():
            cases = [
                Case(name, group.get("setup", ""), statement.replace("\n  ", "\n"), size)
                for statement in re.split(r"\n(?! )", group["cases"].strip())
                for size in group.get("sizes", [1])
            ]
            if chosen := [case for case in cases if pattern.search(case.name)]:
                yield group.get("prelude", ""), chosen


def measure(python: list[str], prelude: str, cases: list[Case], seconds: float) -> list[Timing]:
    job = repr((seconds, prelude, [(case.source(), case.size) for case in cases]))
    command = [*python, str(HERE / "probe.py")]
    lines = subprocess.run(
        command, input=job, stdout=subprocess.PIPE, text=True
    ).stdout.splitlines()
    lines += ["failed to finish"] * (len(cases) - len(lines))
    return [
        Timing(float("nan"), line) if line.startswith("failed") else parse_timing(line)
        for line in lines
    ]


def parse_timing(line: str) -> Timing:
    seconds, result = line.split()
    return Timing(float(seconds), result)


def report(rows: list[Row], above: float) -> None:
    ratios = {(row.case.name, row.case.size): row.ratio for row in rows}
    print(f"{'ratio':>6} {'ours (ns)':>11} {'theirs (ns)':>11} {'size':>6}")
    for row in sorted(rows, key=lambda row: -row.ratio):
        at_a_tenth = ratios.get((row.case.name, row.case.size // 10), row.ratio)
        is_steep = row.ratio > STEEP * at_a_tenth
        if row.ratio > above or is_steep:
            print(
                f"{row.ratio:6.2f} {row.ours.seconds * 1e9:11.0f} {row.theirs.seconds * 1e9:11.0f}",
                f"{row.case.size:6} {row.case.name}{'  [grows faster]' if is_steep else ''}",
            )
    mean = statistics.geometric_mean(ratios.values())
    counts = (f"{sum(row.ratio > bar for row in rows)} above {bar}" for bar in (0.5, 1, 1.5))
    print(f"{len(rows)} timings, geometric mean {mean:.2f},", ", ".join(counts))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", type=re.compile, help="a regex for cases")
    parser.add_argument("--baseline", default=sys.executable, help="the Python to compare with")
    parser.add_argument("--stockade", default=str(HERE.parents[1] / "build/bin/stockade"))
    parser.add_argument("--above", default=1.0, type=float, help="print only ratios above this")
    parser.add_argument("--seconds", default=0.005, type=float, help="the length of a timed loop")
    parser.add_argument("--repeat", default=1, type=int, help="turns that each Python takes")
    options = parser.parse_args()

    pythons = [options.stockade, "run", *LIMITS], [options.baseline]
    rows, wrong = [], []
    for prelude, cases in read_groups(options.filter):
        turns = [
            measure(python, prelude, cases, options.seconds) for python in pythons * options.repeat
        ]
        for case, *timings in zip(cases, *turns, strict=True):
            ours, theirs = (min(timings[side::2], key=lambda t: t.seconds) for side in (0, 1))
            if ours.result == theirs.result and not ours.result.startswith("failed"):
                rows.append(Row(case, ours, theirs))
            else:
                wrong.append(f"{case.name} (size {case.size}): {ours.result} | {theirs.result}")
    if rows:
        report(rows, options.above)
    elif not wrong:
        parser.error("no case matches the filter")
    for line in wrong:
        print("results differ:", line)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
