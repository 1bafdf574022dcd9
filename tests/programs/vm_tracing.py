import sys


def tracer(frame, event, arg):
    shown = arg[0].__name__ if event == "exception" else arg
    print(event, frame.f_code.co_name, frame.f_lineno - frame.f_code.co_firstlineno, shown)
    return tracer


def loops(n):
    total = 0.5
    for i in range(n):
        total = total * 2.0 + i * 0.25
    while n:
        n -= 1
    return total


def counting():
    yield 1
    yield 2


def failing():
    raise KeyError("k")


def mixed():
    try:
        failing()
    except KeyError:
        pass
    return list(counting())


loops(5)  # so that its steps are specialised before they are traced
for work in (lambda: loops(2), mixed):
    sys.settrace(tracer)
    result = work()
    sys.settrace(None)
    print(result, sys.gettrace())
print(loops(3))

calls = []
sys.setprofile(lambda frame, event, arg: event in ("call", "return") and calls.append((event, frame.f_code.co_name)))
mixed()
sys.setprofile(None)
print(calls)


def broken(frame, event, arg):
    raise ValueError("from the tracer")


sys.settrace(broken)
try:
    loops(1)
except ValueError as error:
    print(error, sys.gettrace())
