"""The json module, which leaves other scripts' letters unescaped."""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO, Any

load, loads = json.load, json.loads


def dumps(obj: object, **kwargs: Any) -> str:
    return json.dumps(obj, **{"ensure_ascii": False, **kwargs})


def dump(obj: object, fp: IO[str], **kwargs: Any) -> None:
    fp.write(dumps(obj, **kwargs))


def find_json(raw: str) -> Any:
    """Return the first object or array that starts a line of other output."""
    offset = 0
    for line in raw.splitlines(keepends=True):
        if line.lstrip().startswith(("{", "[")):
            try:
                return json.JSONDecoder().raw_decode(raw[offset:].lstrip())[0]
            except ValueError:
                pass
        offset += len(line)
    return json.loads(raw)
