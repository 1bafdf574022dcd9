# expect: RecursionError
nest = ()
for _ in range(1_000_000):
    nest = (nest,)
hash(nest)
