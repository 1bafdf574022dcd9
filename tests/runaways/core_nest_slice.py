# expect: RecursionError
s = 1
for _ in range(200000): s = slice(s)
repr(s)
