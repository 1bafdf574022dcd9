"""What passes through a guard, in each direction."""

import sys

from stockade import CPULimitError, JailError, guard, jail
from support import denied, heavy, raises, run

LIMIT = 3


class Shop:
    def __init__(self):
        self.name = "shop"
        self.stock = [[1], [2]]
        self._key = "secret"

    def take(self, value):
        self.taken = value
        return value


def case_read():
    place, source = jail(), "(len(g), g[0], g[1:] == [2], [*g], 2 in g, repr(g), g == g, g < [5])"
    assert run(place, source, g=guard([1, 2])) == (2, 1, True, [1, 2], True, "[1, 2]", True, True)
    assert place.execute("isinstance(g, list), isinstance(g, guard)") == (False, True)
    denied(place, "g[0] = 1", "del g[0]", "g.pop()", "g += [1]", "g * 9")
    denied(place, "len(g)", "g[0]", "[*g]", "repr(g)", "g == 1", g=guard([1], read=False))


def case_write():
    shop, place = Shop(), jail()
    run(
        place,
        "g.name = 'x'; g.stock[0][0] = 5; del g.stock[1]; g.a = 1; del g.a",
        g=guard(shop, write=True),
    )
    assert vars(shop) == {"name": "x", "stock": [[5]], "_key": "secret"}
    denied(place, "g.stock.clear()", "g.stock += [1]", "g._key = 1", "del g._key")
    run(place, "g.stock.clear()", g=guard(shop, call="outside"))
    assert shop.stock == []


def case_names_apply_to_the_object_itself():
    place = jail()
    assert (
        run(place, "g.stock.count([1])", g=guard(Shop(), names=["stock", "_key"], call="outside"))
        == 1
    )
    denied(place, "g.name", "g._key", "getattr(g, 'name')", "'{0.name}'.format(g)", "g.__class__")


def case_bad_arguments():
    raises(ValueError, guard, [], call="sideways")
    raises(TypeError, guard, [], names="abc")
    raises(TypeError, guard, [], jails=[1])


def case_call_modes():
    def where():
        return __import__("sys")._getframe().f_jail is None

    place = jail()
    assert run(place, "f()", f=guard(where, call="outside")) is True
    assert run(place, "f()", f=guard(where, call="inside")) is False
    denied(place, "f()", f=guard(lambda: LIMIT + 1, call="inside"))


def case_a_guard_belongs_to_the_jail_of_its_object():
    maker, user = jail(), jail()
    shared = guard(maker.execute("lambda: open('/x')"), call="outside")
    denied(user, "f()", "guard(f)", f=shared)
    assert run(user, "g[0]", g=maker.execute("guard([4])")) == 4


def case_what_comes_out():
    place = jail()
    own = place.execute("own = [1]; own")
    data = guard({"own": own, "text": "t", "rows": [[1]]}, jails=[place])
    source = "g['own'] is own, type(g['text']), type(g['rows'][0]), g['rows'][0] in g['rows']"
    assert run(place, source, g=data) == (True, str, guard, True)
    denied(jail(), "len(g)", g=place.execute("g['rows']"))
    error = raises(ValueError, int, "")
    for thing in (sys._getframe(), error.__traceback__, raises.__code__, sys):
        denied(place, "g[0]", "[*g]", "g.pop()", g=guard([thing], call="outside"))


def case_containers_go_in_as_copies():
    shop, place = Shop(), jail()
    run(
        place,
        "a = [1, (2,), {3}, {4: [5]}]; a.append(a); g.take(a); a[3][4].clear()",
        g=guard(shop, call="outside"),
    )
    assert shop.taken[:4] == [1, (2,), {3}, {4: [5]}]
    assert shop.taken[4] is shop.taken
    assert place.execute("class C: pass\nc = C(); g.take(c) is c")


def case_nothing_held_goes_in():
    shop, place = Shop(), jail()
    names = {"g": guard(shop, write=True, call="outside"), "x": ["secret"]}
    for value in ("[x]", "(x,)", "{1: [[x]]}", "[len]", "[o]"):
        denied(place, f"g.take({value})", f"g.a = {value}", o=guard([], jails=[]), **names)
    denied(
        place,
        "g.a = x",
        "g.stock[0] = x",
        "g.stock == [x]",
        "g.stock.extend(iter([x]))",
        "g.stock.extend({1: x}.values())",
        "g.stock.sort(key=lambda _: x)",
        "class C:\n def __getitem__(self, i): return x\ng.stock.extend(C())",
    )
    assert vars(shop) == vars(Shop())


def case_one_guard_does_not_widen_another():
    rows, scratch, place = [[1]], [], jail()
    names = {"narrow": guard(rows), "wide": guard(scratch, write=True, call="outside")}
    denied(
        place, "wide.extend(narrow); wide[0].append(2)", "wide[:] = narrow; wide[0][0] = 2", **names
    )
    assert rows == [[1]]
    seen = []
    inside = guard(lambda _: seen.append(1), call="inside")
    denied(place, "wide[:] = [1, 2]; wide.sort(key=f)", f=inside)
    assert seen == []


def case_a_guard_finds_its_object_among_the_owners():
    rows = [[1], [2]]
    run(jail(), "g.remove(g[0])", g=guard(rows, call="outside"))
    assert rows == [[2]]


def case_exceptions_come_in_as_copies():
    class PrivateError(ValueError):
        pass

    def fail(kind):
        raise [PrivateError("plain", 1), KeyError(["secret"])][kind] from OSError("secret")

    source = "try: f(kind)\nexcept Exception as e: r = e\n"
    source += "type(r), r.args, r.__cause__, r.__context__, r.__traceback__.tb_next"
    for kind, expected in enumerate([(ValueError, ("plain", 1)), (KeyError, ())]):
        assert run(jail(), source, f=guard(fail, call="outside"), kind=kind) == (
            *expected,
            None,
            None,
            None,
        )


@heavy
def case_a_call_outside_finishes_and_nothing_follows_it():
    import time

    done = []

    def slow():
        end = time.process_time() + 0.05
        while time.process_time() < end:
            pass
        done.append(1)

    place = jail(cpu=0.02)
    raises(CPULimitError, run, place, "f(); f(); f()", f=guard(slow, call="outside"))
    assert done == [1]
    assert place.getcpuusage() >= 0.045


@heavy
def case_reading_buys_no_time_or_memory():
    table, rows = guard({}), guard([0] * 50_000)
    source = "t = ()\nfor _ in range(80): t = (t, t)\ng[t]"
    raises(CPULimitError, run, jail(cpu=0.05), source, g=table)
    for kept in ("g[:]", "repr(g)"):
        raises(MemoryError, run, jail(memory=2_000_000), f"[{kept} for _ in range(99)]", g=rows)
    raises(JailError, run, jail(), "g * 10**7", g=rows)
