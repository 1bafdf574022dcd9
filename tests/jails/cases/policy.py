"""__access__ on jails and on objects."""

import sys

from stockade import JailError, jail
from support import Listed, denied, raises, run


class Record:
    def __init__(self, answer=True):
        self.answer = answer
        self.value = 7

    def __access__(self, asker):
        self.asked_in = sys._getframe().f_jail
        self.asker = asker
        return self.answer

    def __repr__(self):
        return repr(self.value)

    def __getitem__(self, key):
        return repr(key)


def case_the_jail_is_asked_first():
    class Fixed(jail):
        def __access__(self, wanted):
            return self.answer

    place = Fixed()
    for first in (True, False, NotImplemented):
        for second in (True, False, NotImplemented):
            place.answer = first
            if first is True or (first is NotImplemented and second is True):
                assert run(place, "x.value", x=Record(second)) == 7
            else:
                denied(place, "x.value", x=Record(second))
    raises(TypeError, run, jail(), "x.value", x=Record(1))


def case_hooks_are_found_on_the_type_and_run_as_their_owner():
    place, record = jail(), Record()
    run(place, "x.value", x=record)
    assert (record.asked_in, record.asker) == (None, place)

    def plain():
        pass

    plain.__access__ = lambda asker: True
    denied(place, "x()", x=plain)


def case_a_hook_grants_only_what_its_owner_may_touch():
    lax = "class Lax(jail):\n def __access__(self, x): return True\n"
    assert jail().execute(lax + "Lax().execute('x[0]', inputs={'x': [5]})") == 5
    denied(jail(), lax + "Lax().execute('x[0]', inputs={'x': x})", x=[5])


def case_a_changed_policy_takes_effect_at_once():
    uses = [
        ([1, 2], ["x", "iter(x)", "x.__iter__()", "reversed(x)", "enumerate(x)", "map(abs, x)"]),
        ({1: 2}, ["x.keys()", "x.items()", "iter(x.values())", "x.keys().__iter__()"]),
        (bytearray(2), ["memoryview(x)", "memoryview(x)[1:]"]),
        ({1}, ["iter(x)", "zip(x)"]),
    ]
    for thing, sources in uses:
        for source in sources:
            place = Listed(thing)
            assert run(place, f"list({source})", x=thing) == list(eval(source, {"x": thing}))
            place.execute(f"view = {source}")
            place.allowed.clear()
            denied(place, "list(view)")


def case_an_allowed_object_is_usable():
    rows, record = [3, 1], Record()
    place = Listed(rows, record)
    run(place, "x.append(2); x.sort(); r.value = [len(x)]", x=rows, r=record)
    assert (rows, record.value) == ([1, 2, 3], [3])
    assert place.execute("[0] + x == [0, 1, 2, 3] and r[1] == '1'")


def case_an_allowed_object_launders_nothing():
    def show(value=None):
        return repr(value)

    record = Record()
    place = Listed(record, show, Record)
    assert run(place, "show([1])", show=show, r=record, Record=Record, x=["secret"]) == "[1]"
    denied(place, "r[x]", "r[[x]]", "show([x])", "r.value = x", "r.value = [x]; repr(r)")
    denied(place, "show(len)", "object.__setattr__(r, 'value', 1)")
    denied(place, "type.__setattr__(Record, '__getitem__', len)", "Record.__getitem__ = len")
    for source in (
        "show.__defaults__ = (x,)",
        "show.__code__ = (lambda: 0).__code__",
        "type(lambda: 0).__code__.__set__(show, (lambda: 0).__code__)",
    ):
        raises((JailError, TypeError), place.execute, source)
    assert show() == "None"
