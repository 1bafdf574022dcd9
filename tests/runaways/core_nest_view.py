# expect: ok|cpu|memory
m = memoryview(b"a")
for _ in range(100000): m = memoryview(m)
