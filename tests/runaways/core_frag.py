# expect: memory|ok|cpu
keep = []
for size in range(16, 8000, 16):
 a = [bytes(size) for _ in range(30_000_000 // (size + 32))]
 keep.append(a[::50]); del a
