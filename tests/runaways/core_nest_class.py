# expect: cpu|memory
c = object
while True: c = type("C", (c,), {})
