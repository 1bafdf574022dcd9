"""The three rules, holding against touching, acquire, release and execute."""

import sys

import stockade
from stockade import JailError, guard, jail
from support import Listed, denied, heavy, raises, run

TOKEN = "hunter2"


class Account:
    PIN = 1234

    def __init__(self):
        self.balance = 7
        self.history = [1]


def case_the_names_are_builtins_too():
    for name in ("jail", "guard", "JailError", "LimitError", "CPULimitError", "TimeLimitError"):
        assert getattr(stockade, name) is eval(name)


def case_ancestors_touch_and_siblings_do_not():
    left, right = jail(), jail()
    deep = left.execute("inner = jail(); inner.execute('[1, 2]')")
    assert deep[1] == 2
    assert run(left, "len(x)", x=deep) == 2
    denied(right, "len(x)", x=deep)
    denied(left, "inner.execute('len(x)', inputs={'x': [1]})")
    error = raises(JailError, run, right, "x[0]", x=deep)
    assert str(error) == "tried to access an object outside of the jail"


def case_every_kind_of_touch_is_refused():
    touches = """x() | x.a | x.a = 1 | del x.a | x[0] | x[0] = 1 | del x[0] | id(x) | type(x)
        | (lambda a: 0)(a=x) | (lambda *a: 0)(*[x]) | -x | x + 1 | 1 + x | x < 1 | x == 1 | 1 in x
        | x in [1] | not x | {x} | {x: 1} | f'{x!r}' | a, b = x | {**x} | raise x | x[1:]
        | with x: pass | class C(x): pass | sorted([x, x]) | list(map(repr, [x])) | [1][x]"""
    for thing in ([1, 2], {0: 1}, Account(), Account, raises, sys, ValueError(1)):
        denied(jail(), *(touch.strip() for touch in touches.split("|")), x=thing)


def case_holding_is_free():
    source = """
class C:
    kept = x
own = C()
own.kept = y = x
table = {1: x}
table[2] = x
def give(): return [(x,)][0][0]
give() is table[2] is own.kept is C.kept is y
"""
    assert run(jail(), source, x=[1]) is True


def case_scalars_are_usable_by_their_holder():
    for scalar in (None, True, 5, 2**99, 1e300, 2j, "text" * 9, b"data" * 9):
        assert run(jail(), "repr(x)", x=scalar) == repr(scalar)
    for base in (str, int, float, bytes):
        denied(jail(), "x + x", "f'{x}'", x=type("Sub", (base,), {})())


def case_builtins_are_open_and_immutable():
    assert jail().execute("len(sorted(dict(a=1)))") == 1
    for source in ("int.x = 1", "len.x = 1", "object.__setattr__(int, 'x', 1)"):
        raises((TypeError, AttributeError), jail().execute, source)


def case_names_looked_up_outside_come_boxed():
    place, pin = jail(), 99

    @place.acquire
    def boxes():
        return [TOKEN, pin, TOKEN is TOKEN]

    @place.acquire
    def rebind():
        nonlocal pin
        pin = 0

    token, number, is_same = boxes()
    assert (token + "", number + 0, is_same) == (TOKEN, 99, False)
    denied(place, "b + ''", "len(b)", "b == 'hunter2'", "f'{b}'", b=token)
    denied(Listed(token), "len(b)", b=token)
    raises(JailError, rebind)
    assert pin == 99


def case_constants_of_an_outside_class_come_boxed():
    place = jail()
    child = place.acquire(type("Child", (Account,), {"OWN": 5}))
    assert run(place, "c.OWN + 1", c=child) == 6
    for thing in (place.acquire(Account()), child):
        denied(place, "x.PIN + 1", "for _ in range(3): y = x.PIN\ny + 1", x=thing)
    denied(place, "super(c, c).PIN + 1", c=child)


def case_warnings_leave_outside_globals_alone():
    def warns():
        __import__("_warnings").warn("careful")

    jail().acquire(warns)()
    assert "__warningregistry__" not in globals()


def case_acquire_moves_one_object_and_its_charge():
    place, inner = jail(), [1]
    outer = [inner] * 50_000
    before, identity = place.getmemoryusage(), id(outer)
    assert place.acquire(outer) is outer
    assert id(outer) == identity
    assert place.getmemoryusage() >= before + 400_000
    assert run(place, "len(x)", x=outer) == 50_000
    denied(place, "x[0][0]")
    assert place.release(outer) is outer
    assert place.getmemoryusage() < before + 100_000
    denied(place, "len(x)")
    raises(ValueError, place.release, outer)


def case_what_does_not_fit_is_not_acquired():
    place, big = jail(memory=100_000), [0] * 50_000
    raises(MemoryError, place.acquire, big)
    assert place.getmemoryusage() < 10_000
    denied(place, "len(x)", x=big)


def case_opaque_objects_cannot_be_acquired():
    for thing in ((n for n in ()), iter([]), sys._getframe(), guard([]), jail()):
        raises(TypeError, jail().acquire, thing)


def case_only_a_strict_ancestor_commands():
    place, other = jail(), jail()
    for call in ("execute('1')", "acquire([])", "release([])", "setmemorylimit(0)", "__init__(0)"):
        denied(place, f"j.{call}", j=place)
        denied(place, f"j.{call}", j=other)
        lax = Listed()
        lax.allowed.append(lax)
        raises((JailError, TypeError), run, lax, f"jail.{call.replace('(', '(j, ', 1)}", j=lax)
    grandchild = place.execute("jail()")
    assert grandchild.execute("6 * 7") == 42
    shared = [1]
    denied(Listed(shared), "jail().acquire(x)", x=shared)


def case_warm_caches_serve_no_stranger():
    place = jail()
    run(
        place,
        """
class Point:
    def __init__(self): self.a = 1
    def get(self): return 1
def read(p): return p.a
def write(p): p.a = 2
def invoke(p): return p.get()
def index(p): return p[0]
def append(p): p.append(1)
def loop(p):
    for _ in p: pass
def through(use, cell): return use(cell[0])
""",
    )
    uses = {"Point()": "read write invoke", "[1]": "index append loop", "{0: 1}": "index loop"}
    for made, names in uses.items():
        for name in names.split():
            body = place.execute(f"{name}.__code__")
            own = place.execute(f"p = {made}\nfor _ in range(9): {name}(p)\np")
            place.execute(
                f"held = type({name})(c.replace(), globals(), None, (p,))", inputs={"c": body}
            )
            place.execute("for _ in range(9): held()")
            place.release(own)
            denied(place, "held()")
            place.acquire(own)
            place.execute("held()")


def case_a_cache_of_a_native_record_checks_its_owner():
    source = "import sys\nfor v in [sys.version_info] * 9 + [x]: v.major"
    denied(jail(), source, x=sys.version_info)


def case_a_function_warmed_outside_loses_its_globals():
    def reads():
        return len(TOKEN)

    place = jail()
    assert [reads() for _ in range(9)] == [7] * 9
    raises(JailError, place.acquire(reads))
    assert place.release(reads)() == 7


def case_release_revokes_views():
    views = {
        "[1, 2]": ["iter(x)", "reversed(x)", "enumerate(x)"],
        "{1: 2}": ["x.items()", "iter(x)", "iter(x.values())"],
        "{1, 2}": ["iter(x)"],
        "bytearray(2)": ["memoryview(x)", "memoryview(x)[1:]", "iter(x)"],
    }
    for made, sources in views.items():
        for source in sources:
            place = jail()
            place.release(place.execute(f"x = {made}; view = {source}; x"))
            denied(place, "list(view)")


def case_what_is_built_into_another_object_is_not_released():
    for source in (
        "class C: pass\nc = C(); vars(c)",
        "def f(*, a=1): return a\nf.__kwdefaults__",
        "class C: pass\na, b = C(), C(); a.__dict__ = b.__dict__; a",
        "import sys; sys.modules",
        "x = []; i = iter(f, x); x",
    ):
        place = jail()
        raises(ValueError, place.release, run(place, source, f=print))


def case_execute():
    place = jail()
    assert place.execute("a = 2") is None
    assert place.execute("a * b", inputs={"b": 21}) == 42
    assert place.execute(compile("a + 1", "<c>", "eval")) == 3
    raises(NameError, jail().execute, "a")
    raises(SyntaxError, place.execute, "a +")
    raises(TypeError, place.execute, 5)
    outer, inner = {"n": 1, "rows": [1]}, {}
    place.execute("m = n + 1\ndef f(): return n\nk = f()", outer)
    place.execute("z = n", outer, inner)
    assert (outer["m"], outer["k"], inner) == (2, 1, {"z": 1})
    raises(JailError, place.execute, "rows[0]", outer)


@heavy
def case_introspection_finds_nothing():
    def work(secret):
        yield secret

    place, running = jail(), work(TOKEN)
    hidden = [work, running, Account(), Account, sys._getframe(), raises(ValueError, int, "")]
    names = "__globals__ __code__ __closure__ gi_frame __dict__ __class__ f_locals __traceback__"
    for thing in hidden:
        for name in names.split():
            denied(place, f"x.{name}", f"'{{0[0].{name}}}'.format([x])", x=thing)
        denied(place, "match x:\n case object(balance=b): pass", "import gc; gc.get_referents(x)")
        denied(place, "import pickle; pickle.dumps([x])", "import copy; copy.deepcopy([x])")
    assert "Account" not in place.execute("repr(object.__subclasses__())")
    assert place.execute("import sys; sys._getframe().f_back") is None
    assert run(place, "match x:\n case [a]: r = a\n case _: r = 0\nr", x=[TOKEN]) == 0
    raises(NotImplementedError, place.execute, "gc.get_objects()")
    try:
        raise KeyError(TOKEN)
    except KeyError:
        assert place.execute("sys.exc_info()[1]") is None
        assert place.execute("try: 1 / 0\nexcept Exception as e: c = e.__context__\nc") is None
