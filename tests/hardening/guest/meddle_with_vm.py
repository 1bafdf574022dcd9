"""Changes functions, classes, frames and generators while the VM is using them.

Each case may end in any exception but SystemError. It is named before it starts.
"""

import contextlib
import gc
import itertools
import sys
import types

HOT = 40  # enough runs for an instruction to specialise itself


def attempt(action, *arguments):
    try:
        return repr(action(*arguments))
    except SystemError:
        raise
    except BaseException as error:
        return repr(error)


def closure(x=1):
    def inner(a=2):
        return x, a

    return inner


def generator(a=1, *rest):
    try:
        yield a
        yield from [a, rest]
    finally:
        a = [a]


async def coroutine(a=1):
    await types.coroutine(generator)(a)


async def async_generator(a=1):
    yield await coroutine(a)


def busy(a=1, b=2, *rest, c=3, **more):
    class Local(dict):
        d = a

        def get(self):
            return super().get(b)

    total = sum(n for n in [a, b]) + len({k: v for k, v in more.items()})  # noqa: C416
    for item in generator(c):
        with contextlib.suppress(TypeError):
            total += item
    try:
        raise ExceptionGroup("g", [KeyError(total)])
    except* KeyError:
        total = [n * a for n in range(2)]
    return Local().get(), total, list(generator())


def codes_in(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from codes_in(constant)


FUNCTIONS = [closure, generator, coroutine, async_generator, busy, lambda: 0, lambda *a, **k: a]
CODES = [code for function in FUNCTIONS for code in codes_in(function.__code__)]
CODES.append(compile("x = [y for y in 'ab']; import sys; z: int", "text", "exec"))
ODD = [None, 1, 1.5, "a", (), (1,) * 9, [1], {}, {1: 2}, {"c": 1}, range(2), int, types.CellType()]


def finish(result):
    if isinstance(result, types.AsyncGeneratorType):
        result = result.asend(None)
    return [result.send(None) for _ in range(5)] if hasattr(result, "send") else result


def function_of(code, *content):
    cells = tuple(types.CellType(*content) for _ in code.co_freevars)
    return types.FunctionType(code, dict(globals()), None, None, cells)


def case_any_code_with_any_argument_and_cell():
    for code, odd in itertools.product(CODES, ODD):
        for function in (function_of(code), function_of(code, odd)):
            attempt(lambda f, x: finish(f(x)), function, odd)
            attempt(lambda f: finish(f()), function)
            attempt(__build_class__, function, "C")  # noqa: F821
        attempt(eval, code, {"__builtins__": odd})
        attempt(lambda c, x: exec(c, {}, x, closure=function_of(c, x).__closure__), code, odd)


def case_functions_and_tracebacks_from_odd_parts():
    frame = sys._getframe()
    for odd, at in itertools.product(ODD, range(5)):
        parts = [closure().__code__, {}, "f", (1,), (types.CellType(1),)]
        parts[at] = odd
        attempt(lambda p: types.FunctionType(*p)(), parts)
    for place, line in itertools.product([-1, 0, 1, 2**31 - 1, -(2**31)], repeat=2):
        error = ValueError().with_traceback(types.TracebackType(None, frame, place, line))
        attempt(sys.__excepthook__, ValueError, error, error.__traceback__)
        attempt(lambda e: __import__("traceback").format_exception(e), error)


def case_replaced_code():
    fields = [name for name in dir(CODES[0]) if name.startswith("co_")]
    for code, field, odd in itertools.product(CODES[:8], fields, [0, 9, -1, 0x2AF, (), (1,), b""]):
        attempt(lambda c, k: finish(function_of(c.replace(**k), 1)()), code, {field: odd})


def case_function_changed_between_and_during_calls():
    changes = [("__code__", code) for code in CODES]
    changes += itertools.product(["__defaults__", "__kwdefaults__", "__dict__"], ODD)
    for name, value in changes:
        names = {"change": lambda f, n=name, v=value: attempt(setattr, f, n, v), "finish": finish}
        source = f"""
def target(n, b=2, *, c=3):
    if n == {HOT}: change(target)
    return n + b + c
def steps(n, b=2):
    yield n
    if n == {HOT}: change(steps)
    yield b
class C:
    def __init__(self, n=0):
        if n == {HOT}: change(C.__init__)
    def __getitem__(self, n):
        if n == {HOT}: change(C.__getitem__)
    @property
    def p(self):
        if n == {HOT}: change(C.p.fget)
    def m(self, n=0):
        if n == {HOT}: change(C.m)
it = C()
for n in range({HOT} + 3):
    for use in (lambda: target(n), lambda: target(n, c=1), lambda: [x for x in steps(n)],
                lambda: C(n), lambda: it[n], lambda: it.p, lambda: it.m(n)):
        try: finish(use())
        except (TypeError, NameError, AttributeError, StopIteration): pass
"""
        attempt(exec, source, names)


def case_class_and_bases_swapped_under_caches():
    def classes():
        bases = [object, list, dict, int, str, tuple, ValueError, OSError, types.ModuleType, type]
        layouts = [{}, {"__slots__": ()}, {"__slots__": ("a",)}, {"__slots__": ("b", "a")}]
        for base, layout in itertools.product(bases, layouts):
            with contextlib.suppress(TypeError):
                yield type("C", (base,), {"m": lambda self: self.a, **layout})

    def use(it):
        it.a = 1
        return it.a, it.m(), len(it), it[0]

    for old, new in itertools.product(list(classes()), repeat=2):
        child = type("Child", (old,), {"__slots__": ()})
        with contextlib.suppress(TypeError):
            first, second = old.__new__(old), child.__new__(child)
            attempt(use, first), attempt(use, second)
            attempt(setattr, first, "__class__", new)
            attempt(setattr, child, "__bases__", (new,))
            attempt(use, first), attempt(use, second), attempt(repr, second), attempt(child)


def case_metaclass_gives_a_false_order():
    others = [int, list, dict, type, OSError, types.FunctionType, type("S", (), {"__slots__": "a"})]
    for other, shape in itertools.product(others, range(5)):

        class Meta(type):
            def mro(cls, other=other, shape=shape):
                if shape == 4:
                    attempt(cls), attempt(type, "D", (cls,), {}), attempt(super, cls, cls)
                    attempt(setattr, cls, "x", 1), attempt(dir, cls)
                return [[cls, other, object], [other], [], [object, cls], [cls, object]][shape]

        with contextlib.suppress(TypeError):
            made = Meta("C", (), {})
            for name in ("__len__", "__repr__", "a", "errno", "__call__"):
                attempt(lambda c, n: getattr(object.__new__(c), n)(), made, name)


def meddlings(frame, running):
    yield frame.clear
    yield lambda: frame.f_locals.clear()
    yield lambda: frame.f_locals.update(dict.fromkeys(frame.f_locals, 7))
    yield lambda: setattr(frame, "f_lineno", frame.f_lineno + 1)
    yield lambda: setattr(frame, "f_trace", 1)
    yield lambda: setattr(frame, "f_trace_opcodes", True)
    yield lambda: frame.f_back.clear()
    yield lambda: sys.settrace(None)
    yield lambda: sys.setprofile(None)
    yield lambda: running.send(None)
    yield lambda: running.throw(KeyError)
    yield lambda: running.close()
    yield lambda: running.gi_frame.clear()
    yield lambda: 1 / 0
    yield gc.collect


def case_hooks_that_meddle():
    kept = []

    def work():
        yield busy()
        yield from generator()

    for install, choice in itertools.product([sys.settrace, sys.setprofile], range(15)):
        for moment in range(0, 100, 1 if choice < 14 else 25):
            running, events = work(), itertools.count()

            def hook(frame, *_, state=(choice, moment, running, events)):
                choice, moment, running, events = state
                if next(events) == moment and frame.f_code is not attempt.__code__:
                    kept.append(frame)
                    list(meddlings(frame, running))[choice]()
                return hook

            def traced(install=install, hook=hook, running=running):
                install(hook)
                try:
                    return list(running)
                finally:
                    install(None)

            attempt(lambda: traced())
            install(None)
    for frame in kept:
        attempt(lambda f: (f.f_locals, f.f_lineno, f.f_back, f.clear(), f.f_locals), frame)


def case_generators_entered_from_within():
    for choice, start in itertools.product(range(15), ["send", "throw", "close"]):
        box = []

        def meddle(*_, choice=choice, box=box):
            return list(meddlings(sys._getframe(1), box[0]))[choice]()

        class Delegate:
            __next__ = send = throw = close = meddle
            __iter__ = __await__ = lambda self: self

        def plain():
            try:
                yield
            finally:
                meddle()

        def delegating():
            yield
            yield from Delegate()

        async def waiting():
            await Delegate()

        for make in (plain, delegating, waiting):
            box[:] = [make()]
            attempt(box[0].send, None)
            attempt(getattr(box[0], start), *{"send": [None], "throw": [KeyError]}.get(start, []))
            attempt(box[0].send, None), attempt(box[0].close)


def case_namespaces_changed_under_caches():
    for change in ["globals().clear()", "del x", "it.__dict__.clear()", "it.__dict__ = {1: 2}"] + [
        "del C.m",
        "C.a = property(id)",
        "__builtins__.clear()",
        "globals().update(dict.fromkeys(range(99)))",
        "vars(module).clear()",
    ]:
        source = f"""
class C:
    def m(self): return self.a
it, x = C(), 1
it.a = module.a = 1
def use(): return x + it.a + it.m() + len('a') + module.a
for n in range({HOT} + 3):
    use()
    if n == {HOT}: {change}
"""
        builtins = dict(vars(sys.modules["builtins"]))
        attempt(exec, source, {"__builtins__": builtins, "module": types.ModuleType("m")})


for name, case in list(globals().items()):
    if name.startswith("case_") and name.endswith(tuple(sys.argv[1:]) or ""):
        print(name, flush=True)
        case()
print("survived")
