# expect: RecursionError|ExceptionGroup
e = ValueError()
for _ in range(100000): e = ExceptionGroup("x", [e])
try: raise e
except* ValueError: pass
