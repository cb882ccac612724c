"""The differences between two dicts."""

from __future__ import annotations

from collections.abc import Mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NONE_VALUE = "<_null_>"


class DictDiffer:
    def __init__(self, current_dict: Any, past_dict: Any) -> None:
        self.current_dict, self.past_dict = current_dict, past_dict

    def added(self) -> set[Any]:
        return set(self.current_dict) - set(self.past_dict)

    def removed(self) -> set[Any]:
        return set(self.past_dict) - set(self.current_dict)

    def changed(self) -> set[Any]:
        return set(self.current_dict) - self.added() - self.unchanged()

    def unchanged(self) -> set[Any]:
        return {key for key, value in self.current_dict.items() if key in self.past_dict and self.past_dict[key] == value}


diff = DictDiffer


def deep_diff(old: Any, new: Any, ignore: Any = None) -> dict[str, Any]:
    def only_in(one: Any, other: Any, skipped: Any) -> dict[Any, Any]:
        kept = {}
        for key, value in one.items():
            if key not in skipped and (key not in other or other[key] != value):
                nested = isinstance(value, Mapping) and isinstance(other.get(key), Mapping)
                kept[key] = only_in(value, other[key], ()) if nested else value
        return kept

    sides = {"old": only_in(old or {}, new or {}, ignore or ()), "new": only_in(new or {}, old or {}, ignore or ())}
    return {side: entries for side, entries in sides.items() if entries}


class RecursiveDictDiffer:
    def __init__(self, past_dict: Any, current_dict: Any, ignore_missing_keys: bool = True) -> None:
        self.diffs = self._compare(past_dict, current_dict, ignore_missing_keys)
        self.old_values, self.new_values = self._side(self.diffs, "old"), self._side(self.diffs, "new")

    def _compare(self, past: Any, current: Any, ignore_missing: bool) -> dict[Any, Any]:
        found = {}
        for key in current if ignore_missing else {**current, **past}:
            old, new = past.get(key, NONE_VALUE), current.get(key, NONE_VALUE)
            if isinstance(old, dict) and isinstance(new, dict):
                if within := self._compare(old, new, ignore_missing):
                    found[key] = within
            elif old != new:
                found[key] = {"new": new, "old": old}
        return found

    def _side(self, diffs: dict[Any, Any], side: str) -> dict[Any, Any]:
        return {key: change[side] if set(change) == {"old", "new"} else self._side(change, side) for key, change in diffs.items()}


recursive_diff = RecursiveDictDiffer
