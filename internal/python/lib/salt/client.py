"""The client that calls functions on this host. There is no master to be a client of."""

from __future__ import annotations

from pinch_host.importer import dunders
from salt.exceptions import SaltClientError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Caller:
    def __init__(self, c_path: str | None = None, mopts: object = None) -> None:
        self.opts = dunders["__opts__"]

    def cmd(self, fun: str, *args: Any, **kwargs: Any) -> Any:
        return dunders["__salt__"][fun](*args, **kwargs)

    function = cmd


class LocalClient:
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise SaltClientError("LocalClient needs a master, and pinch has none")
