# expect: RecursionError
m = iter([1])
for _ in range(500000): m = map(abs, m)
list(m)
