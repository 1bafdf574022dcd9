# expect: memory
class C: pass
c = C(); i = 0
while True: setattr(c, str(i), i); i += 1
