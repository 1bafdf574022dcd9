# expect: cpu
n = (1 << 40_000_000) // 7
while True:
    n // (n >> 20_000_000)
