# expect: RecursionError|cpu
import sys; sys.setrecursionlimit(10**8)
a = []
for _ in range(500000): a = [a]
repr(a)
