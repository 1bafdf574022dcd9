# expect: memory
def g():
 try: yield
 finally: pass
a = []
while True: x = g(); next(x); a.append(x)
