def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)



class Meta(type):
    @classmethod
    def __prepare__(cls, name, bases, **options):
        return {"options": options}

    def __new__(cls, name, bases, names, **options):
        return super().__new__(cls, name, bases, names)


class Named:
    def __set_name__(self, owner, name):
        print("named", owner.__name__, name)


class Base(metaclass=Meta, colour="red"):
    field = Named()

    def __init_subclass__(cls):
        print("subclass", cls.__qualname__)


class Left(Base):
    pass


class Right(Base):
    def __eq__(self, other):
        return True


class Both(Left, Right):
    def home(self):
        return __class__


print(Base.options, [c.__name__ for c in Both.__mro__], Both().home(), Right.__hash__)
print(Base.__subclasses__(), type(Both), Both.__base__, sorted(Left.__dict__))
attempt(lambda: type("X", (Base, Left), {}))
attempt(lambda: type("X", (Left, Left), {}))
attempt(lambda: type("X", (list, dict), {}))
attempt(lambda: type("X", (bool,), {}))
attempt(lambda: type("X", (Base, type("M", (type,), {})("Y", (), {})), {}))
attempt(lambda: type("X", (), {"__slots__": ("a",), "a": 1}))
attempt(lambda: type("X", (int,), {"__slots__": ("a",)}))
attempt(lambda: type("X", (), {"__qualname__": 1}))
attempt(lambda: type("X", (), {})(1))
attempt(lambda: type(1, 2))
attempt(lambda: object.__new__(list))
attempt(lambda: setattr(int, "x", 1))
attempt(lambda: object.__setattr__(Base, "x", 1))


class Point:
    __slots__ = ("x", "__hidden")


point = Point()
attempt(lambda: point.x)
point.x = point._Point__hidden = 3
attempt(lambda: setattr(point, "y", 1))
print(point.x, Point.x, point.__getstate__())
attempt(lambda: Point.x.__get__(object()))

both = Both()
both.__class__ = Left
print(type(both))
attempt(lambda: setattr(point, "__class__", Left))
attempt(lambda: setattr(Left, "__bases__", (Both,)))
Both.__bases__ = (Right,)
Both.__name__ = "Renamed"
print([c.__name__ for c in Both.__mro__], Left.__subclasses__())


class Liar(type):
    def mro(cls):
        return [cls, Point, object]


attempt(lambda: Liar("X", (), {}))


def slot_names():
    print("seen too early:", any(c.__name__ == "Early" for c in object.__subclasses__()))
    yield "a"


type("Early", (), {"__slots__": slot_names()})
