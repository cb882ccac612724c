"""`import yaml` on a host with no PyYAML. Salt brings that library, so modules take it for granted."""

from __future__ import annotations

import re

from salt.utils import yaml as salts
from salt.utils.yaml import YAMLError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["YAMLError", "dump", "load", "safe_dump", "safe_load"]

_ADVICE = "install PyYAML (python3-yaml), for which pinch only stands in"
# Salt's rules, which pinch reads by, differ from PyYAML's for an unquoted octal number or date.
_AMBIGUOUS = re.compile(r"(?:^|[:-][ \t]|[\[{,])[ \t]*([-+]?0[0-7]+|\d{4}-\d\d?-\d\d?(?:[Tt ][\d:.Z+-]+)?)[ \t]*(?:$|[#,\]}:])", re.MULTILINE)

SafeLoader = FullLoader = Loader = SafeDumper = Dumper = None


def safe_load(stream: Any, Loader: None = None) -> Any:
    text = stream.read() if hasattr(stream, "read") else stream
    if found := _AMBIGUOUS.search(text if isinstance(text, str) else text.decode(errors="replace")):
        raise NotImplementedError(f"to read {found[1]} without quotes, {_ADVICE}")
    return salts.safe_load(text)


def safe_dump(data: object, stream: Any = None, **kwargs: Any) -> Any:
    return salts.safe_dump(data, stream, **{"default_flow_style": False, "allow_unicode": False, **kwargs})


load, dump = safe_load, safe_dump


def __getattr__(name: str) -> object:
    raise AttributeError(f"for yaml.{name}, {_ADVICE}")
