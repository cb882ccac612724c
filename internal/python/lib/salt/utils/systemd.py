"""Whether systemd runs, and which. Salt's cache, the context, is not needed."""

from __future__ import annotations

import os

from pinch_host.functions import built_in
from salt.utils.path import which


def booted(context: object = None) -> bool:
    return os.path.exists("/run/systemd/system")


def offline(context: object = None) -> bool:
    return not booted() and bool(which("systemctl"))


def version(context: object = None) -> int | None:
    number = str(built_in("modules", "grains.get", "")("systemd:version"))
    return int(number) if number.isdigit() else None


def has_scope(context: object = None) -> bool:
    return booted()
