"""The version of Salt whose behaviour pinch has."""

from __future__ import annotations

from pinch_host.channel import ask

__version__: str = ask("version")
__version_info__ = tuple(map(int, __version__.split(".")))
