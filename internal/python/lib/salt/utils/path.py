"""Paths and programs."""

from __future__ import annotations

import os
from collections.abc import Iterable

islink = os.path.islink
readlink = os.readlink
os_walk = os.walk


def which(exe: str | None = None) -> str | None:
    folders = [*os.environ.get("PATH", "").split(":"), "/sbin", "/bin", "/usr/sbin", "/usr/bin", "/usr/local/sbin", "/usr/local/bin"]
    candidates = [] if not exe else [exe] if "/" in exe else [os.path.join(folder, exe) for folder in folders]
    return next((path for path in candidates if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def which_bin(exes: Iterable[str]) -> str | None:
    return next(filter(None, map(which, exes)), None)


def join(*parts: str, **kwargs: object) -> str:
    """Unlike os.path.join, an absolute part does not drop those before it."""
    return os.path.normpath(os.path.join(parts[0], *(part.lstrip("/") for part in parts[1:]))) if parts else ""


def check_or_die(command: str | None) -> None:
    from salt.exceptions import CommandNotFoundError

    if not which(command):
        raise CommandNotFoundError(f"'{command}' is not in the path")
