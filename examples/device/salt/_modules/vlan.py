"""The VLANs of a switch."""

from __future__ import annotations

from typing import Any

import salt.utils.platform

__proxy__: dict[str, Any]
__func_alias__ = {"list_": "list", "set_": "set"}


def __virtual__() -> bool | tuple[bool, str]:
    return salt.utils.platform.is_proxy() or (False, "it needs --proxyid")


def list_() -> dict[int, str]:
    """Return the name of each VLAN, by number."""
    return {int(number): name for number, name in __proxy__["switch.get"]("vlans").items()}


def set_(number: int, name: str) -> None:
    """Create or rename a VLAN."""
    __proxy__["switch.put"]("vlans", number, name)
