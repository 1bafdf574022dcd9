# expect: ok
table = dict.fromkeys(range(200_000))
for n in range(200_000, 600_000):
    del table[next(iter(table))]
    table[n] = None
while table:
    table.popitem()
