"""What a jail may do to the host's objects."""

import gc
import sys
import types
import weakref

import pytest
import stockade
from stockade import JailError, guard


class Account:
    def __init__(self):
        self.owner, self.entries, self._pin = "ann", [1, 2], 1234
        self.module, self.frame, self.code = sys, sys._getframe(), Account.walk.__code__

    def walk(self):
        yield from self.entries


def test_an_unguarded_object_can_only_be_held(j):
    account = Account()
    assert j.execute("[x][0]", {"x": account, "f": print}) is account
    j.define("take", lambda value: None)
    for code in ("x.owner", "f()", "len(x)", "repr(x)", "take(x)", "take([x])", "take.target"):
        with pytest.raises(JailError):
            j.execute(code)


def test_reading(j):
    j.execute("", {"a": guard(Account())})
    code = "a.owner, list(a.entries), a.entries[-1], list(a.entries[:1]), 2 in a.entries"
    assert j.execute(code) == ("ann", [1, 2], 2, [1], True)
    assert j.execute("a.entries == [1, 2], repr(a.entries)") == (True, "[1, 2]")


@pytest.mark.parametrize(
    ("rights", "code"),
    [
        ({}, "a.owner = 'bob'"),
        ({}, "a.entries[0] = 5"),
        ({}, "del a.entries[0]"),
        ({}, "a.entries.append(3)"),
        ({"write": True}, "a.entries.append(3)"),
        ({"read": False, "write": True}, "a.owner"),
        ({"names": ["entries"]}, "a.owner"),
        *(
            ({"write": True, "call": "outside"}, code)
            for code in (
                *("a._pin", "a._pin = 1", "del a._pin", "a._target_"),
                *("a.module", "a.frame", "a.code", "a.walk().gi_frame", "'{0._pin}'.format(a)"),
            )
        ),
    ],
)
def test_refusals(j, rights, code):
    account = Account()
    with pytest.raises(JailError):
        j.execute(code, {"a": guard(account, **rights)})
    assert (account.owner, account.entries, account._pin) == ("ann", [1, 2], 1234)


def test_special_attributes_are_not_the_hosts(j):
    code = "hasattr(a, '__dict__'), hasattr(a.walk, '__globals__'), a.__class__.__name__"
    seen = j.execute(code, {"a": guard(Account(), call="outside")})
    assert seen == (False, False, "host_object")


def test_writing_and_calling(j):
    account = Account()
    inputs = {"a": guard(account, write=True, call="outside", names=["owner", "entries"])}
    j.execute("a.owner = 'bob'; a.entries.append({'n': 3}); del a.entries[0]", inputs)
    assert (account.owner, account.entries) == ("bob", [2, {"n": 3}])
    assert j.execute("a.entries.append(len); a.entries[-1] is len")


def test_a_guard_cannot_be_widened_nor_a_reference_laundered(j):
    secret, rows = [1], []
    inputs = {"rows": guard(rows, write=True, call="outside"), "g": guard(secret), "x": Account()}
    for code in ("rows.append(g); rows[-1].append(2)", "rows.append(x); rows[-1].owner"):
        with pytest.raises(JailError):
            j.execute(code, inputs)
    assert secret == [1] and len(rows) == 1 and stockade.unwrap(rows[0]) is secret


def test_a_guard_for_one_jail(j):
    only = guard([1], jails=[j])
    assert j.execute("len(g)", {"g": only}) == 1
    with pytest.raises(JailError):
        stockade.run("len(g)", {"g": only})


def test_a_function_may_return_a_guard(j):
    j.define("find", lambda: guard(types.SimpleNamespace(size=3)))
    assert j.execute("find().size") == 3


def test_the_host_never_hashes_an_endless_key(j):
    with pytest.raises(ValueError, match="repeats its parts"):
        j.execute("t = ()\nfor _ in range(60): t = (t, t)\nt in s", {"s": guard({1})})


def test_bad_guards():
    with pytest.raises(ValueError, match="acquire"):
        guard([], call="inside")
    with pytest.raises(TypeError, match="list of names"):
        guard([], names="append")


def test_the_host_lets_go_of_what_the_jail_drops(j):
    account = Account()
    del account.frame
    watch = weakref.ref(account)
    j.execute("", {"a": guard(account)})
    del account
    assert watch() is not None
    j.execute("import gc; del a")
    for _ in range(3):
        j.execute("gc.collect()")
    assert watch() is None


def test_a_jail_in_a_cycle_is_collected():
    def make(pool):
        made = pool.jail(functions={"me": lambda: made.pid})
        assert made.execute("me()") == made.pid

    with stockade.Pool() as pool:
        make(pool)
        gc.collect()
        assert pool.open_jails == 0
