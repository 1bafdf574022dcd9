# expect: RecursionError
t = int
for _ in range(1000000): t = (t,)
isinstance("", t)
