"""Text and bytes."""

from __future__ import annotations

import difflib
import fnmatch
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def to_bytes(s: object, encoding: str | None = None, errors: str = "strict") -> bytes:
    if isinstance(s, (bytes, bytearray)):
        return bytes(s)
    return to_str(s).encode(encoding or "utf-8", errors)


def to_str(s: object, encoding: str | None = None, errors: str = "strict", normalize: bool = False) -> str:
    if isinstance(s, (bytes, bytearray)):
        s = s.decode(encoding or "utf-8", errors)
    if not isinstance(s, str):
        raise TypeError(f"expected str, bytes, or bytearray not {type(s)}")
    if normalize:
        import unicodedata

        return unicodedata.normalize("NFC", s)
    return s


to_unicode = to_str


def to_num(text: Any) -> Any:
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            pass
    return text


def to_none(text: Any) -> Any:
    return text if str(text).strip() else None


def is_quoted(value: object) -> str:
    return value[0] if isinstance(value, str) and value and value[0] == value[-1] and value[0] in "'\"" else ""


def dequote(value: Any) -> Any:
    return value[1:-1] if is_quoted(value) else value


def is_hex(value: Any) -> bool:
    try:
        int(value, 16)
    except (TypeError, ValueError):
        return False
    return True


def contains_whitespace(text: str) -> bool:
    return any(letter.isspace() for letter in text)


def expr_match(line: str, expr: str) -> bool:
    """Match a glob, or else a whole regular expression."""
    try:
        return fnmatch.fnmatch(line, expr) or bool(re.fullmatch(expr, line))
    except re.error:
        return False


def get_diff(a: Any, b: Any, *args: Any, **kwargs: Any) -> str:
    return "".join(difflib.unified_diff([to_str(line) for line in a], [to_str(line) for line in b], *args, **kwargs))


def camel_to_snake_case(camel_input: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", camel_input).lower()


def snake_to_camel_case(snake_input: str, uppercamel: bool = False) -> str:
    first, *rest = snake_input.split("_")
    return (first.capitalize() if uppercamel else first) + "".join(word.capitalize() for word in rest)
