# expect: memory
set(range(10**12))
