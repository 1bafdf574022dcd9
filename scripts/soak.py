"""Runs many jails from many threads, with runaways and killed workers among them.

Each must get its own right answer, and afterwards no process, descriptor or memory may be left.
Run it as `PYTHONPATH=build/python build/venv/bin/python scripts/soak.py`.
"""

import argparse
import gc
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import stockade

ALLOWED_GROWTH = 16 << 20
RUNAWAYS: list[tuple[str, str, stockade.CallOptions]] = [
    ("cpu", "while True: pass", {"cpu": 0.002}),
    ("wall", "import time; time.sleep(60)", {"time": 0.002}),
    ("memory", "[bytes(100_000) for _ in range(1000)]", {}),
    ("output", "while True: print('x' * 1000)", {"output": "64k"}),
    ("calls", "while True: double(1)", {"max_calls": 20}),
    ("crashed", "kill()\nwhile True: pass", {}),
]


def one_jail(pool: stockade.Pool, number: int) -> None:
    with pool.jail(memory="8M", functions={"double": lambda n: 2 * n}) as jail:
        jail.execute("mine = double(n)", {"n": number})
        if number % 10 == 0:
            status, code, limits = RUNAWAYS[number // 10 % len(RUNAWAYS)]
            jail.define("kill", lambda: os.kill(jail.pid, signal.SIGKILL))
            ended = jail.run(code, **limits)
            if ended.status != status:
                sys.exit(f"jail {number} should have ended as {status}: {ended}")
            if status == "crashed":
                return
        result = jail.run("print(n); mine + 1")
        if (result.value, result.stdout) != (2 * number + 1, f"{number}\n"):
            sys.exit(f"jail {number} gave the wrong answer: {result}")


def soak(jails: int, threads: int, jails_per_worker: int) -> None:
    with stockade.Pool(jails_per_worker=jails_per_worker) as pool:

        def share(first: int) -> None:
            for number in range(first, jails, threads):
                one_jail(pool, number)

        with ThreadPoolExecutor(threads) as executor:
            list(executor.map(share, range(threads)))


def holdings() -> tuple[int, int, int]:
    gc.collect()
    me = psutil.Process()
    return len(me.children(recursive=True)), me.num_fds(), me.memory_info().rss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jails", type=int, default=100_000)
    parser.add_argument("--threads", type=int, default=16)
    parser.add_argument("--jails-per-worker", type=int, default=1)
    options = parser.parse_args()
    _, descriptors_before, _ = holdings()
    # The first jails grow the threads' stacks and heaps to their working size.
    soak(min(options.jails, 500), options.threads, options.jails_per_worker)
    _, _, memory_before = holdings()
    start = time.monotonic()
    soak(options.jails, options.threads, options.jails_per_worker)
    seconds = time.monotonic() - start
    processes, descriptors, memory = holdings()
    descriptors, memory = descriptors - descriptors_before, memory - memory_before
    print(f"{options.jails} jails in {seconds:.1f} s")
    print(f"left: {processes} processes, {descriptors} descriptors, {memory / 2**20:.1f} MiB")
    if processes or descriptors or memory > ALLOWED_GROWTH:
        sys.exit("something was left behind")


if __name__ == "__main__":
    main()
