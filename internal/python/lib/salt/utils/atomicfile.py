"""Writes that are all or nothing."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator

from salt.utils.files import fopen, remove

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO, Any


@contextlib.contextmanager
def atomic_open(filename: str, mode: str = "w") -> Iterator[IO[Any]]:
    if not mode.startswith("w"):
        raise TypeError("Read or append modes don't work with atomic_open")
    descriptor, temporary = tempfile.mkstemp(prefix=".", dir=os.path.dirname(filename) or ".")
    try:
        with fopen(descriptor, mode) as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        if os.path.isfile(filename):
            old = os.stat(filename)
            os.chown(temporary, old.st_uid, old.st_gid)
            shutil.copymode(filename, temporary)
        os.replace(temporary, filename)
    finally:
        remove(temporary)
