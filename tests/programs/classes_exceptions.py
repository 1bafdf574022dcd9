def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)



for error in (
    OSError(2, "gone", "a", None, "b"),
    OSError(11, "busy", 5),
    KeyError("k"),
    ImportError("no", name="m"),
    SyntaxError("bad", ("/x/f.py", 3, 1, "text")),
    UnicodeEncodeError("ascii", "\xe9", 0, 1, "no"),
    UnicodeDecodeError("utf-8", b"\xff\xfe", 0, 2, "no"),
    StopIteration(1, 2),
    SystemExit(),
):
    print(repr(error), "|", error, "|", error.__reduce__()[1:])

attempt(lambda: ValueError(x=1))
attempt(lambda: setattr(ValueError(), "__cause__", 1))
attempt(lambda: ExceptionGroup("g", [KeyboardInterrupt()]))
try:
    (1).missing
except AttributeError as error:
    print(error.name, error.obj)

group = BaseExceptionGroup("g", [ValueError(1), ExceptionGroup("h", [TypeError(2), ValueError(3)])])
group.add_note("a note")
print(repr(group), group.split(TypeError), group.subgroup(ValueError).__notes__)
try:
    try:
        raise group
    except* ValueError as part:
        print(repr(part))
        raise KeyError(4)
except ExceptionGroup as rest:
    print(repr(rest))
try:
    raise OSError(5)
except* OSError as wrapped:
    print(repr(wrapped))
