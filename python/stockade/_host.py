"""The host's objects that one jail holds references to. The extension calls these methods."""

import builtins
import dataclasses
import inspect
import itertools
import sys
import threading
import types
import weakref
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from stockade import _native
from stockade._actions import Action, Forwarder
from stockade._errors import GuestError, JailError, StockadeError
from stockade._guard import Function, act, guard, hand_out, own_object
from stockade._proxy import Proxy

if TYPE_CHECKING:
    from stockade._jail import jail

_CALL = int(Action.CALL)
_CALLABLE, _ASYNC = 1, 2  # traits, as in wire/format.h
_NEVER_AWAITABLE = {types.NoneType, bool, int, float, str, bytes, tuple, list, dict}
_MOST_REFERENCES = 1 << 20
_MOST_PENDING = 10_000
_LONGEST_MESSAGE = 10_000
_OUTSIDE = "tried to access an object outside of the jail"


@dataclasses.dataclass(slots=True)
class _Waiting:
    awaitable: Awaitable[object]
    finish: Callable[[object], object]
    cancel: Callable[[], object] = lambda: None


class Host:
    def __init__(self, owner: "jail") -> None:
        self._owner = weakref.ref(owner)
        self._objects: dict[int, object] = {}
        self._numbers: dict[int, int] = {}  # by id() of the object
        self._copies: dict[int, int] = {}  # how many references the jail was sent, by number
        self._waiting: dict[int, _Waiting] = {}
        self._counter = itertools.count(1)
        self._lock = threading.RLock()

    def clear(self) -> None:
        self._objects, self._numbers, self._copies = {}, {}, {}

    # Values on their way in.

    def export(self, value: Any, may_hold: bool) -> object:
        """What stands in for a value that is not plain data.

        That is the number of the jail's own object, the fields of a reference, a dict, or None if
        it cannot cross.
        """
        owner = self._owner()
        value = own_object(value, owner)
        kind = type(value)
        if kind is Proxy and value._jail_ is owner:
            return value._number_
        if kind is Function:
            return self._refer(value, _traits(value.target), value.name)
        if kind is guard:
            return self._refer(value, _traits(value._target_), type(value._target_).__name__)
        if may_hold:
            return self._refer(value, _CALLABLE if callable(value) else 0, kind.__name__)
        if dataclasses.is_dataclass(kind):
            return {field.name: getattr(value, field.name) for field in dataclasses.fields(kind)}
        pydantic = sys.modules.get("pydantic")
        if pydantic is not None and issubclass(kind, pydantic.BaseModel):
            fields = value.model_dump()
            return fields if isinstance(fields, dict) else {"root": fields}
        return None

    def _refer(self, value: object, traits: int, name: str) -> tuple[int, int, str]:
        with self._lock:
            number = self._numbers.get(id(value))
            if number is None:
                if len(self._objects) >= _MOST_REFERENCES:
                    raise MemoryError(f"a jail may hold {_MOST_REFERENCES} of the host's objects")
                number = self._numbers[id(value)] = next(self._counter)
                self._objects[number] = value
            self._copies[number] = self._copies.get(number, 0) + 1
        return number, traits, name

    def release(self, number: int, count: int) -> None:
        with self._lock:
            left = self._copies.pop(number, 0) - count
            if left > 0:
                self._copies[number] = left
            elif number in self._objects:
                self._numbers.pop(id(self._objects.pop(number)), None)

    def subject(self, number: int) -> str:
        held = self._objects.get(number)
        return f"{held.name}()" if type(held) is Function else "the result"

    def describe(self, error: BaseException) -> tuple[bytes, ...]:
        """All that the jail learns of an exception: its type, message and builtin base."""
        if isinstance(error, GuestError):
            name, message, base = error.type, error.message, error.base
        else:
            name = type(error).__name__
            message = error.message if isinstance(error, StockadeError) else _message_of(error)
            base = "JailError" if isinstance(error, JailError) else _builtin_base(type(error))
        return tuple(
            part[:_LONGEST_MESSAGE].encode(errors="replace") for part in (name, message, base)
        )

    # Values on their way out.

    def proxy(self, number: int, type_name: str) -> Proxy:
        return Proxy(self._owner(), number, type_name)

    def held(self, number: int) -> object:
        if number not in self._objects:
            raise JailError(_OUTSIDE)
        return self._objects[number]

    def usable(self, number: int) -> guard | Function:
        """As `held`, for an object that the jail touches."""
        held = self._objects.get(number)
        if type(held) is Function:
            return held
        if type(held) is guard:
            jails = held._rights_.jails
            if jails is None or self._owner() in jails:
                return held
        raise JailError(_OUTSIDE)

    # Requests.

    def operate(self, action: int, number: int, operands: tuple[Any, ...], is_vast: bool) -> object:
        held = self._objects.get(number)
        if type(held) is Function:
            if action != _CALL:
                raise JailError(f"{held.name} is a host function, which can only be called")
            result = held.target(*operands[1:], **(operands[0] or {}))
            if type(result) in _NEVER_AWAITABLE or not inspect.isawaitable(result):
                return result
            return self._wait_for(result, lambda value: value)
        guarded = self.usable(number)
        assert type(guarded) is guard
        if is_vast:
            raise ValueError("this value repeats its parts too often to go through a guard")
        result = act(guarded, action, operands)
        if action == _CALL and type(result) is guard and inspect.iscoroutine(result._target_):
            return self._wait_for(result._target_, lambda value: hand_out(value, guarded._rights_))
        return result

    def _wait_for(
        self, awaitable: Awaitable[object], finish: Callable[[object], object]
    ) -> _native.Pending:
        if len(self._waiting) >= _MOST_PENDING:
            if inspect.iscoroutine(awaitable):
                awaitable.close()
            raise RuntimeError(f"{_MOST_PENDING} calls to the host are already waiting")
        ticket = next(self._counter)
        self._waiting[ticket] = _Waiting(awaitable, finish)
        return _native.Pending(ticket)

    def start(self, ticket: int, reply: _native.Reply) -> None:
        from stockade import _async

        waiting = self._waiting[ticket]

        def answer(outcome: Callable[[], object]) -> None:
            self._waiting.pop(ticket, None)
            reply.send(self, lambda: waiting.finish(outcome()))

        waiting.cancel = _async.start(waiting.awaitable, answer)

    def abandon(self, ticket: int) -> None:
        # It stays in the table until it has really ended, so that the cap holds.
        if waiting := self._waiting.get(ticket):
            waiting.cancel()


def _traits(target: object) -> int:
    if not callable(target):
        return 0
    if isinstance(target, Forwarder):
        return _CALLABLE
    is_async = inspect.iscoroutinefunction
    return _CALLABLE | (_ASYNC if is_async(target) or is_async(type(target).__call__) else 0)


def _message_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return "<exception str() failed>"


def _builtin_base(kind: type[BaseException]) -> str:
    if not issubclass(kind, Exception):
        return "RuntimeError"
    builtin: type = next(base for base in kind.__mro__ if vars(builtins).get(base.__name__) is base)
    return builtin.__name__
