# expect: ok
items = list(range(1_000_000))
while items:
    items.pop(0)
