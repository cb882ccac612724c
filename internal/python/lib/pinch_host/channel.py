"""The exchange with pinch, on a descriptor of its own, where nothing that a module prints can land.

pinch sends a request, and gets a result or a failure. Until then this side may ask questions, and while it waits for an answer
more requests may come, to any depth.
"""

from __future__ import annotations

import _thread
import os

from pinch_host import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

DESCRIPTOR = 3

_reader = open(DESCRIPTOR, "rb", closefd=False)
_writing = _thread.allocate_lock()
# A module's threads take turns to ask.
_turn = _thread.RLock()
# The process that may use the channel, or 0 once pinch has closed it.
_owner = os.getpid()
_handle: Callable[..., bytes]
# The threads that are sending or receiving. A signal must not cut a message in two.
exchanging: set[int] = set()


def is_open() -> bool:
    return os.getpid() == _owner


def _send(data: bytes) -> None:
    pending = memoryview(len(data).to_bytes(4, "little") + data)
    with _writing:
        while pending:
            pending = pending[os.write(DESCRIPTOR, pending) :]


def _receive() -> Any:
    data = _reader.read(int.from_bytes(_reader.read(4), "little"))
    if not data:
        raise EOFError("pinch has ended")
    return values.decode(data)


def _work(request: tuple[Any, ...]) -> bytes:
    exchanging.discard(_thread.get_ident())
    try:
        return _handle(*request[1:])
    finally:
        exchanging.add(_thread.get_ident())


def serve(handle: Callable[..., bytes]) -> None:
    """Answer requests until pinch closes the channel."""
    global _handle, _owner
    _handle = handle
    exchanging.add(_thread.get_ident())
    _turn.acquire()
    while True:
        try:
            request = _receive()
        except (EOFError, ConnectionError):
            _owner = 0
            _turn.release()
            return
        _turn.release()
        reply = _work(request)
        _turn.acquire()
        _send(reply)


def ask(question: str, *arguments: object) -> Any:
    if not is_open():
        raise RuntimeError("pinch cannot be called from a forked process, or after the run")
    data = values.encode(("ask", question, arguments))
    with _turn:
        exchanging.add(_thread.get_ident())
        try:
            _send(data)
            while (message := _receive())[0] == "request":
                _send(_work(message))
        finally:
            exchanging.discard(_thread.get_ident())
    if message[0] == "error":
        from salt import exceptions

        raise getattr(exceptions, message[1])(message[2])
    return message[1]


def tell(*message: object) -> None:
    """Send what needs no answer, from any thread."""
    if is_open():
        try:
            _send(values.encode(message))
        except ConnectionError:
            pass  # A thread logs just as pinch stops listening.
