# expect: RecursionError|memory
import sys; sys.setrecursionlimit(10**8)
def g():
 yield from g()
next(g())
