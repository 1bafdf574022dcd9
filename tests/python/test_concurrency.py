"""Threads, asyncio, signals, forks and the pool."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import stockade
from stockade import Pool, guard, jail


def test_gather_overlaps_host_calls():
    async def main():
        barrier, loop = asyncio.Barrier(3), asyncio.get_running_loop()

        async def meet(n):
            assert asyncio.get_running_loop() is loop
            await barrier.wait()
            return n * 2

        async with Pool(max_workers=2, wait=5) as pool, pool.jail(functions={"meet": meet}) as j:
            return await j.run_async("import asyncio\nawait asyncio.gather(*map(meet, range(3)))")

    assert asyncio.run(main()).check().value == [0, 2, 4]


def test_async_host_functions_in_a_plain_call(j):
    class Shop:
        async def price(self, name):
            await asyncio.sleep(0)
            return {"tea": [3]}[name]

    j.define("price", lambda name: Shop().price(name))
    assert j.execute("await price('tea')") == [3]
    assert j.execute("(await shop.price('tea'))[0]", {"shop": guard(Shop(), call="outside")}) == 3
    with pytest.raises(KeyError):
        j.execute("await price('milk')")


def test_a_deadline_cancels_pending_host_calls(j):
    cancelled = threading.Event()

    async def never():
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    j.define("never", never)
    j.execute("import asyncio")
    with pytest.raises(stockade.TimeLimitError):
        j.execute("await never()", time=1)
    assert cancelled.wait(30)


def test_cancelling_a_task_ends_the_call():
    async def main():
        started = asyncio.Event()

        async def start():
            started.set()

        async with jail(cpu_per_call=0, functions={"start": start}) as j:
            task = asyncio.create_task(j.execute_async("x = 1; await start()\nwhile True: pass"))
            await started.wait()
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
            assert await j.execute_async("x") == 1
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(stockade.exec_async(["sleep", "1000"], time=0), 0.2)

    asyncio.run(main())


def test_tasks_queue_for_a_full_pool_without_blocking_the_loop():
    async def double(n):
        await asyncio.sleep(0.001)
        return 2 * n

    async def one(pool, n):
        async with pool.jail(functions={"double": double}) as j:
            return await j.execute_async("await double(n)", {"n": n})

    async def main():
        async with Pool(2) as pool:
            return await asyncio.gather(*(one(pool, n) for n in range(20)))

    assert asyncio.run(main()) == list(range(0, 40, 2))


@pytest.mark.parametrize(
    ("act", "error"),
    [
        (jail.cancel, stockade.CallCancelledError),
        (jail.close, stockade.CallCancelledError),
        (lambda j: os.kill(j.pid, signal.SIGKILL), stockade.CrashedError),
    ],
)
def test_ending_a_call_from_another_thread(j, act, error):
    started = threading.Event()
    j.define("start", started.set)
    with ThreadPoolExecutor() as threads:
        call = threads.submit(j.execute, "print('so far', flush=True); start()\nwhile True: pass")
        assert started.wait(30)
        act(j)
        assert type(call.exception()) is error and call.exception().stdout == "so far\n"
    assert j.alive == (act is jail.cancel)
    assert stockade.run("1 + 1").value == 2


def test_threads_take_turns_in_one_jail(j):
    j.execute("total = 0")
    with ThreadPoolExecutor(8) as threads:
        seen = threads.map(lambda _: j.execute("total += 1; total"), range(400))
        assert sorted(seen) == list(range(1, 401))


def test_a_jail_outlives_the_thread_that_made_it():
    with ThreadPoolExecutor(1) as threads:
        pool = threads.submit(Pool).result()
        made = threads.submit(pool.jail).result()
    with pool, made:
        assert made.execute("import time; time.sleep(0.05); 1") == 1


def test_the_cap_on_workers():
    with Pool(1, wait=0.05) as pool:
        with pool.jail(), pytest.raises(stockade.PoolExhaustedError):
            pool.jail()
        assert stockade.run("1", pool=pool).value == 1
    with pytest.raises(stockade.StartError, match="closed"):
        pool.jail()


@pytest.mark.parametrize("jails_per_worker", [1, 100])
def test_workers_are_reused_only_on_request(jails_per_worker):
    pids = set()
    with Pool(1, ready_workers=1, jails_per_worker=jails_per_worker) as pool:
        for _ in range(10):
            with pool.jail() as j:
                assert j.execute("old = 'x' in dir(); x = 1; old") is False
                pids.add(j.pid)
    assert (len(pids) == 10) == (jails_per_worker == 1)


def test_ctrl_c(python):
    source = """
import os, signal, threading, stockade
signal.signal(signal.SIGINT, signal.default_int_handler)
pool = stockade.Pool(1)
j = pool.jail(cpu_per_call=0, time_per_call=0, functions={"ping": int})
j.execute("x = 1")
for wait in (
    lambda: j.execute("while True: pass"),
    lambda: j.execute("while True:\\n  try: ping()\\n  except BaseException: pass"),
    pool.jail,
    lambda: stockade.exec(["sleep", "1000"], time=0),
    lambda: stockade.map([stockade.Job("while True: pass", cpu=0, time=0)] * 9),
):
    try:
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        wait()
    except KeyboardInterrupt:
        print(j.execute("x"), end="")
"""
    assert python(source) == "11111"


def test_fork(python):
    source = """
import os, sys, stockade
async def one(): return 1
j = stockade.jail(functions={"one": one})
j.execute("x = await one()")
if os.fork() == 0:
    print(j.run("x").status, stockade.run("await one()", functions={"one": one}).value)
    sys.exit()
os.wait()
print(j.execute("x"))
"""
    assert python(source) == "crashed 1\n1\n"


def test_exit_while_daemon_threads_are_calling(python):
    source = """
import threading, stockade
started = threading.Event()
def work(): stockade.run("while True: ping()", functions={"ping": started.set})
for _ in range(2): threading.Thread(target=work, daemon=True).start()
print(started.wait())
"""
    assert python(source) == "True\n"


@pytest.mark.timed
def test_floods_leave_the_host_small(python):
    source = """
import resource, stockade
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
with stockade.jail(output="4M", value_limit="4M", functions={"f": lambda x: [0] * 99}) as j:
    before = peak()
    print(j.run("while True: print('x' * 999)").status)
    print(j.run("while True: f('x' * 99999)", cpu=0.5).status)
    print(j.run("while True: g[:]", {"g": stockade.guard([1])}, cpu=0.5).status)
    print(j.run("[str(n) * 9999 for n in range(3000)]").status)
    print(peak() - before < 64)
"""
    assert python(source).split() == ["output", "cpu", "cpu", "output", "True"]


@pytest.mark.timed
def test_a_short_soak():
    soak = Path(__file__).parents[2] / "scripts" / "soak.py"
    done = subprocess.run([sys.executable, soak, "--jails", "1000"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
