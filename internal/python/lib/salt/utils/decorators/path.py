"""Decorators that fail a call for want of a program."""

from __future__ import annotations

import functools

import salt.utils.path
from salt.exceptions import CommandNotFoundError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _needing(programs: list[str], message: str) -> Any:
    def decorate(function: Any) -> Any:
        @functools.wraps(function)
        def checked(*args: Any, **kwargs: Any) -> Any:
            if not salt.utils.path.which_bin(programs):
                raise CommandNotFoundError(message)
            return function(*args, **kwargs)

        return checked

    return decorate


def which(exe: str) -> Any:
    return _needing([exe], f"The '{exe}' binary was not found in $PATH.")


def which_bin(exes: list[str]) -> Any:
    return _needing(exes, f"None of provided binaries({exes}) were found in $PATH.")
