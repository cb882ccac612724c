"""Looking into and comparing data."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, MutableMapping

from pinch_host.channel import ask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class CaseInsensitiveDict(MutableMapping):  # type: ignore[type-arg]
    def __init__(self, init: Any = None, **kwargs: Any) -> None:
        self._entries: dict[Any, tuple[Any, Any]] = {}
        self.update(init or {}, **kwargs)

    def __getitem__(self, key: Any) -> Any:
        return self._entries[to_lowercase(key)][1]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._entries[to_lowercase(key)] = key, value

    def __delitem__(self, key: Any) -> None:
        del self._entries[to_lowercase(key)]

    def __iter__(self) -> Iterator[Any]:
        return (key for key, _ in self._entries.values())

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return repr(dict(self))

    def copy(self) -> CaseInsensitiveDict:
        return CaseInsensitiveDict(self)


def _map_leaves(data: Any, change: Any, keep_tuples: bool) -> Any:
    if isinstance(data, Mapping):
        return {_map_leaves(key, change, True): _map_leaves(item, change, keep_tuples) for key, item in data.items()}
    if isinstance(data, (list, tuple)):
        items = [_map_leaves(item, change, keep_tuples) for item in data]
        return tuple(items) if keep_tuples and isinstance(data, tuple) else items
    return change(data)


def to_lowercase(data: Any, preserve_dict_class: bool = False) -> Any:
    return _map_leaves(data, lambda leaf: leaf.lower() if isinstance(leaf, (str, bytes)) else leaf, True)


def decode(data: Any, encoding: str | None = None, errors: str = "strict", keep: bool = False, preserve_tuples: bool = False, **_: Any) -> Any:
    def text(leaf: Any) -> Any:
        try:
            return leaf.decode(encoding or "utf-8", errors) if isinstance(leaf, (bytes, bytearray)) else leaf
        except UnicodeDecodeError:
            if keep:
                return leaf
            raise

    return _map_leaves(data, text, preserve_tuples)


def encode(data: Any, encoding: str | None = None, errors: str = "strict", keep: bool = False, preserve_tuples: bool = False, **_: Any) -> Any:
    return _map_leaves(data, lambda leaf: leaf.encode(encoding or "utf-8", errors) if isinstance(leaf, str) else leaf, preserve_tuples)


decode_dict = decode_list = decode
encode_dict = encode_list = encode


def traverse_dict(data: Any, key: str, default: Any = None, delimiter: str = ":") -> Any:
    try:
        for step in key.split(delimiter):
            data = data[step]
    except (KeyError, IndexError, TypeError):
        return default
    return data


def traverse_dict_and_list(data: Any, key: Any, default: Any = None, delimiter: str = ":") -> Any:
    steps = list(key) if isinstance(key, (list, tuple)) else str(key).split(delimiter)
    # Plain keys are followed here, so that the caller gets its own object and not a copy.
    while steps and isinstance(data, Mapping) and steps[0] in data:
        data = data[steps.pop(0)]
    return next(iter(ask("traverse", data, steps)), default) if steps else data


def is_true(value: Any = None) -> bool:
    for number in (int, float):
        try:
            return bool(number(value) > 0)
        except (ValueError, TypeError):
            pass
    return value.lower() == "true" if isinstance(value, str) else bool(value)


def exactly_n(iterable: Iterable[Any], amount: int = 1) -> bool:
    return sum(map(bool, iterable)) == amount


def exactly_one(iterable: Iterable[Any]) -> bool:
    return exactly_n(iterable)


def is_list(value: object) -> bool:
    return isinstance(value, list)


def is_iter(thing: object, ignore: Any = (str,)) -> bool:
    return isinstance(thing, Iterable) and not (ignore and isinstance(thing, ignore))


def is_dictlist(data: object) -> bool:
    return isinstance(data, list) and all(isinstance(item, dict) and len(item) == 1 for item in data)


def repack_dictlist(data: Any, strict: bool = False, recurse: bool = False, key_cb: Any = None, val_cb: Any = None) -> dict[Any, Any]:
    if isinstance(data, str):
        data = ask("load yaml", data)
    if not isinstance(data, list) or not all(is_dictlist([item]) or not strict and isinstance(item, (str, int, float)) for item in data):
        return {}
    packed: dict[Any, Any] = {}
    for item in data:
        [(key, value)] = item.items() if isinstance(item, dict) else [(item, None)]
        if recurse and is_dictlist(value):
            value = repack_dictlist(value, recurse=True)
        elif val_cb and isinstance(item, dict):
            value = val_cb(key, value)
        packed[key_cb(key) if key_cb else key] = value
    return packed


def compare_dicts(old: Any = None, new: Any = None) -> dict[Any, Any]:
    old, new = old or {}, new or {}
    changes = {key: {"old": old.get(key, ""), "new": value} for key, value in new.items() if key not in old or old[key] != value}
    return {**changes, **{key: {"new": "", "old": value} for key, value in old.items() if key not in new}}


def compare_lists(old: Any = None, new: Any = None) -> dict[str, list[Any]]:
    old, new = old or [], new or []
    sides = {"new": [item for item in new if item not in old], "old": [item for item in old if item not in new]}
    return {side: items for side, items in sides.items() if items}


def sorted_ignorecase(to_sort: Iterable[str]) -> list[str]:
    return sorted(to_sort, key=str.lower)


def stringify(data: Iterable[Any]) -> list[str]:
    return [str(item) for item in data]
