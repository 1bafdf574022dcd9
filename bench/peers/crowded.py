"""Keeps argv[1] rows of small objects alive, and prints the CPU time that making garbage takes.

With "fill" for an argument, it prints how many rows fit in the memory limit.
"""

import sys
import time


def make_row(number: int) -> list[object]:
    return [(number, str(column), [column]) for column in range(100)]


def fill() -> None:
    kept: list[object] = []
    try:
        while True:
            kept.append(make_row(len(kept)))
    except MemoryError:
        count = len(kept)
        kept.clear()
    print(count)


def churn(count: int) -> None:
    kept = [make_row(number) for number in range(count)]
    start = time.process_time()
    total = 0
    for step in range(5_000_000):
        record = {"id": step, "tags": [step, str(step)]}
        total += len(record) + len(kept[step % count])
    print(time.process_time() - start, total)


if sys.argv[1] == "fill":
    fill()
else:
    churn(int(sys.argv[1]))
