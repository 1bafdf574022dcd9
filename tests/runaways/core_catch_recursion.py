# expect: cpu
def f():
 try: f()
 except RecursionError: f()
f()
