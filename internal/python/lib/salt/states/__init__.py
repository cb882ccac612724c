"""pinch's own state functions. The importer makes a module of each."""

from __future__ import annotations

from salt import _submodule


def __getattr__(name: str) -> object:
    return _submodule(__name__, name)
