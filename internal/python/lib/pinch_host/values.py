"""Values as they cross to pinch: version 2 of the marshal format.

What that format lacks is a tuple (..., TAG, details).
"""

from __future__ import annotations

import marshal
from collections import OrderedDict
from collections.abc import ItemsView, Iterator, KeysView, Mapping, Sequence, Set, ValuesView

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Objects that are no plain data stay here, and pinch knows each by its id.
objects: dict[int, object] = {}
# The dicts that stay with pinch, such as the grains, by name.
views: dict[str, object] = {}
# How a subclass, such as an enum, becomes the type itself.
_SCALARS: list[tuple[Any, Any]] = [(str, str.__str__), (int, int.__index__), (float, float.__float__), ((bytes, bytearray), bytes)]


class Ordered(OrderedDict):  # type: ignore[type-arg]
    """The data of an SLS or a pillar file, whose keys the YAML writer leaves unsorted."""

    def __repr__(self) -> str:
        return repr(dict(self))


def encode(value: object) -> bytes:
    try:
        return marshal.dumps(value, 2)  # type: ignore[arg-type]
    except ValueError:
        pass
    try:
        return marshal.dumps(plain(value), 2)
    except RecursionError:
        raise ValueError("the value contains itself, or is nested too deeply") from None


def plain(value: Any) -> Any:
    if value is None or type(value) in (str, int, bool, float, bytes):
        return value
    if isinstance(value, Mapping):
        for name, view in views.items():
            if value is view:
                return (..., "view", name)
        entries = {plain(key): plain(item) for key, item in value.items()}
        return (..., "ordered", entries) if isinstance(value, OrderedDict) else entries
    for kind, convert in _SCALARS:
        if isinstance(value, kind):
            return convert(value)
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, (Sequence, KeysView, ValuesView, ItemsView)) or isinstance(value, Iterator) and not hasattr(value, "read"):
        return list(map(plain, value))
    if isinstance(value, Set):
        return frozenset(map(plain, value))
    objects[id(value)] = value
    return (..., "object", id(value), type(value).__name__, str(value), repr(value), bool(value))


def decode(data: bytes) -> Any:
    """The first byte says whether there are tags to look for."""
    value = marshal.loads(memoryview(data)[1:])
    return revive(value) if data[0] else value


def revive(value: Any) -> Any:
    kind = type(value)
    if kind is dict:
        return {key: revive(item) for key, item in value.items()}
    if kind is list:
        return [revive(item) for item in value]
    if kind is not tuple:
        return value
    if not value or value[0] is not ...:
        return tuple(map(revive, value))
    if value[1] == "ordered":
        return Ordered(revive(value[2]))
    return views[value[2]] if value[1] == "view" else objects[value[2]]
