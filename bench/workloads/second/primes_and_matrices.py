"""Sieve primes, multiply matrices, count queens and memoise partitions."""
from functools import lru_cache


def sieve(limit):
    is_prime = [True] * limit
    for n in range(2, int(limit**0.5) + 1):
        if is_prime[n]:
            for multiple in range(n * n, limit, n):
                is_prime[multiple] = False
    return [n for n in range(2, limit) if is_prime[n]]


def multiply(a, b):
    columns = list(zip(*b))
    return [[sum(x * y for x, y in zip(row, column)) % 10007 for column in columns] for row in a]


def queens(size, placed=()):
    if len(placed) == size:
        return 1
    row = len(placed)
    return sum(
        queens(size, placed + (column,))
        for column in range(size)
        if all(column != c and abs(column - c) != row - r for r, c in enumerate(placed))
    )


@lru_cache(maxsize=None)
def partitions(total, largest):
    if total == 0:
        return 1
    if total < 0 or largest == 0:
        return 0
    return partitions(total - largest, largest) + partitions(total, largest - 1)


matrix = [[(r * 31 + c * 17) % 101 for c in range(70)] for r in range(70)]
power = matrix
for _ in range(4):
    power = multiply(power, matrix)
print(sum(sieve(1500000)), sum(map(sum, power)), queens(8), sum(partitions(n, n) for n in range(300)))
