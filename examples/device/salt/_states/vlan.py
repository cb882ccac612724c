"""Keeps the VLANs of a switch."""

from __future__ import annotations

from typing import Any

__opts__: dict[str, Any]
__salt__: dict[str, Any]


def present(name: str, number: int) -> dict[str, Any]:
    """Keep a VLAN of this number and name."""
    old = __salt__["vlan.list"]().get(number)
    if old == name:
        return {"name": name, "result": True, "changes": {}, "comment": f"VLAN {number} is present"}
    changes = {"old": old, "new": name}
    if __opts__["test"]:
        return {"name": name, "result": None, "changes": changes, "comment": f"VLAN {number} would be set"}
    __salt__["vlan.set"](number, name)
    return {"name": name, "result": True, "changes": changes, "comment": f"Set VLAN {number}"}
