"""Sorting is stable for every kind of key and shape of input, and never loses an item."""
from functools import cmp_to_key

state = 1


def below(limit):
    global state
    state = state * 48271 % 2147483647
    return state % limit


def shapes(size):
    yield [below(size) for _ in range(size)]
    yield [below(4) for _ in range(size)]
    yield list(range(size, 0, -1))
    yield [n % 97 for n in range(size)]
    yield [n if below(20) else below(size) for n in range(size)]


KEYS = [
    lambda n: n - 50,
    lambda n: (n - 2) * 0.5 if n != 3 else -0.0,
    lambda n: n if n % 2 else n + 0.5,
    lambda n: n << 62,
    lambda n: f"{n}",
    lambda n: f"same prefix {n}" + "\0" * (n % 2),
    lambda n: chr(250 + n % 9) + str(n),
    lambda n: (n % 3, str(n)),
    lambda n: (str(n % 5), n * 0.5),
    lambda n: (n,) * (n % 3),
]

checksum = 0
for size in (0, 1, 2, 30, 65, 700):
    for numbers in shapes(size):
        for key in KEYS:
            keys = [key(n) for n in numbers]
            for reverse in (False, True):
                order = sorted(range(size), key=keys.__getitem__, reverse=reverse)
                assert repr(sorted(keys, reverse=reverse)) == repr([keys[i] for i in order])
                checksum = hash((checksum, *order))
print(checksum)
print(sorted([3.0, float("nan"), 1.0, 2.0, float("nan"), 0.5]))

items = list(range(3000))
items.sort(key=cmp_to_key(lambda a, b: below(3) - 1))
print(sorted(items) == list(range(3000)))

for allowed in (0, 10, 5000, 20000):
    budget = iter(range(allowed))
    try:
        items.sort(key=cmp_to_key(lambda a, b: (next(budget), a - b)[1]))
    except StopIteration:
        print("stopped", sorted(items) == list(range(3000)))

items = [3, 1, 2]
try:
    items.sort(key=lambda n: print(items) or items.append(n) or n)
except ValueError as error:
    print(error, items)
