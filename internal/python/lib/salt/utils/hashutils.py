"""Digests and base64."""

from __future__ import annotations

import base64
import hashlib

from salt.utils.stringutils import to_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def get_hash(path: str, form: str = "sha256", chunk_size: int = 65536) -> str:
    digest = hashlib.new(form)
    with open(path, "rb") as file:
        while chunk := file.read(chunk_size):
            digest.update(chunk)
    return digest.hexdigest()


def _digest(form: str) -> Any:
    return lambda instr: hashlib.new(form, to_bytes(instr)).hexdigest()


md5_digest, sha1_digest, sha256_digest, sha512_digest = map(_digest, ("md5", "sha1", "sha256", "sha512"))


def base64_b64encode(instr: str | bytes) -> str:
    return base64.b64encode(to_bytes(instr)).decode()


def base64_b64decode(instr: str | bytes) -> str | bytes:
    decoded = base64.b64decode(to_bytes(instr))
    try:
        return decoded.decode()
    except UnicodeDecodeError:
        return decoded
