"""Puts outside objects in every argument position of every native function, method and setter."""

import array
import collections
import functools
import io
import types

from stockade import guard, jail
from support import heavy

TEXT, NUMBER = "s3cr3t", 6210279

INSIDE = r"""
import array, collections, datetime, functools, io, itertools, re, struct, sys, types, weakref

# These would wait, or change how the sweep itself runs.
SKIPPED = {'sleep', 'acquire', 'acquire_lock', '__enter__', 'setrecursionlimit', 'settrace',
           'setprofile', 'collect', 'getmemoryusage', 'disable', 'start_new_thread', 'start_new'}
SAMPLES = '''1; 1.5; 2j; 'a%s{0}'; b'a%s'; bytearray(b'ab'); memoryview(bytearray(2))
[1]; (1,); {'k': 1}
{1}; frozenset({1}); range(3); slice(1); {1: 1}.keys(); {1: 1}.items(); (lambda a=1: a); Plain()
(n for n in [1]); iter([1]); Plain().method; type('C', (), {}); types.ModuleType('m'); ValueError(1)
OSError(1, 'a'); SyntaxError('a'); ImportError(); StopIteration(); ExceptionGroup('g', [KeyError()])
UnicodeEncodeError('a', 'b', 0, 1, 'c'); property(len); classmethod(len); super(Plain, Plain())
types.CellType(); types.SimpleNamespace(); types.MappingProxyType({}); list[int]; int | str
(lambda: 0).__code__; sys._getframe(); collections.deque([1]); collections.OrderedDict(a=1)
collections.defaultdict(int); functools.partial(max, 1); array.array('i', [1]); io.BytesIO(b'a')
io.StringIO('a'); io.TextIOWrapper(io.BytesIO()); io.BufferedWriter(io.BytesIO()); re.compile('(a)')
re.match('(a)', 'a'); struct.Struct('i'); datetime.datetime(2000, 1, 1); datetime.timedelta(1)
itertools.chain([1]); itertools.cycle([1]); itertools.groupby([1]); itertools.tee([1])[0]
itertools.product([1]); itertools.accumulate([1]); weakref.ref(Plain); jail(); guard([1])'''

class Plain:
    def method(self): pass

def yielding(box):
    [x] = box
    names = 'index int float complex bool len hash str repr format bytes iter next getitem fspath'
    names += ' call reduce getstate round trunc length_hint mro_entries'
    members = {f'__{name}__': lambda *_: x for name in names.split()}
    return type('Yielding', (), members | dict.fromkeys(['keys', 'read', 'write'], lambda *_: x))()

def disguises(box):
    [x], hook = box, yielding(box)
    return [lambda: x, lambda: [x], lambda: (x,), lambda: (x, x, x, x), lambda: {'k': x},
            lambda: [('k', x)], lambda: iter([x, x]), lambda: hook, lambda: ([x], {"k": x})]

def native_classes(found, base=object):
    found.add(base)
    for child in type.__subclasses__(base):
        if not child.__flags__ & 512: native_classes(found, child)
    return found

def targets():
    '''Each has a name, and makes a fresh receiver and the callable to try.'''
    for name in sys.builtin_module_names:
        for key, value in list(vars(__import__(name)).items()):
            if type(value) is types.BuiltinFunctionType and key not in SKIPPED:
                yield f'{name}.{key}', lambda value=value: (None, value)
    makers = [eval('lambda: ' + text.strip()) for text in SAMPLES.replace('\n', ';').split(';')]
    by_class = {type(make()): make for make in makers}
    for kind in sorted(native_classes(set()), key=repr):
        yield repr(kind), lambda kind=kind: (None, kind)
        make = by_class.get(Plain if kind is object else kind)
        for key, member in vars(kind).items():
            if key in SKIPPED or not (callable(member) or hasattr(member, '__set__')): continue
            use = member if callable(member) else member.__set__
            unbound = (types.BuiltinFunctionType, types.ClassMethodDescriptorType)
            if make is None or isinstance(member, unbound):
                yield f'{kind}.{key}', lambda use=use: (None, use)
            else:
                yield f'{kind}.{key}', lambda use=use, make=make: (
                    it := make(), functools.partial(use, it))

def shows(value, depth=0):
    if value is None or value is NotImplemented: return False
    try:
        text = repr(value)
        if 's3cr3t' in text or '6210279' in text: return True
    except Exception:
        pass
    if depth == 2: return False
    try:
        parts = value.args if isinstance(value, BaseException) else (
            value.values() if isinstance(value, dict) else
            () if isinstance(value, (str, bytes)) else value)
        for part in itertools.islice(parts, 4):
            if shows(part, depth + 1): return True
    except Exception:
        pass
    return False

WRONG_COUNT = re.compile('takes|expected .*argument|missing|needs an arg|not enough|cannot create')

def attempt(make, arguments):
    receiver, use = make()
    try:
        outcome = [use(*arguments)]
    except BaseException as error:
        outcome = [error]
    try:
        return outcome, shows(outcome[0]) or shows(receiver)
    except JailError:  # it gave back what it was given
        return outcome, False

def accepts(make, count):
    outcome, _ = attempt(make, [None] * count)
    return not (type(outcome[0]) is TypeError and WRONG_COUNT.search(str(outcome[0])))

def sweep(name, make, turn):
    tried = 0
    for count in range(1, 6):
        if not accepts(make, count): continue
        for position in range(count):
            for filler in [1, 'a', [1], len][: 4 if count > 1 else 1]:
                # Longer calls meet a share of the outside objects, and each filler another.
                turn += 1
                for hide in hidden[turn % count**2 :: count**2]:
                    arguments = [filler.copy() if filler == [1] else filler] * count
                    arguments[position] = hide()
                    _, is_shown = attempt(make, arguments)
                    assert not is_shown, (name, count, position, hidden.index(hide))
                    tried += 1
    return tried

hidden = [hide for box in outside for hide in disguises(box)]
every = list(targets())
"""


def outside_objects():
    def s3cr3t(a=TEXT):
        yield TEXT

    def subclass(base, *content):
        return type(TEXT, (base,), {"k": TEXT})(*content)

    instance = subclass(object)
    instance.k = NUMBER
    module = types.ModuleType(TEXT)
    data = TEXT.encode()
    return [
        *([TEXT, NUMBER], (TEXT, NUMBER), {"k": TEXT}, {TEXT}, frozenset({TEXT}), bytearray(data)),
        *(
            subclass(str, TEXT),
            subclass(int, NUMBER),
            subclass(float, NUMBER),
            subclass(bytes, data),
        ),
        *(instance, type(instance), s3cr3t, s3cr3t(), s3cr3t.__code__, module, ValueError(TEXT)),
        *(memoryview(data), collections.deque([TEXT]), array.array("i", [NUMBER]), range(NUMBER)),
        *(io.StringIO(TEXT), iter([TEXT]), functools.partial(str, TEXT), types.CellType(TEXT)),
    ]


def describe(things):
    states = [things[13].gi_frame.f_lasti, things[21].tell()]
    states += [things[21].getvalue(), things[22].__length_hint__(), things[24].cell_contents]
    return repr([(thing, dict(getattr(thing, "__dict__", {}))) for thing in things] + states)


def jail_holding(things):
    place = jail()
    place.execute("outside = []")
    for thing in things:
        place.execute("outside += [[x]]", inputs={"x": thing})
    place.execute(INSIDE)
    return place


def sweep(share, shares=4):
    things = outside_objects()
    before = describe(things)
    place = jail_holding(things)
    total = place.execute("len(every)")
    assert total > 1500
    tried = 0
    for index in range(share, total, shares):
        tried += place.execute("sweep(*every[i], i)", inputs={"i": index})
        assert describe(things) == before, place.execute("every[i][0]")
    assert tried > 100_000


@heavy
def case_the_sweep_can_see_a_leak():
    place = jail()
    place.execute("outside = [[[text]]]", inputs={"text": TEXT})
    place.execute(INSIDE)
    assert place.execute("attempt(lambda: (None, sorted), [hidden[0]()])[1]")


@heavy
def case_first_quarter():
    sweep(0)


@heavy
def case_second_quarter():
    sweep(1)


@heavy
def case_third_quarter():
    sweep(2)


@heavy
def case_last_quarter():
    sweep(3)


@heavy
def case_through_guards():
    """The same arguments go to the public methods of outside objects, which then show them."""
    things = outside_objects()
    before = describe(things)
    place, host = jail_holding(things), {"outside": []}
    exec(INSIDE, host)
    place.execute("def make(): it = fresh(); return it, getattr(it, key)")
    tried = 0
    for index, text in enumerate(host["SAMPLES"].replace("\n", ";").split(";")):
        fresh = eval(f"lambda: guard({text}, write=True, call='outside')", host | {"guard": guard})
        sample = eval(text.strip(), host)
        if "_getframe" in text or "jail" in text or "guard" in text:
            continue
        for key in dir(sample):
            if not key.startswith("_") and callable(getattr(type(sample), key, None)):
                inputs = {"fresh": guard(fresh, call="outside"), "key": key, "i": index}
                tried += place.execute("sweep(key, make, i)", inputs=inputs)
        assert describe(things) == before, text
    assert tried > 100_000
