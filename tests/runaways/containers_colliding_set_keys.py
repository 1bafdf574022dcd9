# expect: cpu
step = 2**61 - 1
set(range(0, step * 300_000, step))
