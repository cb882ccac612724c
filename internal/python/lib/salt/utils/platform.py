"""pinch runs on Linux only."""

from __future__ import annotations

import os

from pinch_host.importer import dunders


def is_linux() -> bool:
    return True


def is_proxy() -> bool:
    return bool(dunders["__proxy__"])


def is_aarch64() -> bool:
    return os.uname().machine == "aarch64"


def is_fedora() -> bool:
    return bool(dunders["__grains__"].get("os") == "Fedora")


def is_photonos() -> bool:
    return bool(dunders["__grains__"].get("os") == "VMware Photon OS")


def _never() -> bool:
    return False


is_windows = is_darwin = is_sunos = is_smartos = is_smartos_globalzone = is_smartos_zone = _never
is_freebsd = is_netbsd = is_openbsd = is_aix = is_junos = spawning_platform = _never
