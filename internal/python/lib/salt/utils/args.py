"""Arguments of functions."""

from __future__ import annotations

from collections import namedtuple

from pinch_host.channel import ask
from salt.exceptions import SaltInvocationError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ArgSpec = namedtuple("ArgSpec", "args varargs keywords defaults")


def clean_kwargs(**kwargs: Any) -> dict[str, Any]:
    return {name: value for name, value in kwargs.items() if not name.startswith("__")}


def invalid_kwargs(invalid_kwargs: Any, raise_exc: bool = True) -> str:
    names = [f"{name}={value}" for name, value in invalid_kwargs.items()] if isinstance(invalid_kwargs, dict) else invalid_kwargs
    message = "The following keyword arguments are not valid: " + ", ".join(names)
    if raise_exc:
        raise SaltInvocationError(message)
    return message


def get_function_argspec(func: Any, is_class_method: bool | None = None) -> ArgSpec:
    import inspect

    spec = inspect.getfullargspec(inspect.unwrap(func))
    skipped = 1 if is_class_method or inspect.ismethod(func) else 0
    return ArgSpec(spec.args[skipped:], spec.varargs, spec.varkw, spec.defaults)


def shlex_split(s: Any, **kwargs: Any) -> Any:
    import shlex

    return shlex.split(s, **kwargs) if isinstance(s, str) else s


def split_input(val: Any, mapper: Any = None) -> list[Any]:
    items = val if isinstance(val, list) else [item.strip() for item in str(val).split(",")]
    return list(map(mapper, items)) if mapper else list(items)


def yamlify_arg(arg: Any) -> Any:
    return ask("argument", arg) if isinstance(arg, str) else arg
