"""Talks to the switch."""

from __future__ import annotations

import json
from http.client import HTTPConnection
from typing import Any
from urllib.parse import quote, urlsplit

from salt.exceptions import CommandExecutionError

__proxyenabled__ = ["switch"]
__context__: dict[str, Any]


def init(opts: dict[str, Any]) -> None:
    connection = HTTPConnection(urlsplit(opts["proxy"]["url"]).netloc, timeout=10)
    connection.connect()
    __context__["switch"] = connection


def initialized() -> bool:
    return "switch" in __context__


def shutdown(opts: dict[str, Any]) -> None:
    if initialized():
        __context__.pop("switch").close()


def _request(method: str, path: str, body: str | None = None) -> Any:
    __context__["switch"].request(method, path, body)
    response = __context__["switch"].getresponse()
    if response.status != 200:
        raise CommandExecutionError(f"the switch answered {path} with {response.status}")
    return json.load(response)


def get(kind: str) -> Any:
    return _request("GET", f"/{kind}")


def put(kind: str, name: object, setting: object) -> None:
    _request("PUT", f"/{kind}/{quote(str(name), safe='')}", json.dumps(setting))


def ping() -> bool:
    return bool(get("facts"))


def grains() -> Any:
    return get("facts")


def package_list() -> Any:
    return get("packages")


def package_install(name: str, version: str = "1.0") -> None:
    put("packages", name, version)


def package_remove(name: str) -> None:
    put("packages", name, None)


def service_status(name: str) -> Any:
    return get("services").get(name)


def service_start(name: str) -> None:
    put("services", name, True)


def service_stop(name: str) -> None:
    put("services", name, False)


def service_restart(name: str) -> None:
    service_stop(name)
    service_start(name)
