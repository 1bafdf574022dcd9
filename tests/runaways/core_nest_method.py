# expect: RecursionError|memory
import types
f = print
for _ in range(500000): f = types.MethodType(f, 1)
f()
