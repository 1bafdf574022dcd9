"""The host's handle on an object that stays in a jail."""

from typing import TYPE_CHECKING, Any

from stockade._actions import Action, Forwarder
from stockade._errors import GuestError, JailError, StockadeError
from stockade._native import safe_text

if TYPE_CHECKING:
    from stockade._jail import jail


class Proxy(Forwarder):
    """An object in a jail. Each use of it is a call, under that jail's limits.

    It hashes by identity. Once its jail has closed, only its `repr` and `==` work.
    """

    __slots__ = ("__weakref__", "_jail_", "_number_", "_type_name_")
    _jail_: "jail | None"
    _number_: int
    _type_name_: str

    def __init__(self, owner: "jail | None", number: int, type_name: str) -> None:
        object.__setattr__(self, "_jail_", owner)
        object.__setattr__(self, "_number_", number)
        object.__setattr__(self, "_type_name_", type_name)

    def _act(self, action: Action, *operands: object) -> Any:
        owner = self._jail_
        if owner is None or owner._is_closed:
            if action is Action.COMPARE:
                return NotImplemented
            raise JailError(
                f"this {self._type_name_} object is not plain data, so it stayed in its jail, "
                "which has closed; return plain data, or use it while the jail is open"
            )
        return owner._operate(action, self._number_, operands)

    def __next__(self) -> Any:
        try:
            return self._act(Action.NEXT)
        except GuestError as error:
            if error.type == "StopIteration":
                raise StopIteration from None
            raise

    def __repr__(self) -> str:
        try:
            return f"<Proxy {safe_text(self._act(Action.REPR))}>"
        except (StockadeError, TypeError):
            return f"<Proxy of a {safe_text(self._type_name_)} object>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Proxy, (None, 0, self._type_name_)

    def __del__(self) -> None:
        if self._jail_ is not None:
            self._jail_._release(self._number_)
