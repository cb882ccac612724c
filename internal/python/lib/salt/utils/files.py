"""Opening, locking and removing files."""

from __future__ import annotations

import contextlib
import fcntl
import os
from collections.abc import Iterator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO, Any

TEMPFILE_PREFIX = "__salt.tmp."


def fopen(*args: Any, **kwargs: Any) -> Any:
    """Like open(), but UTF-8 whatever the locale, and with line ends left as they are."""
    if "b" not in (args[1] if len(args) > 1 else kwargs.get("mode", "r")):
        kwargs.setdefault("encoding", "utf-8")
        kwargs["newline"] = kwargs.get("newline") or ""
    return open(*args, **kwargs)


@contextlib.contextmanager
def flopen(*args: Any, **kwargs: Any) -> Iterator[IO[Any]]:
    with fopen(*args, **kwargs) as file:
        fcntl.flock(file, fcntl.LOCK_EX if file.writable() else fcntl.LOCK_SH)
        yield file


@contextlib.contextmanager
def fpopen(*args: Any, uid: int = -1, gid: int = -1, mode: int | None = None, **kwargs: Any) -> Iterator[IO[Any]]:
    with fopen(*args, **kwargs) as file:
        if (uid, gid) != (-1, -1):
            os.fchown(file.fileno(), uid, gid)
        if mode is not None:
            os.fchmod(file.fileno(), mode)
        yield file


@contextlib.contextmanager
def set_umask(mask: int | None) -> Iterator[None]:
    before = None if mask is None else os.umask(mask)
    try:
        yield
    finally:
        if before is not None:
            os.umask(before)


def mkstemp(*args: Any, close_fd: bool = True, **kwargs: Any) -> Any:
    import tempfile

    descriptor, path = tempfile.mkstemp(*args, **{"prefix": TEMPFILE_PREFIX, **kwargs})
    if not close_fd:
        return descriptor, path
    os.close(descriptor)
    return path


def remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.remove(path)


def safe_rm(tgt: str) -> None:
    with contextlib.suppress(OSError):
        os.remove(tgt)


def rm_rf(path: str) -> None:
    import shutil

    if os.path.islink(path) or not os.path.isdir(path):
        os.remove(path)
    else:
        shutil.rmtree(path)


def is_empty(filename: str) -> bool:
    return os.path.exists(filename) and os.path.getsize(filename) == 0


def normalize_mode(mode: object) -> str | None:
    return None if mode is None else str(mode).strip("\"'").replace("0o", "0").lstrip("0").zfill(4)


def st_mode_to_octal(mode: int) -> str:
    return oct(mode)[-4:]
