# expect: cpu
n = (1 << 40_000_000) - 3
while True:
    n * n
