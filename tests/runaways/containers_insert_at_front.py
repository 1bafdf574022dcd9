# expect: cpu
items = [0] * 1_000_000
while True:
    items.insert(0, 0)
    items.pop()
