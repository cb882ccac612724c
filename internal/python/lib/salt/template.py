"""Renders through pinch's pipelines."""

from __future__ import annotations

from pinch_host.importer import dunders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def compile_template(
    template: str, renderers: object, default: str, blacklist: object = None, whitelist: object = None,
    saltenv: str = "base", sls: str = "", input_data: str = "", context: dict[str, Any] | None = None, **kwargs: Any,
) -> Any:
    source = {"string": input_data} if template == ":string:" else {"path": template}
    return dunders["__salt__"]["slsutil.renderer"](default_renderer=default, saltenv=saltenv, **source, **{**kwargs, **(context or {})})


def compile_template_str(template: str, renderers: object, default: str, blacklist: object = None, whitelist: object = None) -> Any:
    return compile_template(":string:", renderers, default, input_data=template)
