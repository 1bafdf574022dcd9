# expect: RecursionError|memory
import sys; sys.setrecursionlimit(10**8)
def f(x): return sorted([x], key=f)
f(1)
