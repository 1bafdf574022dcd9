# expect: RecursionError
def g(i):
 yield from i
x = iter([1])
for _ in range(100000): x = g(x)
list(x)
