"""The parts of Salt's Python library that trees commonly import, written for pinch."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _submodule(package: str, name: str) -> Any:
    """In Salt nearly everything has been imported already, and modules rely on that."""
    full = f"{package}.{name}"
    try:
        if not name.startswith("__"):
            __import__(full)
            return sys.modules[full]
    except ModuleNotFoundError as error:
        if error.name != full:
            raise
    raise AttributeError(f"pinch's salt package has no {full}")


def __getattr__(name: str) -> Any:
    return _submodule(__name__, name)
