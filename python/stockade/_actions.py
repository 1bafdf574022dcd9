"""What one side can do to an object of the other's."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any


class Action(IntEnum):
    """As in calls/call.h, which gives the operands of each."""

    CALL = 0
    GET_ATTRIBUTE = 1
    SET_ATTRIBUTE = 2
    DELETE_ATTRIBUTE = 3
    GET_ITEM = 4
    SET_ITEM = 5
    DELETE_ITEM = 6
    GET_SLICE = 7
    CONTAINS = 8
    LENGTH = 9
    ITERATE = 10
    NEXT = 11
    TRUTH = 12
    HASH = 13
    REPR = 14
    STR = 15
    COMPARE = 16


class Forwarder:
    """Turns Python's operations into calls of `_act`. Its own names all start with `_`."""

    __slots__ = ()

    def _act(self, action: Action, *operands: object) -> Any:
        raise NotImplementedError

    def __call__(self, /, *arguments: object, **keywords: object) -> Any:
        return self._act(Action.CALL, keywords or None, *arguments)

    def __getattr__(self, name: str) -> Any:
        # Libraries probe for special names, and would believe the answer.
        if name.startswith("__") and name.endswith("__"):
            raise AttributeError(name)
        return self._act(Action.GET_ATTRIBUTE, name)

    def __setattr__(self, name: str, value: object) -> None:
        self._act(Action.SET_ATTRIBUTE, name, value)

    def __delattr__(self, name: str) -> None:
        self._act(Action.DELETE_ATTRIBUTE, name)

    def __getitem__(self, key: object) -> Any:
        if isinstance(key, slice):
            return self._act(Action.GET_SLICE, key.start, key.stop, key.step)
        return self._act(Action.GET_ITEM, key)

    def __setitem__(self, key: object, value: object) -> None:
        self._act(Action.SET_ITEM, key, value)

    def __delitem__(self, key: object) -> None:
        self._act(Action.DELETE_ITEM, key)

    def __contains__(self, item: object) -> bool:
        return self._act(Action.CONTAINS, item) is True

    def __len__(self) -> int:
        length: int = self._act(Action.LENGTH)
        return length

    def __iter__(self) -> Iterator[Any]:
        iterator: Iterator[Any] = self._act(Action.ITERATE)
        return iterator

    def __next__(self) -> Any:
        return self._act(Action.NEXT)

    def __bool__(self) -> bool:
        return self._act(Action.TRUTH) is True

    def __str__(self) -> str:
        text: str = self._act(Action.STR)
        return text

    def __lt__(self, other: object) -> Any:
        return self._act(Action.COMPARE, 0, other)

    def __le__(self, other: object) -> Any:
        return self._act(Action.COMPARE, 1, other)

    def __eq__(self, other: object) -> Any:
        return self._act(Action.COMPARE, 2, other)

    def __ne__(self, other: object) -> Any:
        return self._act(Action.COMPARE, 3, other)

    def __gt__(self, other: object) -> Any:
        return self._act(Action.COMPARE, 4, other)

    def __ge__(self, other: object) -> Any:
        return self._act(Action.COMPARE, 5, other)

    __hash__ = object.__hash__
