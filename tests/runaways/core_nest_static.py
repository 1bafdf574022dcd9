# expect: RecursionError|cpu
f = len
for _ in range(100000): f = staticmethod(f)
f([])
