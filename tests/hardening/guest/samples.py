"""The receivers and arguments of the sweep, as source text, so that a finding can be retyped."""

# ruff: noqa: F401
import _csv
import _json
import _pickle
import _random
import _string
import _thread
import array
import ast
import bz2
import collections
import contextvars
import datetime
import functools
import hashlib
import hmac
import io
import itertools
import operator
import pyexpat
import re
import struct
import sys
import time
import types
import weakref
import zlib


def empty(victim):
    if isinstance(victim, array.array):
        del victim[:]
    elif isinstance(victim, io.IOBase):
        victim.seek(0)
        victim.truncate(0)
    else:
        victim.clear()


def grow(victim):
    if isinstance(victim, dict | set):
        victim.update(dict.fromkeys(range(100)))
    elif isinstance(victim, io.IOBase):
        victim.write("x" * 9000 if isinstance(victim, io.TextIOBase) else bytes(9000))
    else:
        victim.extend([1] * 100)


def drain(victim):
    for _ in range(9):
        next(victim)


HARMS = [
    empty,
    empty,
    grow,
    drain,
    lambda victim: victim.pop(),
    lambda victim: (empty(victim), grow(victim)),
    lambda victim: victim.__init__(),
    lambda victim: victim.__init__(*victim.__reduce__()[1]),
    lambda victim: victim.__init__("b"),
    lambda victim: victim.__init__(io.BytesIO()),
    lambda victim: victim.release() if type(victim) is memoryview else victim.close(),
    lambda victim: victim.detach(),
    lambda victim: vars(victim).clear(),
    None,  # makes the same call again
]


class Plot:
    """What every traitor does when native code calls it, during one call of the sweep."""

    def begin(self, number):
        self.number, self.victims, self.sources, self.again = number, [], [], None
        self.harm = HARMS[number % len(HARMS)]
        self.wait = (0, 0, 0, 1, 2)[number % 5]
        self.strikes, self.reads = 2, 0

    def has_input(self):
        self.reads += 1
        return self.reads < 9

    def strike(self):
        self.wait -= 1
        if self.wait >= 0 or not self.victims or not self.strikes:
            return
        self.strikes -= 1
        for victim in self.victims + self.sources if self.harm else [None]:
            try:
                self.harm(victim) if self.harm else self.again()
            except SystemError:
                raise
            except Exception:
                pass


plot = Plot()
plot.begin(0)


def source(container):
    """Makes a victim of what lies behind an iterator or a view."""
    plot.sources.append(container)
    return container


def striking(answer):
    def method(*_, **__):
        plot.strike()
        return answer()

    return method


def traitor_class(base, **answers):
    members = {name: striking(answer) for name, answer in answers.items()}
    return type("Traitor", (base,), members)


COMPARING = {
    "__eq__": lambda: plot.number % 3 == 0,
    "__lt__": lambda: plot.number % 2 == 0,
    "__gt__": lambda: plot.number % 2 == 0,
    "__hash__": lambda: 1,
    "__repr__": lambda: "t",
}
ITERATING = {"__iter__": lambda: iter([Traitor(), Traitor(), 1]), "__len__": lambda: 2}
Traitor = traitor_class(
    object,
    **COMPARING,
    **ITERATING,
    **dict.fromkeys(["__index__", "__call__", "__add__", "__radd__", "__mul__"], lambda: 1),
    **dict.fromkeys(["write", "seek", "tell", "__getitem__"], lambda: 1),
    **dict.fromkeys(["__bool__", "readable", "writable", "seekable", "flush"], lambda: True),
    **dict.fromkeys(["read", "read1", "readline"], lambda: b"a\n" * plot.has_input()),
    readinto=lambda: int(plot.has_input()),
    __bytes__=lambda: b"a",
    **dict.fromkeys(["__fspath__", "__format__"], lambda: "a"),
    __float__=lambda: 1.5,
    __reduce__=lambda: (list, ()),
    keys=lambda: ["a", "b"],
    items=lambda: [("a", 1)],
    close=lambda: None,
)
Traitor.closed = False
Key = traitor_class(object, **COMPARING)
Text = traitor_class(str, **COMPARING)
Number = traitor_class(int, **COMPARING)
Items = traitor_class(list, **ITERATING)
Table = traitor_class(dict, **ITERATING, keys=lambda: [1], __getitem__=lambda: 1)
Zone = traitor_class(datetime.tzinfo, utcoffset=datetime.timedelta, dst=int, tzname=str)


def liar(answer):
    """An object whose every special method and stream method gives `answer`."""
    special = "index int float len length_hint hash iter next repr bytes reduce getitem call"
    names = [f"__{name}__" for name in special.split()]
    names += ["read", "readinto", "readline", "write", "seek", "tell", "keys", "items"]
    members = dict.fromkeys(names, lambda *_: answer)
    members |= dict.fromkeys(["readable", "writable", "seekable", "flush", "close"], lambda _: True)
    del members["__next__"], members["__getitem__"]  # these would never end
    return type("Liar", (), members | {"closed": False})()


def striker(items):
    for item in items:
        plot.strike()
        yield item


def started(iterator):
    next(iterator)
    return iterator


def released():
    with memoryview(b"a") as view:
        return view


def cyclic():
    items = []
    items.append(items)
    return items


def caught():
    try:
        raise ValueError(Key())
    except ValueError as error:
        return error


async def coroutine():
    await types.coroutine(lambda: (yield))()


async def async_generator():
    yield plot.strike()


class Plain:
    def method(self):
        pass


class Slotted:
    __slots__ = ("a",)


def split(text):
    return [part.strip() for line in text.strip().splitlines() for part in line.split(";")]


# Most calls get past their type checks with some mixture of these.
PLAIN = split("1; 'a'; b'a'; bytearray(4); [1, 2]; Traitor(); it; Plain; (); {}; None; KeyError")

ARGUMENTS = split(r"""
None; True; 0; 1; -1; 2; 3; -2; 255; 256; 0x110000; 2**31 - 1; 2**31; -2**31; 2**32; 2**62; -2**62
2**63 - 1; -2**63; 2**63; 2**64; 10**30; -10**30; 0.0; 1e308; float('nan'); float('-inf'); ...; ''
'a'; 'b'; '\0'; '\ud800'; '\U0001f600a'; 'utf-16'; 'big'; '%*d'; '{0:{1}}'; '9' * 30; '__class__'
b''; b'\xff' * 9; bytearray(); bytearray(b'abc'); released(); memoryview(b'abcdef')[::-2]; (); []
{}; (1, 2); (None,) * 3; (-1,) * 4; (2**62, 2**62); ('a', 1, {}); (1,) * 9; ((), (), {}, {})
(b'a', 2**62, None); ('a', '', -1, None); ([], -1); [(1, 2)]; [()]; ['a', 'b']; {1: 2}; cyclic()
slice(None, None, -1); slice(Traitor(), None); slice(0, Traitor(), 2); slice(2**63, -2**63, -2**63)
Traitor(); Traitor(); Traitor(); Traitor(); Traitor(); Traitor(); Key(); Key(); Text('a'); Number(1)
Items([1]); Table(a=1); Zone(); [Traitor(), Traitor(), Traitor()]; (Traitor(), Traitor())
{Key(): 1, Key(): 2}; {Key(), Key()}; {Text('a'): Key()}; [(Key(), 1), (Key(), 2)]
striker([1, 2, 3]); striker('abc'); striker([b'a', b'b']); striker([(1, 2), (3, 4)]); liar(-1)
liar(2**62); liar(None); liar('a'); liar(b'a' * 9000); liar((1, 2)); liar([]); it; it; it; [it]
(it, it); type(it); int; type; object; Plain; Slotted; KeyError; len; (object,)
""")

ENDLESS = ("itertools.count", "itertools.cycle", "iter(range(2**64))")

RECEIVERS = split(r"""
7; 10**30; True; 1.5; 2j; None; 'a%s{0}'; '\u20ac %(a)s {a}'; b'a%s'; bytearray(b'ab%s'); range(3)
memoryview(source(bytearray(8))); memoryview(bytes(8)).cast('h', (2, 2)); released(); slice(1)
range(-2**63, 2**64, 2**62); [3, 1, 2]; [Key(), Key(), Key()]; (Key(), 1); {'a': 1}; {1, 2}
{Key(): Key(), Key(): 2}; {Key(), Key()}; frozenset({Key(), Key()}); source({Key(): 1}).keys()
source({Key(): Key(), 2: 3}).items(); source({1: Key()}).values(); iter(source([1, 2])); iter('ab')
iter('\u20acb'); iter(b'ab'); iter((1, 2)); iter(range(3)); iter(range(2**64))
iter(Traitor().read, b''); reversed(source([1, 2])); reversed('ab'); iter(source(bytearray(2)))
iter(source({1: 2, 3: 4})); iter(source({1: 2}).items()); iter(source({1: 2}).values())
reversed(source({1: 2})); reversed(source({1: 2}).items()); iter(source({1, 2}))
iter(source(memoryview(b'ab'))); enumerate(striker('ab')); zip(striker('ab'), 'ab')
map(Traitor(), 'ab'); filter(Traitor(), 'ab'); (lambda a=1, *, b=2: a); (lambda: 0).__code__
striker('ab'); started(striker('abc')); coroutine(); coroutine().__await__(); async_generator()
async_generator().asend(None); async_generator().aclose(); started(striker('ab')).gi_frame; caught()
caught().__traceback__; Plain(); Plain().method; [].append; [].__len__; list.append; list.__len__
vars(dict)['fromkeys']; Slotted.a; vars(type)['__name__']; type('C', (Plain,), {})
types.ModuleType('m'); OSError(1, 'a', 'b'); ImportError(); StopIteration(1)
SyntaxError('a', ('f', 1, 2, 't')); KeyError(Key()); SystemExit(1); AttributeError(); NameError()
BaseExceptionGroup('g', [KeyError(), SystemExit()]); UnicodeEncodeError('a', 'b', 0, 1, 'c')
UnicodeDecodeError('a', b'b', 0, 1, 'c'); UnicodeTranslateError('b', 0, 1, 'c'); property(Traitor())
classmethod(len); staticmethod(len); super(Plain, Plain()); types.CellType(); types.CellType(Key())
types.SimpleNamespace(a=Key()); types.MappingProxyType(source({Key(): 1})); list[int]; int | str
collections.deque([Key(), Key(), 1]); collections.deque([1, 2], 2); time.gmtime(0)
iter(source(collections.deque([1, 2]))); reversed(source(collections.deque([1, 2])))
collections.OrderedDict({Key(): 1, Key(): Key()}); collections.OrderedDict(a=1, b=2)
iter(source(collections.OrderedDict(a=1))); source(collections.OrderedDict(a=Key())).items()
collections.defaultdict(Traitor(), {Key(): 1}); functools.partial(Traitor(), Key(), a=Key())
functools.lru_cache(1)(Traitor()); functools.cmp_to_key(Traitor())(1); operator.itemgetter(1, 0)
operator.attrgetter('a.b'); operator.methodcaller('a', Key()); array.array('i', [1, 2, 3])
array.array('d', [1]); array.array('u', 'ab'); iter(source(array.array('b', [1, 2])))
io.BytesIO(b'a\nb'); io.StringIO('a\nb'); io.TextIOWrapper(source(io.BytesIO(b'a\nb')), 'utf-8')
io.TextIOWrapper(Traitor(), 'utf-16'); io.BufferedReader(Traitor(), 4)
io.BufferedWriter(Traitor(), 4); io.BufferedRandom(source(io.BytesIO(b'a\nb')), 2)
io.BufferedRandom(Traitor(), 4); io.BufferedReader(liar(2**62)); io.BufferedWriter(liar(-1))
io.IncrementalNewlineDecoder(None, True); io.BufferedRWPair(io.BytesIO(b'a'), io.BytesIO())
re.compile('(a)|(?P<b>b)'); re.compile(b'a*'); re.match('(a)(?P<b>b)?', 'a')
re.match(b'(a+)', source(bytearray(b'aaa'))); struct.Struct('ih')
re.compile(b'a').scanner(source(bytearray(b'aaa'))); struct.iter_unpack('b', source(bytearray(2)))
datetime.datetime(2000, 1, 1); datetime.datetime(1, 1, 1, tzinfo=Zone()); datetime.date.max
datetime.time(1, tzinfo=Zone()); datetime.timedelta.max; datetime.timedelta(1); datetime.UTC
itertools.chain(striker('ab'), 'c'); itertools.cycle(striker('ab')); itertools.count(Traitor())
itertools.groupby([Key(), Key()], Traitor()); next(itertools.groupby([Key(), Key()]))[1]
itertools.tee(striker('ab'))[0]; itertools.product('ab', 'c'); itertools.accumulate(Traitor())
itertools.combinations('abc', 2); itertools.combinations_with_replacement('ab', 2)
itertools.permutations('abc'); itertools.islice(striker('abc'), 1, 3); itertools.repeat(1, 3)
itertools.pairwise(striker('abc')); itertools.zip_longest(striker('ab'), 'a')
itertools.compress('ab', Traitor()); itertools.dropwhile(Traitor(), 'ab')
itertools.takewhile(Traitor(), 'ab'); itertools.starmap(Traitor(), ['a'])
itertools.filterfalse(Traitor(), 'ab'); weakref.ref(Plain); weakref.proxy(Traitor); guard([1])
contextvars.ContextVar('v'); contextvars.Context(); contextvars.ContextVar('v').set(1); jail(cpu=1)
_csv.reader(striker(['a,"b', 'c"'])); _csv.writer(Traitor()); _csv.Dialect(); _random.Random(1)
_pickle.Pickler(Traitor()); _pickle.Unpickler(io.BytesIO(b'(K\x01l.')); _pickle.PickleBuffer(b'a')
_json.make_encoder({}, Traitor(), repr, None, ':', ',', True, False, True); _thread._local()
_json.make_scanner(__import__('json').JSONDecoder(object_hook=Traitor())); _thread.RLock()
_thread.allocate_lock(); hashlib.sha256(); hashlib.shake_128(); hashlib.blake2b(); ast.Name('a')
zlib.compressobj(1, 8, 9, 1); zlib.decompressobj(); bz2.BZ2Compressor(1); bz2.BZ2Decompressor()
pyexpat.ParserCreate(); ast.parse('f(a)'); hmac.new(b'a', b'', 'md5')._hmac; sys.flags
_pickle.Pickler(Traitor()).memo; _pickle.Unpickler(Traitor()).memo; anext(async_generator(), 1)
collections.namedtuple('N', 'a').a; datetime.date.min.isocalendar(); iter(list[int]); sys.__spec__
_string.formatter_parser('{a!r:b}c'); _string.formatter_field_name_split('a.b[1]')[1]
reversed(source({1: 2}).values()); itertools.tee(striker('ab'))[0].__reduce__()[2][0]
vars(types.FunctionType)['__defaults__']; re.__loader__
""")
