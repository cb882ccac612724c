"""Salt's yaml serializer."""

from __future__ import annotations

from pinch_host.importer import dunders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

available = True


def serialize(obj: object, **options: Any) -> Any:
    return dunders["__salt__"]["slsutil.serialize"]("yaml", obj, **options)


def deserialize(stream_or_string: Any, **options: Any) -> Any:
    text = stream_or_string.read() if hasattr(stream_or_string, "read") else stream_or_string
    return dunders["__salt__"]["slsutil.deserialize"]("yaml", text, **options)
