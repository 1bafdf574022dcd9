"""The native halves of collections, itertools, heapq, bisect, operator, functools, contextvars."""
import bisect
import contextvars
import copy
import functools
import heapq
import itertools as it
import operator
from collections import Counter, defaultdict, deque, namedtuple

ring = deque(range(6), maxlen=8)
for step in range(40):
    (ring.append, ring.appendleft, ring.rotate)[step % 3](step)
    if step % 7 == 0:
        del ring[step % len(ring)]
        ring.insert(step % 5, -step)
print(ring, ring * 2, ring + ring, list(reversed(ring)), ring > deque([1]))
ring = deque(range(5000))
print(sum(ring.popleft() for _ in range(4997)), ring)

groups = defaultdict(list)
for word in "one two three four five".split():
    groups[len(word)].append(word)
print(groups, {0: 1} | groups, Counter("mississippi").most_common(2))
Point = namedtuple("Point", "x y")
print(Point(1, 2).y, Point.x.__doc__)

for iterator in (
    it.count(2**62 - 2),
    it.count(0.5, 2),
    it.cycle("ab"),
    it.repeat(1, 3),
    it.chain("ab", (), [1]),
    it.islice("abcdefg", 1, None, 2),
    it.takewhile(bool, [1, 2, 0, 3]),
    it.dropwhile(bool, [1, 0, 3]),
    it.filterfalse(None, [0, 1, ""]),
    it.compress("abc", [1, 0, 1]),
    it.starmap(pow, [(2, 3), [3, 2]]),
    it.accumulate([1, 2, 3], initial=10),
    it.zip_longest("abc", "d", fillvalue=0),
    it.product("ab", repeat=2),
    it.combinations("abcd", 2),
    it.combinations_with_replacement("abc", 2),
    it.permutations("abc", 2),
    it.tee("abc")[1],
):
    first = next(iterator)
    rest = list(it.islice(copy.deepcopy(iterator), 6))
    assert rest == list(it.islice(iterator, 6))
    print(type(iterator).__name__, first, rest)
print([(key, "".join(run)) for key, run in it.groupby("aAbBBc", str.lower)])
print(list(it.pairwise("abc")), [sum(twin) for twin in it.tee(range(200), 3)])

heap = [(n * 7 % 5, n * 0.5) for n in range(12)]
heapq.heapify(heap)
print(heapq.heappushpop(heap, (2, 0)), heapq.heapreplace(heap, (9, 0)), heapq.heappop(heap), heap)
print(heapq.nsmallest(3, "heapsort"), list(heapq.merge([3, 1], [2], reverse=True)))
row = [1, 2, 2, 3]
bisect.insort(row, 2.0)
print(row, bisect.bisect_left(row, 4, key=lambda n: n * 2), bisect.bisect(range(10**15), 7))

for getter in (
    operator.itemgetter(1, -1),
    operator.attrgetter("__class__.__name__"),
    operator.methodcaller("split", "b", maxsplit=1),
):
    print(getter, copy.copy(getter)("abcb"))
print(operator.iconcat([1], "a"), operator.indexOf("abc", "c"), operator.length_hint(iter(row)))

nested = functools.partial(functools.partial(dict, a=1, b=2), [("c", 3)], b=4)
print(nested, nested(a=5), functools.reduce(operator.mul, range(1, 9)))


@functools.lru_cache(maxsize=20, typed=True)
def square(n, *, scale=1):
    return n * n * scale


for n in range(500):
    square(n * n % 37), square(2.0, scale=n % 3)
print(square.cache_info())

variable = contextvars.ContextVar("variable", default=0)
token = variable.set(1)
context = contextvars.copy_context()
context.run(variable.set, 2)
print(variable.get(), context[variable], token.old_value, contextvars.Context().run(variable.get))
variable.reset(token)
print(variable.get(), list(context.values()))
