"""Memory, CPU and real time, and the life of a jail."""

import gc
import time

from stockade import CPULimitError, JailError, LimitError, TimeLimitError, guard, jail
from support import heavy, raises, run

SPIN = "while True: pass"
FILL = "x = []\nwhile True: x.append([0] * 99)"


def case_setting_limits():
    place = jail(5000, 2, time=3)
    assert (place.getmemorylimit(), place.getcpulimit(), place.gettimelimit()) == (5000, 2, 3)
    for bad in (-1, float("nan")):
        for name in ("memory", "cpu", "time"):
            raises(ValueError, jail, **{name: bad})
            raises(ValueError, getattr(place, f"set{name}limit"), bad)
        raises(ValueError, place.execute, "1", cpu=bad)
    raises(TypeError, jail, "1")
    assert issubclass(CPULimitError, LimitError)
    assert LimitError.__bases__ == (Exception,)


@heavy
def case_a_jail_may_catch_memory_error_and_go_on():
    place = jail(memory=1_000_000)
    source = "try:\n x = []\n while True: x.append([0] * 99)\nexcept MemoryError:\n del x\n"
    assert place.execute(source + "len([0] * 50_000)") == 50_000
    assert place.getmemoryusage() < 100_000


@heavy
def case_any_limit_is_survived():
    for limit in (1, 100, 3000, 20_000, 90_000):
        place = jail(memory=limit)
        kept = [raises(MemoryError, place.execute, FILL) for _ in range(300)]
        del place
        gc.collect()
        assert all(repr(error) == "MemoryError()" for error in kept)


@heavy
def case_usage_counts_towards_ancestors():
    outer = jail()
    inner = outer.execute("jail()")
    inner.execute("x = bytes(500_000)")
    raises(CPULimitError, inner.execute, SPIN, cpu=0.02)
    assert outer.getmemoryusage() > inner.getmemoryusage() > 500_000
    assert outer.getcpuusage() >= inner.getcpuusage() >= 0.02
    outer.setcpulimit(outer.getcpuusage() + 0.02)
    raises(CPULimitError, inner.execute, SPIN)
    outer.setcpulimit(0)
    outer.setmemorylimit(1_000_000)
    raises(MemoryError, inner.execute, "y = bytes(600_000)")


@heavy
def case_no_more_code_runs_past_a_limit():
    source = """
ran = []
class C:
    def __enter__(self): pass
    def __exit__(self, *_): ran.append('exit')
    def __del__(self): ran.append('del')
def spin():
    with C():
        try:
            while True: pass
        except BaseException: ran.append('except')
        finally: ran.append('finally')
ran
"""
    place = jail()
    ran = place.execute(source)
    place.setcpulimit(place.getcpuusage() + 0.02)
    entry = raises(CPULimitError, place.execute, "spin()").__traceback__
    while entry.tb_next:
        entry = entry.tb_next
    assert entry.tb_frame.f_code.co_name == "spin"
    del entry
    gc.collect()
    raises(CPULimitError, place.execute, "ran.append('again')")
    assert ran == []
    place.setcpulimit(0)
    assert place.execute("6 * 7") == 42


@heavy
def case_whoever_entered_catches_the_error():
    source = f"try: jail(cpu=inner).execute({SPIN!r})\nexcept CPULimitError: r = 'caught'\nr"
    assert run(jail(cpu=50), source, inner=0.02) == "caught"
    raises(CPULimitError, run, jail(cpu=0.02), source, inner=50)


@heavy
def case_limits_for_one_call():
    place = jail()
    raises(CPULimitError, place.execute, SPIN, cpu=0.02)
    raises(TimeLimitError, place.execute, "import time; time.sleep(60)", time=0.05)
    assert place.execute("1") == 1
    assert place.getcpulimit() == place.gettimelimit() == 0


@heavy
def case_real_time_has_calls_out_and_no_idle_time():
    place = jail()
    run(place, "f(0.05)", f=guard(time.sleep, call="outside"))
    used = place.gettimeusage()
    time.sleep(0.02)
    assert place.gettimeusage() == used >= 0.05
    raises(TimeLimitError, place.execute, "f(0.05); 1", time=0.01)


@heavy
def case_a_collection_is_billed_to_the_jail_that_triggers_it():
    ballast = [[n] for n in range(300_000)]
    place = jail()
    place.execute("import gc")
    before, start = place.getcpuusage(), time.process_time()
    place.execute("for _ in range(9): gc.collect()")
    assert place.getcpuusage() - before > (time.process_time() - start) / 2
    assert ballast


@heavy
def case_a_jail_that_nothing_refers_to_gives_its_memory_back():
    outer = jail()
    outer.execute("results = []")
    source = "import sys; sys.big = big = bytes(2_000_000); [str(len(big)) * 3, {'new_name': 1.5}]"
    run(outer, "for _ in range(200): results.append(jail().execute(s))", s=source)
    assert outer.getmemoryusage() < 12_000_000
    assert outer.execute("results[7]") == ["2000000" * 3, {"new_name": 1.5}]


def case_a_function_keeps_its_jail():
    function = jail().execute("import sys; sys.mark = 5\nlambda: __import__('sys').mark")
    gc.collect()
    others = [jail() for _ in range(9)]
    assert function() == 5
    raises(JailError, run, others[0], "f()", f=function)


@heavy
def case_ids_are_used_again_safely():
    kept = [jail().execute("[1]") for _ in range(99)]
    for _ in range(70_000):
        jail()
    for result in kept:
        raises(JailError, run, jail(), "x[0]", x=result)


@heavy
def case_making_and_nesting_jails_is_charged():
    raises(MemoryError, jail(memory=1_000_000).execute, "x = []\nwhile True: x.append(jail())")
    source = "jail().execute(s, inputs={'s': s})"
    assert "64 deep" in str(raises(RecursionError, run, jail(), source, s=source))
    raises(MemoryError, run, jail(memory=100_000), source, s=source)


@heavy
def case_fragmentation_cannot_inflate_a_jail():
    source = """
kept = []
for size in range(16, 8000, 16):
    batch = [bytes(size) for _ in range(1_000_000 // (size + 64))]
    kept += batch[:: max(4096 // size, 2)]
    del batch
"""
    place = jail(memory=4_000_000)
    raises(MemoryError, place.execute, source)
    assert place.getmemoryusage() <= 4_000_000
    assert len(bytes(200_000_000)) > 0
