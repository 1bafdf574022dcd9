def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)



class Box:
    @property
    def size(self):
        "How big."
        return self._size

    @size.setter
    def size(self, value):
        self._size = value

    @classmethod
    def make(cls):
        return cls

    @staticmethod
    def twice(number):
        return 2 * number


class Crate(Box):
    @classmethod
    def make(cls):
        return super().make().__name__


box = Crate()
box.size = 4
print(box.size, Box.size.__doc__, Crate.make(), box.twice(2), vars(Box)["twice"](3), vars(box))
attempt(lambda: delattr(box, "size"))
attempt(lambda: super(Crate, box))
attempt(lambda: super(Crate, 1))
attempt(lambda: vars(Box)["make"].__wrapped__.__name__)

T = __import__("typing").TypeVar("T")
print(dict[str, list[T]][int], tuple[()], [*tuple[int, ...]], list[int]([1]))
print(int | None | str, (int | str) == (str | int), isinstance(1, str | int), (list[T] | None)[int])
attempt(lambda: isinstance([], list[int]))
attempt(lambda: list[int][str])

from abc import ABC, abstractmethod
from types import SimpleNamespace


class Shape(ABC):
    @abstractmethod
    def area(self): ...


attempt(Shape)
print(isinstance(box, Shape), Shape.register(Box), isinstance(box, Shape))
print(SimpleNamespace(a=1, b=[2]), SimpleNamespace(a=1) == SimpleNamespace(a=1))
