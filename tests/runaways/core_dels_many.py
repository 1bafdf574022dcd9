# expect: memory
class C:
 def __del__(s): pass
a = []
while True: a.append(C())
