"""YAML by Salt's rules. pinch reads and writes it, so PyYAML is not needed."""

from __future__ import annotations

from pinch_host.channel import ask
from salt.exceptions import CommandExecutionError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class YAMLError(Exception):
    pass


def safe_load(stream: Any, Loader: object = None) -> Any:
    try:
        return ask("load yaml", stream.read() if hasattr(stream, "read") else stream)
    except CommandExecutionError as error:
        raise YAMLError(str(error)) from None


def safe_dump(data: object, stream: Any = None, **kwargs: Any) -> Any:
    try:
        text = ask("dump yaml", data, kwargs)
    except CommandExecutionError as error:
        raise YAMLError(str(error)) from None
    if stream is None:
        return text
    stream.write(text)
    return None


load, dump = safe_load, safe_dump
