"""Compares the CPU time of programs at the top level and in a nested jail.

stockade run --cpu 600 --time 900 --memory 2g --mount bench/workloads:/w bench/jails/workloads.py /w
"""

import statistics
import sys
import time
from pathlib import Path

from stockade import jail

ROUNDS = 3
# Output is dropped in the same way on both sides.
RUNNER = """
import io, sys
sys.stdout, real = io.StringIO(), sys.stdout
try:
    exec(source, {"__name__": "__main__"})
finally:
    sys.stdout = real
"""


def seconds(source: str, place: jail | None) -> float:
    start = time.process_time()
    if place is None:
        exec(RUNNER, {"source": source})
    else:
        place.execute(RUNNER, inputs={"source": source})
    return time.process_time() - start


def main() -> None:
    ratios = []
    for path in sorted(Path(sys.argv[1]).glob("*.py")):
        source = path.read_text()
        place = jail(memory=1 << 30, cpu=600, time=900)
        rounds = [(seconds(source, None), seconds(source, place)) for _ in range(ROUNDS)]
        outside, inside = (min(times) for times in zip(*rounds, strict=True))
        ratios.append(inside / outside)
        print(f"{path.stem:24}{outside:8.3f} s{inside:8.3f} s{ratios[-1] - 1:+8.1%}", flush=True)
    print(f"{'geometric mean':44}{statistics.geometric_mean(ratios) - 1:+8.1%}")


main()
