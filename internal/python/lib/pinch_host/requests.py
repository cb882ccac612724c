"""What pinch can ask of this side."""

from __future__ import annotations

import io
from types import ModuleType

from pinch_host import importer, loader, values
from pinch_host.functions import Functions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def call(number: int, attribute: str, packed: bytes, variables: dict[str, Any]) -> tuple[Any, ...]:
    """Return a function's result, its arguments if it changed them, and the retcode that it set."""
    function = loader.function(number, attribute)
    args, kwargs = values.decode(packed)
    vars(loader.modules[number]).update(variables)
    context = importer.dunders["__context__"]
    outer = context.pop("retcode", 0)
    try:
        result = function(*args, **kwargs)
        retcode = context.get("retcode", 0)
    finally:
        context["retcode"] = outer
    changed = [*args, *kwargs.values()] if (args, kwargs) != values.decode(packed) else None
    return result, changed, retcode


def grains(number: int, attribute: str, parameters: list[str], so_far: dict[str, Any]) -> Any:
    offered = {"proxy": importer.dunders["__proxy__"] or None, "grains": so_far, "context": importer.dunders["__context__"]}
    return loader.function(number, attribute)(**{name: offered[name] for name in parameters if name in offered})


def render(number: int, attribute: str, data: Any, saltenv: str, sls: str, keywords: dict[str, Any]) -> Any:
    result = loader.function(number, attribute)(io.StringIO(data) if isinstance(data, str) else data, saltenv, sls, **keywords)
    return result.getvalue() if isinstance(result, io.StringIO) else result.read() if hasattr(result, "read") else result


class SaltVariable(Functions):
    """A script's `salt` is both the functions and, once it has imported that, the package."""

    def __getattr__(self, name: str) -> Any:
        try:
            return super().__getattr__(name)
        except AttributeError:
            return getattr(__import__("salt"), name)


def script(file: str, source: bytes, variables: dict[str, Any]) -> Any:
    """Return what run() gives in a `#!py` file or a `template: py`."""
    module = ModuleType(file.rpartition("/")[2].partition(".")[0])
    given = {
        "salt": SaltVariable("modules"), **{name: values.views[name] for name in ("grains", "pillar", "opts")},
        "__env__": variables["saltenv"], "__sls__": variables.get("sls", ""), **variables,
    }
    vars(module).update(given)
    importer.execute(module, file, source)
    # As in Salt, a variable wins over the script's own global of that name.
    vars(module).update(given)
    if not callable(getattr(module, "run", None)):
        raise NameError("the file defines no function run()")
    return module.run()


def attribute(target: object, name: str) -> list[Any]:
    return [getattr(target, name)] if hasattr(target, name) else []


def equal(one: object, other: object) -> bool:
    return bool(one == other)


def invoke(target: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
    return target(*args, **kwargs)


REQUESTS: dict[str, Any] = {function.__name__: function for function in (loader.load, call, grains, render, script, attribute, equal, invoke)}
