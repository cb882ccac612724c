"""Merging dicts."""

from __future__ import annotations

import copy
from collections.abc import Mapping

from pinch_host.importer import dunders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def update(dest: Any, upd: Any, recursive_update: bool = True, merge_lists: bool = False, strict: bool = False) -> Any:
    if not isinstance(dest, Mapping) or not isinstance(upd, Mapping):
        raise TypeError("Cannot update using non-dict types in dictupdate.update()")
    target: Any = dest
    for key, new in upd.items():
        old = dest.get(key) if recursive_update else None
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            new = update(old, new, merge_lists=merge_lists)
        elif merge_lists and isinstance(old, list) and isinstance(new, list):
            new = copy.deepcopy(old) + [item for item in new if item not in old]
        target[key] = new
    return dest


def merge_recurse(obj_a: Any, obj_b: Any, merge_lists: bool = False) -> Any:
    return update(copy.deepcopy(obj_a), obj_b, merge_lists=merge_lists)


def merge(obj_a: Any, obj_b: Any, strategy: str = "smart", renderer: str = "yaml", merge_lists: bool = False) -> Any:
    return dunders["__salt__"]["slsutil.merge"](copy.deepcopy(obj_a), obj_b, strategy, renderer, merge_lists)


def _parent(in_dict: Any, keys: str, delimiter: str) -> tuple[Any, str]:
    *path, last = keys.split(delimiter)
    for key in path:
        if not isinstance(in_dict.get(key), dict):
            in_dict[key] = {}
        in_dict = in_dict[key]
    return in_dict, last


def ensure_dict_key(in_dict: Any, keys: str, delimiter: str = ":", ordered_dict: bool = False) -> Any:
    _parent(in_dict, keys + delimiter, delimiter)
    return in_dict


def set_dict_key_value(in_dict: Any, keys: str, value: Any, delimiter: str = ":", ordered_dict: bool = False) -> Any:
    parent, key = _parent(in_dict, keys, delimiter)
    parent[key] = value
    return in_dict


def _at_key(method: str, empty: type) -> Any:
    def change(in_dict: Any, keys: str, value: Any, delimiter: str = ":", ordered_dict: bool = False) -> Any:
        parent, key = _parent(in_dict, keys, delimiter)
        if parent.get(key) is None:
            parent[key] = empty()
        getattr(parent[key], method)(value)
        return in_dict

    return change


update_dict_key_value = _at_key("update", dict)
append_dict_key_value = _at_key("append", list)
extend_dict_key_value = _at_key("extend", list)
