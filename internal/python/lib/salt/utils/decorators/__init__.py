"""Decorators for the functions of modules."""

from __future__ import annotations

import functools
import sys

from salt import _submodule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def __getattr__(name: str) -> object:
    return _submodule(__name__, name)


def memoize(func: Any) -> Any:
    results: dict[str, Any] = {}

    @functools.wraps(func)
    def remembered(*args: Any, **kwargs: Any) -> Any:
        key = repr((args, sorted(kwargs.items())))
        if key not in results:
            results[key] = func(*args, **kwargs)
        return results[key]

    return remembered


def depends(*dependencies: Any, fallback_function: Any = None, **kwargs: Any) -> Any:
    """Offer a function only if each dependency holds: True, a module that has been imported, or with retcode a command."""
    imported = sys._getframe(1).f_globals

    def holds(dependency: Any) -> bool:
        if isinstance(dependency, bool):
            return dependency
        if "retcode" not in kwargs and "nonzero_retcode" not in kwargs:
            return dependency in imported or dependency.rpartition(".")[2] in imported
        import shlex
        import subprocess

        try:
            code = subprocess.run(shlex.split(dependency), capture_output=True, check=False).returncode
        except OSError:
            return False
        return bool(code == kwargs["retcode"] if "retcode" in kwargs else bool(code) == kwargs["nonzero_retcode"])

    return lambda function: function if all(map(holds, dependencies)) else fallback_function
