"""Callbacks that change the container being worked on get an answer or an exception."""
import bisect
import heapq
import itertools
from collections import Counter, OrderedDict, deque
from functools import lru_cache


class Meddler:
    """Runs `action` at its first comparison, repr or use as an index."""

    def __init__(self, action=None, answer=False):
        self.action, self.answer = action, answer

    def meddle(self, other=None):
        action, self.action = self.action, None
        if action:
            action()
        return self.answer

    __eq__ = __lt__ = __gt__ = meddle

    def __hash__(self):
        return 1

    def __index__(self):
        self.meddle()
        return 2

    def __repr__(self):
        self.meddle()
        return "M"


def attempt(label, action):
    try:
        print(label, repr(action()))
    except Exception as error:
        print(label, type(error).__name__, error)


for kind in (list, deque):
    for source in (
        "m in c",
        "c.count(m)",
        "c.remove(m)",
        "c[m]",
        "c.insert(m, 0)",
        "c.__setitem__(m, 0)",
        "c.__delitem__(m)",
        "c * m",
    ):
        c = kind(range(5))
        m = Meddler(c.clear)
        attempt(source, lambda: (eval(source), c))

for source in ("c[m:]", "c.pop(m)", "c.__delitem__(slice(m))", "c == [m] * 5", "c < [m] * 5"):
    c = list(range(5))
    m = Meddler(c.clear)
    attempt(source, lambda: (eval(source), c))
c = [1, 2]
c.insert(1, Meddler(c.clear))
print(c)

for size in (0, 40):
    for kind in (dict.fromkeys, set):
        c = kind(range(2, size))
        c.update(kind([Meddler(c.clear, answer=True)]))
        print(Meddler() in c, len(c))
        c.update(kind([Meddler(lambda: c.update(kind(range(2, 500))))]))
        c.update(kind([Meddler()]))
        print(len(c))

for c, change in (
    ({0: 0, 1: 1}, lambda c, k: c.pop(k)),
    (dict([(0, 0)]), lambda c, k: c.__setitem__(k + 1, c.pop(k))),
    ({0, 1}, lambda c, k: c.add(k + 2)),
    (deque([0, 1]), lambda c, k: c.rotate()),
    (OrderedDict(a=0, b=1), lambda c, k: c.move_to_end(k)),
    (OrderedDict(a=0), lambda c, k: c.pop(k)),
):
    attempt("loop", lambda: [change(c, k) for k in c])

heap = list(range(10))
attempt("push", lambda: heapq.heappush(heap, Meddler(heap.clear)))
row = list(range(10))
attempt("bisect", lambda: bisect.bisect(row, Meddler(row.clear)))

counts = Counter()
counts.update(counts.clear() or n % 2 for n in range(5))
print(counts)


@lru_cache(2)
def forgetful(n):
    forgetful.cache_clear()
    return n and forgetful(n - 1) + 1


print(forgetful(5), forgetful.cache_info())

first, second = itertools.tee(iter(lambda: next(second), None))
attempt("tee", lambda: next(first))
