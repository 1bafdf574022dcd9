"""Lists, tuples and ranges against simple models, and their errors."""
import copy


def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


bounds = [None, -9, -3, -1, 0, 2, 5, 9]
checksum = 0
for start in bounds:
    for stop in bounds:
        for step in (None, -3, -1, 2):
            part = slice(start, stop, step)
            items = list(range(7))
            assert items[part] == list(tuple(items)[part]) == list(range(7)[part])
            items[part] = [-n for n in items[part]] if step else [70, 80]
            checksum = hash((checksum, *items))
            del items[part]
            checksum = hash((checksum, *items))
print(checksum)

queue = []
for n in range(5000):
    queue.append(n)
    if n % 3:
        queue.pop(0)
    if n % 50 == 0:
        queue.insert(0, -n)
        del queue[1:3]
print(len(queue), sum(queue), queue[:3], queue[-3:])

items = [1, 2, 3]
items[1:2] = items
items += items
items *= 2
print(items, [0] * -1, (1, 2) * 3)
items[:] = [items, (items,)]
print(items)

for source in """
[].pop()
[1].pop(1)
[1][1]
[1]['a']
(1,)[1.0]
[1][2**70]
[1].index(2)
(1,).index(2)
[1].index(1, None)
[1].remove(2)
[1] + (1,)
(1,) * 1.5
[1, 2] * 2**62
[1, 2].__setitem__(slice(None, None, 2), [1, 2])
[1].__setitem__(slice(None), 1)
list(1, 2)
tuple(x=1)
[1] < ['a']
hash((1, []))
hash((1, -1, 2.5, (2**80, ()), frozenset({1, 2})))
range()
range(1, 2, 0)
range(1.0)
range(2**70)[-1]
len(range(2**70))
range(0, 2**70, 7)[3::2**40]
list(reversed(range(2**62 - 2, 2**62 + 2)))
(6 in range(0, 9, 3), 7 in range(0, 9, 3), 3.0 in range(5), -3 in range(0, -9, -3))
range(5).index(7)
range(0, 1, 5) == range(1)
min([])
max(1, 2, default=3)
max([], default=4)
min(3, 1.0, 1)
max('ab', 'c', key=len)
list(zip('ab', 'c', strict=True))
list(zip('a', 'b', 'cd', strict=True))
list(enumerate('ab', 2**62 - 1))
list(map(pow, [2, 3], [4, 5, 6]))
list(filter(None, [0, 1, '', 'a']))
reversed({1})
next([])
list(iter([3, 2, 1].pop, 3))
""".strip().splitlines():
    attempt(lambda: eval(source))

for iterator in (
    iter([1, 2, 3]),
    iter((1, 2, 3)),
    reversed([1, 2, 3]),
    reversed("abc"),
    iter(range(1, 9, 3)),
    iter(range(2**70, 2**70 + 3)),
    iter({1: 2, 3: 4}.items()),
    iter({1, 2, 3}),
):
    next(iterator)
    print(iterator.__length_hint__(), list(copy.deepcopy(iterator)))
    assert list(copy.copy(iterator)) == list(iterator)
