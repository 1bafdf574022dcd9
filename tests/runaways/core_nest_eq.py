# expect: RecursionError
a = {}; b = {}
for _ in range(100000): a = {1: a}; b = {1: b}
a == b
