"""Simulate a warehouse with enums, properties, context managers, exceptions and a log."""
import enum
import random
from collections import defaultdict
from contextlib import contextmanager


class Kind(enum.Enum):
    RECEIVE = 1
    SHIP = 2
    AUDIT = 3


class OutOfStock(Exception):
    pass


class Shelf:
    __slots__ = ("name", "_count")

    def __init__(self, name):
        self.name = name
        self._count = 0

    @property
    def count(self):
        return self._count

    @count.setter
    def count(self, value):
        if value < 0:
            raise OutOfStock(f"{self.name} lacks {-value}")
        self._count = value


class Warehouse:
    def __init__(self):
        self.shelves = {}
        self.log = []
        self.totals = defaultdict(int)

    @contextmanager
    def shelf(self, name):
        if name not in self.shelves:
            self.shelves[name] = Shelf(name)
        try:
            yield self.shelves[name]
        except OutOfStock as error:
            self.log.append(str(error))

    def handle(self, kind, name, *, amount=1):
        self.totals[kind] += amount
        with self.shelf(name) as shelf:
            if kind is Kind.RECEIVE:
                shelf.count += amount
            elif kind is Kind.SHIP:
                shelf.count -= amount
            else:
                self.log.append(f"{name:>10}: {shelf.count:5d}")


random.seed(4)
warehouse = Warehouse()
kinds = list(Kind)
for _ in range(150000):
    warehouse.handle(random.choice(kinds), f"item{random.randrange(200)}", amount=random.randint(1, 9))
print(len(warehouse.log), sum(map(len, warehouse.log)), [warehouse.totals[kind] for kind in kinds])
