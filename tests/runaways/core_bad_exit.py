# expect: cpu
class C:
 def __enter__(s): pass
 def __exit__(s, *a):
  while True: pass
with C():
 while True: pass
