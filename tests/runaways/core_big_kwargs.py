# expect: cpu|ok|memory
def f(**k): pass
d = {str(i): i for i in range(200000)}
while True: f(**d)
