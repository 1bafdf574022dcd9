"""Guards: what a jail may do to an object of the host's. Every check is made here, in the host."""

import dataclasses
import datetime
import decimal
import operator
import types
import weakref
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from stockade._actions import Action, Forwarder
from stockade._errors import JailError
from stockade._proxy import Proxy

if TYPE_CHECKING:
    from stockade._jail import jail

_SCALARS = (
    *(types.NoneType, int, float, complex, str, bytes, decimal.Decimal),
    *(datetime.date, datetime.time, datetime.timedelta),
)
_NEVER_HANDED_OUT = (types.FrameType, types.TracebackType, types.CodeType, types.ModuleType)
_COMPARISONS = (operator.lt, operator.le, operator.eq, operator.ne, operator.gt, operator.ge)


def call(target: Any, keywords: dict[str, object] | None, *arguments: object) -> object:
    return target(*arguments, **keywords) if keywords else target(*arguments)


# The right that each action needs, and what it does.
_ACTIONS: dict[int, tuple[str, Callable[..., object]]] = {
    Action.CALL: ("call", call),
    Action.GET_ATTRIBUTE: ("read", lambda target, name: getattr(target, name)),
    Action.SET_ATTRIBUTE: ("write", setattr),
    Action.DELETE_ATTRIBUTE: ("write", delattr),
    Action.GET_ITEM: ("read", operator.getitem),
    Action.SET_ITEM: ("write", operator.setitem),
    Action.DELETE_ITEM: ("write", operator.delitem),
    Action.GET_SLICE: ("read", lambda target, *bounds: target[slice(*bounds)]),
    Action.CONTAINS: ("read", operator.contains),
    Action.LENGTH: ("read", len),
    # With a second operand, iter() would call its target.
    Action.ITERATE: ("read", lambda target: iter(target)),
    Action.NEXT: ("read", lambda target: next(target)),
    Action.TRUTH: ("read", bool),
    Action.HASH: ("read", hash),
    Action.REPR: ("read", repr),
    Action.STR: ("read", lambda target: str(target)),
    Action.COMPARE: ("read", lambda target, which, other: _COMPARISONS[which](target, other)),
}
_ON_ATTRIBUTES = (Action.GET_ATTRIBUTE, Action.SET_ATTRIBUTE, Action.DELETE_ATTRIBUTE)


@dataclasses.dataclass(frozen=True, slots=True)
class Function:
    """A host function. The jail may only call it, and its results are copied."""

    name: str
    target: Callable[..., Any]

    def __call__(self, /, *arguments: object, **keywords: object) -> Any:
        return self.target(*arguments, **keywords)


class Rights(NamedTuple):
    granted: frozenset[str]
    jails: "weakref.WeakSet[jail] | None"


class guard(Forwarder):
    """An immutable proxy through which jails may touch `obj`.

    `read` allows getting attributes and items, iterating, comparing, `len` and `repr`. `write`
    allows setting and deleting. `call="outside"` allows calls, which run in the host, methods that
    mutate included. `names` lists the only attributes of `obj` itself that pass, and `jails` the
    only jails that may use it. What comes out is guarded with the same rights, scalars aside.
    """

    __slots__ = ("_names_", "_rights_", "_target_")
    _target_: object
    _rights_: Rights
    _names_: frozenset[str] | None

    def __new__(
        cls,
        obj: object,
        *,
        jails: "Iterable[jail] | None" = None,
        read: bool = True,
        write: bool = False,
        call: Literal["outside"] | None = None,
        names: Iterable[str] | None = None,
    ) -> "guard":
        if call not in (None, "outside"):
            raise ValueError(
                f"call must be None or 'outside', not {call!r}: the host's code cannot run with a "
                "jail's rights, but jail.acquire copies a function into the jail"
            )
        if isinstance(names, str):
            raise TypeError("names must be a list of names, not one string")
        wanted = {"read": read, "write": write, "call": call}
        rights = Rights(
            frozenset(right for right, is_wanted in wanted.items() if is_wanted),
            None if jails is None else weakref.WeakSet(jails),
        )
        return _make(obj, rights, None if names is None else frozenset(names))

    def _act(self, action: Action, *operands: object) -> Any:
        return act(self, action, operands)

    def __repr__(self) -> str:
        return f"<guard of a {type(self._target_).__name__} object>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self._rights_.jails is not None:
            raise TypeError("a guard for particular jails cannot be pickled")
        return _make, (self._target_, self._rights_, self._names_)


def _make(target: object, rights: Rights, names: frozenset[str] | None = None) -> guard:
    made = object.__new__(guard)
    object.__setattr__(made, "_target_", target)
    object.__setattr__(made, "_rights_", rights)
    object.__setattr__(made, "_names_", names)
    return made


def unwrap(guarded: guard) -> Any:
    """The object behind a guard, such as one that a jail passed to a host function."""
    if type(guarded) is not guard:
        raise TypeError(f"expected a guard, not {type(guarded).__name__}")
    return guarded._target_


def act(guarded: guard, action: int, operands: tuple[object, ...]) -> object:
    """Does it if the guard allows it. Guards among the operands stay guards, so none is widened."""
    right, perform = _ACTIONS[action]
    if right not in guarded._rights_.granted:
        raise JailError(f"the guard does not give the right to {right}")
    if action in _ON_ATTRIBUTES:
        name, names = operands[0], guarded._names_
        if type(name) is not str or name.startswith("_") or not (names is None or name in names):
            raise JailError(f"the guard does not pass the attribute {name!r:.100}")
    return hand_out(perform(guarded._target_, *operands), guarded._rights_)


def hand_out(value: object, rights: Rights) -> object:
    kind = type(value)
    if issubclass(kind, _SCALARS) or kind is guard or kind is Function:
        return value
    if issubclass(kind, _NEVER_HANDED_OUT):
        raise JailError(f"a guard never hands out a {kind.__name__} object")
    return _make(value, rights)


def own_object(guarded: object, owner: "jail | None") -> object:
    """Takes the guard off an object that is going home to its jail."""
    if type(guarded) is guard:
        target = guarded._target_
        if type(target) is Proxy and target._jail_ is owner:
            return target
    return guarded
