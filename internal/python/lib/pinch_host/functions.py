"""__salt__, __states__, __utils__ and __proxy__."""

from __future__ import annotations

from collections.abc import Callable, Iterator, MutableMapping

from pinch_host import channel, views

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def call(question: str, *details: object, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Have pinch run a function, which may change its arguments in place."""
    views.hand_over()
    result, changed, environment = channel.ask(question, *details, args, kwargs)
    views.take_environment(environment)
    if changed:
        for mine, theirs in zip((*args, *kwargs.values()), changed):
            if isinstance(mine, list):
                mine[:] = theirs
            elif isinstance(mine, dict) and not isinstance(mine, views.View):
                mine.clear()
                mine.update(theirs)
    return result


def built_in(kind: str, name: str, doc: str) -> Callable[..., Any]:
    def function(*args: Any, **kwargs: Any) -> Any:
        return call("call", kind, name, args=args, kwargs=kwargs)

    function.__module__, _, function.__name__ = f"salt.{kind}.{name}".rpartition(".")
    function.__doc__ = doc
    return function


class Functions(MutableMapping):  # type: ignore[type-arg]
    """The functions of one kind of module. One of the tree's is handed out as it is, so its exceptions and objects stay whole."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._assigned: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name in self._assigned:
            return self._assigned[name]
        origin, details = channel.ask("resolve", self._kind, name)
        if origin == "built-in":
            return built_in(self._kind, name, details)
        if origin == "tree":
            from pinch_host import loader

            return loader.function(*details)
        if self._kind == "utils":
            import salt.utils

            module, _, function = str(name).partition(".")
            if found := getattr(getattr(salt.utils, module, None), function, None):
                return found
        raise KeyError(Missing(name, details))

    def __getattr__(self, module: str) -> Any:
        if not module.startswith("_") and channel.ask("names", self._kind, module):
            return Module(self, module)
        raise AttributeError(module)

    def __setitem__(self, name: str, function: object) -> None:
        self._assigned[name] = function

    def __delitem__(self, name: str) -> None:
        del self._assigned[name]

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*channel.ask("names", self._kind, None), *self._assigned]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return self._kind != "proxy" or "proxy" in views.View("opts")

    def __repr__(self) -> str:
        return f"<the functions of _{self._kind}>"

    def value(self) -> Functions:
        """Salt's way to the loader behind a dunder."""
        return self


class Module:
    """The `__salt__.cmd` of `__salt__.cmd.run`."""

    def __init__(self, functions: Functions, name: str) -> None:
        self._functions, self._name = functions, name

    def __getattr__(self, function: str) -> Any:
        try:
            return self._functions[f"{self._name}.{function}"]
        except KeyError as missing:
            raise AttributeError(str(missing)) from None


class Missing(str):
    """The name in a KeyError, which prints as the reason why there is no such function."""

    reason: str

    def __new__(cls, name: str, reason: str) -> Missing:
        self = super().__new__(cls, name)
        self.reason = reason
        return self

    def __repr__(self) -> str:
        return self.reason
