# expect: cpu|memory
a = []
while True:
 try: a.append([0] * 1000)
 except MemoryError: pass
