# expect: RecursionError|memory
m = iter([1])
for _ in range(300000): m = zip(m)
list(m)
