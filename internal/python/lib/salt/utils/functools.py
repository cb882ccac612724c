"""Functions under other names."""

from __future__ import annotations

from types import FunctionType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def namespaced_function(function: Any, global_dict: dict[str, Any], defaults: Any = None, preserve_context: Any = None) -> Any:
    """Return a copy of a function that belongs to another module, and sees its globals."""
    for name, value in function.__globals__.items():
        global_dict.setdefault(name, value)
    moved = FunctionType(function.__code__, global_dict, function.__name__, function.__defaults__, function.__closure__)
    moved.__kwdefaults__, moved.__doc__ = function.__kwdefaults__, function.__doc__
    vars(moved).update(vars(function))
    return moved


def alias_function(fun: Any, name: str, doc: str | None = None) -> Any:
    alias = namespaced_function(fun, fun.__globals__)
    alias.__name__, alias.__doc__ = name, doc or f"\nThis function is an alias of ``{fun.__name__}``.\n{fun.__doc__ or ''}"
    return alias
