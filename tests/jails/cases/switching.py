"""Which jail runs, and what each has of its own."""

import builtins
import gc
import sys

from stockade import CPULimitError, JailError, jail
from support import denied, heavy, raises, run

OBJECTS = """
import sys, _weakref
seen = []
def note(*_):
    seen[len(seen):] = [sys._getframe().f_jail]
    return 1
class C:
    __len__ = __hash__ = __add__ = __radd__ = __getitem__ = __call__ = __del__ = note
    __enter__ = __exit__ = __index__ = __contains__ = note
    field = property(note)
def generate():
    while True: yield note()
"""


def case_a_jails_objects_act_as_the_jail():
    place = jail()
    place.execute(OBJECTS)
    thing, generator, mapped, seen = place.execute("C(), generate(), map(note, 'ab'), seen")
    with thing:
        results = [len(thing), hash(thing), thing + 1, 1 + thing, thing[0], thing(), thing.field]
    results += [next(generator), generator.send(1), next(mapped), [0, 1][thing], 0 in thing]
    assert results == [1] * 12
    assert seen == [place] * 14


def case_finalizers_and_callbacks_run_as_the_jail():
    place = jail()
    place.execute(OBJECTS + "links = [_weakref.ref(C(), note) for _ in range(9)]")
    gc.collect()
    seen = place.execute("seen")
    assert len(seen) >= 10
    assert set(seen) == {place}


@heavy
def case_a_jail_borrows_no_rights_by_handing_over_a_callable():
    import functools

    place = jail()
    raises(JailError, place.execute("eval"), "open('/x', 'w')")
    raises(JailError, place.execute("[print]")[0], "text")
    raises(JailError, place.execute("import io; io.open"), "/x", "w")
    bait = run(place, "import functools; p = functools.partial(int); p", f=[1])
    place.execute("p.__setstate__((list, (map(len, [f]),), {}, None))")
    raises(JailError, functools.partial(bait))
    place.execute("import io; p.__setstate__((io.FileIO, ('/tmp/x', 'w'), {}, None))")
    raises(JailError, functools.partial(bait))


@heavy
def case_a_jail_borrows_no_time():
    for source in ("iter(int, 1)", "(1 for _ in iter(int, 1))", "map(abs, range(10**18))"):
        raises(CPULimitError, sum, jail(cpu=0.05).execute(source))


def case_some_exceptions_leave_as_jail_error():
    place = jail()
    for name in ("SystemExit", "KeyboardInterrupt", "CPULimitError", "TimeLimitError"):
        denied(place, f"raise {name}", f"class E({name}): pass\nraise E")
    error = raises(KeyError, place.execute, "{}[5]")
    assert error.args == (5,)
    assert error.__traceback__.tb_next.tb_frame.f_jail is place
    assert error.__traceback__.tb_frame.f_jail is None


def case_builtins_and_settings_are_per_jail():
    place, limit = jail(), sys.getrecursionlimit()
    builtins.mark = 1
    raises(NameError, place.execute, "mark")
    place.execute("import builtins, gc, sys; builtins.len = abs; sys.setrecursionlimit(20)")
    place.execute("gc.disable(); gc.set_threshold(5); sys.set_int_max_str_digits(700)")
    assert (len("ab"), sys.getrecursionlimit(), gc.isenabled()) == (2, limit, True)
    assert (gc.get_threshold()[0], sys.get_int_max_str_digits()) == (700, 4300)
    assert place.execute("len(-3), gc.isenabled()") == (3, False)
    raises(RecursionError, place.execute, "def f(n): n and f(n - 1)\nf(30)")


def case_tracing_is_per_jail():
    place, outer = jail(), []

    def plain():
        pass

    inner = place.execute(
        "import sys; calls = []\ndef jailed(): pass\n"
        "sys.settrace(lambda frame, *_: calls.append(frame.f_code.co_name)); calls"
    )
    sys.settrace(lambda frame, *_: outer.append(frame.f_code.co_name))
    place.execute("jailed()")
    plain()
    sys.settrace(None)
    assert (outer, inner) == (["plain"], ["<module>", "jailed"])


@heavy
def case_codecs_are_per_jail():
    import codecs

    place = jail()
    place.execute(
        "import codecs; codecs.register_error('strict', lambda e: ('!', e.end))\n"
        "codecs.register_error('mine', lambda e: ('!', e.end))\n"
        "codecs.register(lambda name: codecs.lookup('ascii') if name == 'mine' else None)"
    )
    assert place.execute("'é'.encode('mine', 'mine')") == b"!"
    raises(LookupError, codecs.lookup, "mine")
    raises(LookupError, codecs.lookup_error, "mine")
    raises(UnicodeError, "é".encode, "ascii")


@heavy
def case_imports_are_fresh_and_charged():
    import json

    place = jail()
    assert place.execute("import json, re, os, asyncio, dataclasses; json") is not json
    assert place.getmemoryusage() > 500_000
    source = """
@dataclasses.dataclass
class Row:
    n: int
async def main():
    await asyncio.sleep(0.001)
    return json.dumps(dataclasses.asdict(Row(len(re.findall('a', 'aa')))))
asyncio.run(main())
"""
    assert place.execute(source) == '{"n": 2}'
    raises(MemoryError, jail(memory=100_000).execute, "import asyncio")


@heavy
def case_only_the_library_can_be_imported():
    with open("/tmp/mine.py", "w") as file:
        file.write("value = 1")
    sys.path.append("/tmp")
    assert __import__("mine").value == 1
    raises(ModuleNotFoundError, jail().execute, "import mine")
    denied(jail(), "import sys; sys.path.append('/tmp'); import mine")


@heavy
def case_there_is_no_path_to_the_controller():
    place = jail()
    place.execute("import io, os, random, sys, time")
    denied(place, "open('/tmp/x', 'w')", "input()", "print(1)", "sys.stdout.write('x')")
    denied(place, "os.listdir('/')", "os.write(1, b'x')", "io.FileIO(1, 'w')", "os.stat('/')")
    denied(place, "os.getcwd()", "os._exit(0)")
    source = "time.sleep(0.001); time.time() > 0, len(os.urandom(3)), random.random() < 1"
    assert place.execute(source) == (True, 3, True)
    assert place.execute("dict(os.environ)") == {}
