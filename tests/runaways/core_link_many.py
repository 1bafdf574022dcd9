# expect: memory
a = None
while True: a = (a,)
