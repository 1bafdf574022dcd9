# expect: memory|cpu
a = [0]
for _ in range(60): a = [a, a]
repr(a)
