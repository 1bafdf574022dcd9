# expect: RecursionError|memory
import sys; sys.setrecursionlimit(10**8)
class C:
 def __init__(s): s.c = C()
C()
