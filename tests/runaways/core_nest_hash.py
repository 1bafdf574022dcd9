# expect: RecursionError|ok
t = ()
for _ in range(1000000): t = (t,)
hash(t)
