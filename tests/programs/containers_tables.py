"""Dicts and sets go through random edits in exactly CPython's order."""
from collections import OrderedDict

state = 1


def below(limit):
    global state
    state = state * 48271 % 2147483647
    return state % limit


KEYS = [lambda n: n, lambda n: -n << 20, lambda n: n / 4, lambda n: (n % 7, n), lambda n: n << 61]
BINARY = ["union", "intersection", "difference", "symmetric_difference"]
UPDATES = ["update", "intersection_update", "difference_update", "symmetric_difference_update"]

for span in (12, 90, 900):
    for key in KEYS:
        checksums = [0, 0, 0]
        members, table, ordered = set(), {}, OrderedDict()
        for step in range(1500):
            item, choice = key(below(span)), below(100)
            if choice < 55:
                members.add(item)
                table[item] = ordered[item] = step
            elif choice < 75:
                members.discard(item)
                assert table.pop(item, None) == ordered.pop(item, None)
            elif choice < 80 and members and table:
                members.pop()
                del ordered[table.popitem()[0]]
            elif choice < 92 and item in ordered:
                ordered.move_to_end(item, last=choice % 2)
            elif choice >= 95:
                other = [key(below(span)) for _ in range(below(span))]
                other = [list, set, frozenset, dict.fromkeys][below(4)](other)
                if below(2):
                    members = getattr(members, BINARY[below(4)])(other)
                else:
                    getattr(members, UPDATES[below(4)])(other)
                table, ordered = table.copy(), ordered.copy()
            if step % 10 == 0:
                assert table == ordered and list(reversed(table)) == list(table)[::-1]
                seen = (members, table.items(), ordered.items())
                checksums = [hash((before, *now)) for before, now in zip(checksums, seen)]
        print(len(members), len(table), hash(frozenset(members)), *checksums)

table = dict(a=1, b=[])
print(table.keys() & {"a"}, table.items() ^ {"b": []}.items(), table.keys() == {"a", "b"})
print(table | {1: 2}, table.values(), table.keys().mapping, {1} in {frozenset({1})})
table["self"] = table
print(table, {1: "int", 1.0: "float", True: "bool"}, frozenset(), frozenset({1}))

for source in ("dict([1])", "dict([(1,)])", "{}[1, 2]", "{}.popitem()", "set().pop()", "{[]}"):
    try:
        eval(source)
    except (TypeError, ValueError, KeyError) as error:
        print(repr(error))
