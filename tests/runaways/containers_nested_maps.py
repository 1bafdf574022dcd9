# expect: RecursionError
items = iter([1])
for _ in range(500_000):
    items = map(abs, items)
next(items)
