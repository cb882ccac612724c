"""__grains__, __pillar__ and their kin. The data stays with pinch, and crosses one top-level key at a time, so a lazy grain stays lazy."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, MutableMapping

from pinch_host import values
from pinch_host.channel import ask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    PassesForDict = MutableMapping[Any, Any]
else:

    class PassesForDict(MutableMapping, dict):
        """Modules test a dunder with isinstance, and give it to json."""

        def __new__(cls, *args):
            self = dict.__new__(cls)
            dict.__setitem__(self, None, None)  # json prints {} for a dict with no entry of its own.
            return self


class Copy:
    """The value of one key. What a module changes inside it is sent back."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed
        self.value = values.decode(packed)
        self.original = values.decode(packed)


class Frame:
    """What one request has read."""

    def __init__(self) -> None:
        self.read: dict[tuple[str, object], Copy] = {}
        # The keys that pinch cannot have changed since.
        self.current: set[tuple[str, object]] = set()


frames = [Frame()]
# A large value that arrives unchanged is not decoded again.
_copies: dict[tuple[str, object], Copy] = {}
_environment = dict(os.environb)


def hand_over() -> None:
    """Send pinch what has changed here, before it runs code that may look."""
    frame = frames[-1]
    frame.current.clear()
    for place, copy in list(frame.read.items()):
        if copy.value != copy.original:
            copy.packed = ask("set", *place, copy.value)
            copy.original = values.decode(copy.packed)
    now = getattr(os.environ, "_data", _environment)  # Going through os.environ would cost as much as the call.
    if now != _environment:
        ask("environ", {name: now.get(name) for name in {*now, *_environment} if now.get(name) != _environment.get(name)})
        _environment.clear()
        _environment.update(now)


def take_environment(changes: dict[bytes, bytes | None]) -> None:
    for name, text in changes.items():
        for known in (os.environb, _environment):
            if text is None:
                known.pop(name, None)
            else:
                known[name] = text


class View(PassesForDict):
    """A dict of pinch's, as the call in progress sees it."""

    def __init__(self, name: str, defaults: Mapping[Any, Any] | None = None) -> None:
        self._name, self._defaults = name, defaults or {}

    def __getitem__(self, key: object) -> Any:
        frame, place = frames[-1], (self._name, key)
        if place not in frame.current:
            packed = ask("get", *place)
            if packed is None:
                return self._defaults[key]
            if place not in _copies or _copies[place].packed != packed:
                _copies[place] = Copy(packed)
            frame.read[place] = _copies[place]
            frame.current.add(place)
        return frame.read[place].value

    def __setitem__(self, key: object, value: object) -> None:
        place = (self._name, key)
        copy = _copies[place] = frames[-1].read[place] = Copy(ask("set", *place, value))
        copy.value = value
        frames[-1].current.add(place)

    def __delitem__(self, key: object) -> None:
        if not ask("delete", self._name, key):
            raise KeyError(key)
        frames[-1].read.pop((self._name, key), None)
        frames[-1].current.discard((self._name, key))

    def __contains__(self, key: object) -> bool:
        return key in list(self)

    def __iter__(self) -> Iterator[Any]:
        return iter({**dict.fromkeys(ask("keys", self._name)), **self._defaults})

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __eq__(self, other: object) -> bool:
        return self is other or self.copy() == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __or__(self, other: Any) -> Any:
        return {**self, **other}

    def __repr__(self) -> str:
        return repr(self.copy())

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return dict, (self.copy(),)

    def copy(self) -> dict[Any, Any]:
        return dict(self.items())

    def value(self) -> View:
        """Salt's way to the dict behind a dunder."""
        return self


values.views.update({name: View(name) for name in ("grains", "pillar", "opts", "low")})
