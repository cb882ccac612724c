"""The main loop, and the report of whatever goes wrong in a request."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _thread
import faulthandler
import os
import sys

from pinch_host import channel, importer, loader, logs, values, views
from pinch_host.requests import REQUESTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# pinch reads here where the interpreter was when it died.
LAST_WORDS = 4


class Interrupted(BaseException):
    """The run got a signal. The interpreter lives on, so that a proxy can shut down."""


def interrupt(number: int, frame: object) -> None:
    if _thread.get_ident() not in channel.exchanging:
        raise Interrupted


def handle(name: str, arguments: tuple[Any, ...], saltenv: str, umask: int, environment: dict[bytes, bytes | None]) -> bytes:
    views.frames.append(views.Frame())
    outer_saltenv, outer_umask = loader.set_saltenv(saltenv), os.umask(umask)
    try:
        views.take_environment(environment)
        try:
            reply = values.encode(("result", REQUESTS[name](*arguments)))
        finally:
            views.hand_over()
        return reply
    except BaseException as error:
        return values.encode(("failure", *describe(error)))
    finally:
        views.frames.pop()
        loader.set_saltenv(outer_saltenv)
        os.umask(outer_umask)


def describe(error: BaseException) -> tuple[str, str, list[tuple[str, int, int, str]]]:
    """Return an error's class, its text, and the user's lines that led to it, innermost first."""
    places = []
    trace = error.__traceback__
    while trace:
        places.append((trace.tb_frame.f_code.co_filename, trace.tb_lineno, 0))
        trace = trace.tb_next
    try:
        text = str(error)
    except Exception:
        text = ""
    if isinstance(error, SyntaxError) and error.filename in importer.sources:
        places.append((error.filename, error.lineno or 1, error.offset or 0))
        text = error.msg
    elif isinstance(error, ImportError) and (error.name or "").partition(".")[0] == "salt":
        text = text.partition(" (")[0] + "; pinch's salt package has only the commonly used parts of Salt's"
    shown = [(*place, importer.sources[place[0]].decode(errors="replace")) for place in reversed(places) if place[0] in importer.sources]
    return type(error).__name__, text, shown[:8]


def run() -> None:
    real_exit = os._exit

    def traced_exit(status: int) -> NoReturn:
        if channel.is_open():
            faulthandler.dump_traceback(LAST_WORDS, all_threads=False)
        real_exit(status)

    for descriptor in (channel.DESCRIPTOR, LAST_WORDS):
        os.set_inheritable(descriptor, False)
    faulthandler.enable(LAST_WORDS, all_threads=False)
    os._exit = traced_exit
    _signal.signal(_signal.SIGTERM, interrupt)
    os.register_at_fork(after_in_child=lambda: _signal.signal(_signal.SIGTERM, _signal.SIG_DFL))
    logs.Hook(int(sys.argv.pop())).install()
    sys.meta_path.append(importer.Finder())
    channel.tell("ready")
    channel.serve(handle)
