# expect: RecursionError
t = int
for _ in range(200000): t = list[t]
repr(t)
