"""Loads one module of a tree by Salt's rules, and describes its functions."""

from __future__ import annotations

import sys
from types import FunctionType, ModuleType

from pinch_host import channel, importer, values
from pinch_host.views import View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# By the number that pinch gave each.
modules: dict[int, ModuleType] = {}
_loading: set[int] = set()
_epoch = 0
_saltenv = "base"

VARARGS, VARKEYWORDS = 0x04, 0x08


class Declined(Exception):
    """A module is not for this host."""


def load(number: int) -> tuple[Any, ...]:
    """Return the names of a module and its functions, or why it has none."""
    if number in _loading:
        return "loading", None
    _loading.add(number)
    try:
        module = modules.get(number) or _execute(number)
    except Declined as reason:
        return "declined", str(reason)
    finally:
        _loading.discard(number)
    names = [vars(module)["__virtualname__"], *getattr(module, "__virtual_aliases__", ())]
    return "loaded", (names, list(_describe(module)))


def function(number: int, attribute: str) -> Any:
    """Return a function. Its module is missing only after a crash, in a new interpreter."""
    return getattr(modules.get(number) or _execute(number), attribute)


def set_saltenv(saltenv: str) -> str:
    """__env__ is plain text, so each module needs the present one. Returns the one before."""
    global _saltenv
    before, _saltenv = _saltenv, saltenv
    if saltenv != before:
        for module in modules.values():
            vars(module)["__env__"] = saltenv
    return before


def _execute(number: int) -> ModuleType:
    global _epoch
    kind, name, file, source, is_package, epoch = channel.ask("module", number)
    if epoch != _epoch:
        _epoch = epoch
        importer.refresh()
    module = sys.modules[f"{importer.PREFIX}.{kind}.{name}"] = ModuleType(f"{importer.PREFIX}.{kind}.{name}")
    space = vars(module)
    space.update(__env__=_saltenv, __package__=module.__name__ if is_package else f"{importer.PREFIX}.{kind}")
    if is_package:
        module.__path__ = []
    importer.loading.append(kind)
    try:
        importer.execute(module, file, source)
    finally:
        importer.loading.pop()
    own_options, own_salt = space["__opts__"], space["__salt__"]
    space.update(importer.dunders)
    if not isinstance(own_options, View):
        space["__opts__"] = View("opts", own_options)
    if kind == "grains":
        space["__salt__"] = own_salt
    _check_proxy(module, kind)
    if "__init__" in space:
        space["__init__"](space["__opts__"])
    space["__virtualname__"] = _virtual_name(module, name)
    modules[number] = module
    return module


def _check_proxy(module: ModuleType, kind: str) -> None:
    options: Any = values.views["opts"]
    if kind in ("grains", "proxy") and (proxy := options.get("proxy")) and options.get("__cli") == "salt-proxy":
        enabled = getattr(module, "__proxyenabled__", ())
        if proxy["proxytype"] not in enabled and "*" not in enabled:
            raise Declined(f"its __proxyenabled__ does not name '{proxy['proxytype']}'")


def _virtual_name(module: ModuleType, name: str) -> str:
    if not hasattr(module, "__virtual__"):
        return name
    verdict, reason = module.__virtual__(), None
    if isinstance(verdict, tuple):
        verdict, reason = (*verdict, None)[:2]
    if not verdict:
        raise Declined(f"__virtual__ returned {verdict}" + (f": {reason}" if reason else ""))
    return str(getattr(module, "__virtualname__", name) if verdict is True else verdict)


def _describe(module: ModuleType) -> Any:
    aliases = getattr(module, "__func_alias__", {})
    for attribute in getattr(module, "__load__", None) or dir(module):
        found = getattr(module, attribute)
        is_own = isinstance(found, FunctionType) and str(found.__module__).startswith(importer.PREFIX)
        if not attribute.startswith("_") and (is_own or type(found).__name__ == "partial"):
            yield (aliases.get(attribute, attribute), attribute, found.__doc__ or "", *_signature(found))


def _signature(found: Any) -> tuple[int, list[tuple[Any, ...]]]:
    """Return a function's line, and each parameter as (name,) or (name, default), spelled and ordered as in its def."""
    while hasattr(found, "__wrapped__"):
        found = found.__wrapped__
    if not isinstance(found, FunctionType):
        return 0, [("*args",), ("**kwargs",)]
    code, defaults, keyword_defaults = found.__code__, found.__defaults__ or (), found.__kwdefaults__ or {}
    names = iter(code.co_varnames)
    parameters: list[tuple[Any, ...]] = [(next(names),) for _ in range(code.co_argcount - len(defaults))]
    parameters += [(next(names), _shown(default)) for default in defaults]
    keyword_only = [next(names) for _ in range(code.co_kwonlyargcount)]
    parameters.append(("*" + (next(names) if code.co_flags & VARARGS else ""),))
    parameters += [(name, _shown(keyword_defaults[name])) if name in keyword_defaults else (name,) for name in keyword_only]
    if code.co_flags & VARKEYWORDS:
        parameters.append(("**" + next(names),))
    return code.co_firstlineno, parameters


def _shown(default: object) -> object:
    """Describing a default must not use it up, nor fail."""
    return default if default is None or isinstance(default, (str, bytes, int, float, list, tuple, dict, set)) else repr(default)
