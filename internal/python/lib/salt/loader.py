"""Other ways to the functions that the dunders hold."""

from __future__ import annotations

from pinch_host.channel import ask
from pinch_host.importer import dunders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def minion_mods(opts: object, *args: Any, **kwargs: Any) -> Any:
    return dunders["__salt__"]


def utils(opts: object, *args: Any, **kwargs: Any) -> Any:
    return dunders["__utils__"]


def grains(opts: object, *args: Any, **kwargs: Any) -> Any:
    return dunders["__grains__"]


def matchers(opts: dict[str, Any], *args: Any, **kwargs: Any) -> dict[str, Any]:
    def matcher(kind: str) -> Any:
        def match(tgt: object, delimiter: str = ":", minion_id: str | None = None, **_: Any) -> Any:
            target = ",".join(tgt) if isinstance(tgt, (list, tuple)) else tgt
            return ask("match", kind, target, delimiter, minion_id or opts.get("id"), opts.get("grains"), opts.get("pillar"))

        return match

    kinds = ("compound", "glob", "grain", "grain_pcre", "ipcidr", "list", "pcre", "pillar", "pillar_exact", "pillar_pcre")
    return {f"{kind}_match.match": matcher(kind) for kind in kinds}


def render(opts: object, functions: object, *args: Any, **kwargs: Any) -> dict[str, Any]:
    """Return what salt.template.compile_template takes as its renderers."""
    return {}
