# expect: cpu
class C:
 def __del__(s):
  while True: pass
x = C()
