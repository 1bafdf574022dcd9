"""What is copied across, and what stays behind a proxy."""

import collections
import dataclasses
import datetime as dt
import json
import math
import pickle
from decimal import Decimal

import pydantic
import pytest
import stockade
from stockade import jail

ZONE = dt.timezone(dt.timedelta(hours=-3, minutes=-30), "NST")
PLAIN = [
    *(None, True, 0, -1, 2**62, -(2**63), 2**63, -(10**50), 1.5, -0.0, math.inf, 2 - 3j),
    *("", "tea", "é€😀", "\ud800", b"\0\xff", bytearray(b"ab")),
    *((), (1, (2,)), [[], {}], {"a": 1, (2, 3): [4]}, {1, 2}, frozenset({frozenset({1}), 2})),
    *(dt.date(2024, 2, 29), dt.time(1, 2, 3, 4, fold=1), dt.timedelta(-1, 2, 3), Decimal("1.10")),
    *(dt.datetime(2024, 1, 2, 3, tzinfo=ZONE), dt.datetime(2024, 1, 2, tzinfo=dt.UTC)),
]


def test_plain_data_crosses_unchanged():
    with jail(functions={"echo": lambda value: value}) as j:
        for value in PLAIN:
            back, text = j.execute("echo(x), ascii(x)", {"x": value})
            assert (type(back), back, ascii(back), text) == (
                type(value),
                value,
                *[ascii(value)] * 2,
            )


def test_a_subclass_goes_as_its_base(j):
    ordered = collections.OrderedDict(a=1, b=2)
    ordered.move_to_end("a")
    point = collections.namedtuple("Point", "x y")(1, 2)
    assert j.execute("repr(x)", {"x": [ordered, point]}) == "[{'b': 2, 'a': 1}, (1, 2)]"


def test_sharing_and_cycles_are_kept(j):
    members, ring = frozenset({1, 2}), []
    ring.append((ring, members, members))
    back = j.execute("x", {"x": ring})
    assert back[0][0] is back and back[0][1] is back[0][2] and back[0][1] == members


def test_a_tuple_with_shared_halves_comes_back_shared():
    with jail(functions={"echo": lambda value: value}) as j:
        result = j.run("t = ()\nfor _ in range(60): t = (t, t)\necho(t)")
    assert len(repr(result)) < 100_000
    node = result.value
    for _ in range(60):
        is_shared = node[0] is node[1]
        assert is_shared
        node = node[0]
    assert node == ()


def test_six_megabytes_reach_a_host_function_under_sixteen():
    for value in ("'x' * 6_000_000", "bytes(6_000_000)"):
        assert stockade.run(f"size({value})", functions={"size": len}, memory="16M").value == 6e6


def test_records_arrive_as_dicts():
    @dataclasses.dataclass
    class Line:
        price: Decimal

    class Order(pydantic.BaseModel):
        name: str

    functions = {"fetch": lambda: [Line(Decimal(2)), Order(name="tea")]}
    assert stockade.run("fetch()", functions=functions).value == [{"price": 2}, {"name": "tea"}]


def test_a_value_that_cannot_cross_says_which_and_where(j):
    j.define("fetch", lambda: {"rows": [1, json.JSONDecoder()]})
    with pytest.raises(TypeError, match=r"fetch\(\)\['rows'\]\[1\] is of type JSONDecoder"):
        j.execute("fetch()")
    deep = []
    for _ in range(600):
        deep = [deep]
    with pytest.raises(ValueError, match=r"inputs\['x'\]\[0\].* nested more than 500 deep"):
        j.execute("x", {"x": deep})
    assert not j.run("x = []\nfor _ in range(600): x = [x]\nx").ok


def test_a_host_exception_is_only_a_type_and_a_message(j):
    class SoldOut(LookupError):
        secret = "s"

    def buy(name, *, count):
        raise SoldOut(f"{count} {name}")

    j.define("buy", buy)
    code = """
try:
    buy('tea', count=2)
except LookupError as e:
    seen = type(e).__name__, str(e), hasattr(e, 'secret'), e.__traceback__.tb_next
seen"""
    assert j.execute(code) == ("SoldOut", "2 tea", False, None)


def test_a_host_function_is_a_sort_key_and_may_call_back(j):
    j.define("key", lambda word: -j.execute("len(w)", {"w": word}))
    j.define("twice", lambda function, value: function(function(value)))
    assert j.execute("sorted(['a', 'ccc', 'bb'], key=key)") == ["ccc", "bb", "a"]
    assert j.execute("twice(lambda n: n * 3, 2)") == 18


def test_proxies(j):
    queue = j.execute("import collections; q = collections.deque([1, 2]); q")
    queue.append(3)
    queue[0] = 0
    assert (list(queue), len(queue), 3 in queue, queue.maxlen) == ([0, 2, 3], 3, True, None)
    assert j.execute("x is q", {"x": queue})
    assert repr(queue) == "<Proxy deque([0, 2, 3])>"
    assert not hasattr(queue, "missing")
    assert list(j.execute("(n * n for n in range(3))")) == [0, 1, 4]
    with jail() as other, pytest.raises(stockade.JailError):
        other.execute("len(x)", {"x": queue})
    j.close()
    for dead in (queue, pickle.loads(pickle.dumps(queue))):
        with pytest.raises(stockade.JailError, match="deque object is not plain data"):
            len(dead)


def test_a_dropped_proxy_frees_its_object():
    with jail(memory="16M") as j:
        j.execute("class Box:\n    def __init__(self): self.content = bytearray(1 << 20)")
        assert all(type(j.execute("Box()")) is stockade.Proxy for _ in range(100))


SECRET = "the host's"


def test_acquire():
    with jail(cpu_per_call=0.2) as j:

        @j.acquire
        def parse(text: "Missing", scale=1):  # noqa: F821
            return json.loads(text) * scale

        @j.acquire
        def spin():
            while True:
                pass

        @j.acquire
        @dataclasses.dataclass
        class Point:
            x: int

        assert (parse("21", scale=2), parse.__name__, Point(3).x) == (42, "parse", 3)
        with pytest.raises(stockade.CPULimitError):
            spin()
        steal = j.acquire(lambda: SECRET)
        with pytest.raises(NameError):
            steal()
        with pytest.raises(TypeError, match="a function or a class"):
            j.acquire([])
