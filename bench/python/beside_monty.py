"""Times the Python package beside Pydantic's Monty, turn and turn about, and prints a table.

Run it as `PYTHONPATH=build/python build/venv/bin/python bench/python/beside_monty.py`.
"""

import statistics
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from importlib.metadata import version
from typing import Any, Protocol

import psutil
import stockade
from pydantic_monty import Monty

ROUNDS = 7
REUSES = 1000  # Monty's default
RECORDS = [
    {"id": n, "name": f"item {n}", "price": n / 4, "sold": n % 2 == 0} for n in range(10_000)
]


def echo(value: object) -> object:
    return value


class Sandbox(Protocol):
    def __init__(self, stack: ExitStack, jails_per_worker: int) -> None: ...
    def open(self) -> AbstractContextManager[Any]: ...
    def runner(self, jail: Any, has_echo: bool = False) -> Callable[..., Any]: ...
    def pid(self, jail: Any) -> int: ...


class Ours:
    def __init__(self, stack: ExitStack, jails_per_worker: int) -> None:
        self.pool = stack.enter_context(stockade.Pool(jails_per_worker=jails_per_worker))

    def open(self) -> AbstractContextManager[Any]:
        return self.pool.jail()

    def runner(self, jail: Any, has_echo: bool = False) -> Any:
        if has_echo:
            jail.define("echo", echo)
        return jail.execute

    def pid(self, jail: Any) -> int:
        return int(jail.pid)


class Theirs:
    def __init__(self, stack: ExitStack, jails_per_worker: int) -> None:
        pool = Monty(min_processes=4, max_processes=64, max_checkouts_per_worker=jails_per_worker)
        self.pool = stack.enter_context(pool)

    def open(self) -> AbstractContextManager[Any]:
        return self.pool.checkout()

    def runner(self, jail: Any, has_echo: bool = False) -> Any:
        return partial(jail.feed_run, external_lookup={"echo": echo}) if has_echo else jail.feed_run

    def pid(self, jail: Any) -> int:
        return int(jail.worker_pid)


def each(count: int, work: Callable[[], object], expected: object) -> float:
    """The microseconds that `work` takes."""
    assert work() == expected
    start = time.perf_counter()
    for _ in range(count):
        work()
    return (time.perf_counter() - start) / count * 1e6


def first_result(sandbox: Sandbox) -> float:
    samples = []
    for _ in range(20):
        time.sleep(0.01)  # lets the pool become warm again
        start = time.perf_counter()
        with sandbox.open() as jail:
            assert sandbox.runner(jail)("1 + 1") == 2
            samples.append(time.perf_counter() - start)
    return float(statistics.median(samples)) * 1e6


def call(sandbox: Sandbox) -> float:
    with sandbox.open() as jail:
        return each(2000, partial(sandbox.runner(jail), "1 + 1"), 2)


def host_call(sandbox: Sandbox) -> float:
    code = "for n in range(200): last = echo(n)\nlast"
    total = 0.0
    for _ in range(5):
        with sandbox.open() as jail:
            total += each(3, partial(sandbox.runner(jail, has_echo=True), code), 199)
    return total / 5 / 200


def records(sandbox: Sandbox) -> float:
    with sandbox.open() as jail:
        return each(5, partial(sandbox.runner(jail), "rows", inputs={"rows": RECORDS}), RECORDS)


def whole_jail(sandbox: Sandbox) -> float:
    def work() -> object:
        with sandbox.open() as jail:
            return sandbox.runner(jail)("1 + 1")

    return each(200, work, 2)


def idle_memory(sandbox: Sandbox) -> float:
    with ExitStack() as stack:
        jails = [stack.enter_context(sandbox.open()) for _ in range(20)]
        for jail in jails:
            sandbox.runner(jail)("1 + 1")
        sizes = [psutil.Process(sandbox.pid(jail)).memory_full_info().pss for jail in jails]
    return float(statistics.mean(sizes)) / 1024


CASES = [
    ("First result from a warm pool, each as it comes (µs)", first_result, 1, REUSES),
    ("First result, new workers (µs)", first_result, 1, 1),
    ("First result, workers reused (µs)", first_result, REUSES, REUSES),
    ("A call in an open jail (µs)", call, 1, REUSES),
    ("A host function's round trip (µs)", host_call, 1, REUSES),
    ("10,000 records in and out (µs)", records, 1, REUSES),
    ("Jails a second, workers reused", whole_jail, REUSES, REUSES),
    ("Jails a second, new workers", whole_jail, 1, 1),
    ("Memory of an idle jail (KiB, proportional)", idle_memory, 1, REUSES),
]


def main() -> None:
    print(f"| | Stockade | Monty {version('pydantic-monty')} | Advantage |")
    print("| --- | --- | --- | --- |")
    for title, measure, our_reuses, their_reuses in CASES:
        with ExitStack() as stack:
            pair: list[Sandbox] = [Ours(stack, our_reuses), Theirs(stack, their_reuses)]
            rounds = [[measure(sandbox) for sandbox in pair] for _ in range(ROUNDS)]
        ours, theirs = (statistics.median(column) for column in zip(*rounds, strict=True))
        shown = (1e6 / ours, 1e6 / theirs) if measure is whole_jail else (ours, theirs)
        print(f"| {title} | {shown[0]:,.1f} | {shown[1]:,.1f} | {theirs / ours:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
