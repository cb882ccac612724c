"""HTTP, through pinch's http.query."""

from __future__ import annotations

from pinch_host.functions import built_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def query(url: str, method: str = "GET", params: Any = None, data: Any = None, **kwargs: Any) -> Any:
    return built_in("modules", "http.query", "")(url, method=method, params=params, data=data, **kwargs)
