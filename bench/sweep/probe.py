"""Runs in each Python that is measured: times the cases that it reads from standard input."""

import ast
import sys
import time
import zlib
from collections.abc import Iterator
from typing import Any

ROUNDS = 3


class Meter:
    """Yields loop counts, and keeps the least CPU time that one pass took in a long enough loop."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.times: list[float] = []

    def __iter__(self) -> Iterator[int]:
        count = 1
        while len(self.times) < ROUNDS:
            start = time.process_time()
            yield count
            spent = time.process_time() - start
            if spent >= self.seconds:
                self.times.append(spent / count)
            else:
                count = int(count * min(20, 1.2 * self.seconds / max(spent, 1e-9))) + 1


def canonical(value: Any) -> str:
    """A text that leaves out what Pythons may differ in: set order, last digits, addresses."""
    if isinstance(value, set | frozenset):
        return repr(sorted(map(canonical, value)))
    if isinstance(value, list | tuple):
        return ",".join(map(canonical, value))
    if isinstance(value, float):
        return f"{value:.9g}"
    if isinstance(value, int):
        return hex(value)
    text = repr(value)
    return type(value).__name__ if " at 0x" in text else text


def main() -> None:
    seconds, prelude, cases = ast.literal_eval(sys.stdin.read())
    shared: dict[str, Any] = {"__name__": "__main__"}
    exec(prelude, shared)
    for source, size in cases:
        meter = Meter(seconds)
        try:
            exec(source, shared)
            result = zlib.crc32(ascii(canonical(shared["case"](size, meter))).encode())
        except Exception as error:
            print("failed", ascii(error), flush=True)
        else:
            print(min(meter.times), result, flush=True)


main()
