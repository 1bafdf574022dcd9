# expect: RecursionError|memory
import sys; sys.setrecursionlimit(10**8)
s = "exec(s)"
exec(s)
