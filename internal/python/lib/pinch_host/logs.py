"""Sends `logging` to pinch's log. Importing it is slow, so that waits until a module does."""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec, PathFinder

from pinch_host import channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SALT_LEVELS = {"garbage": 1, "trace": 5, "profile": 15}


class Hook:
    """Stands between the import of logging and its real loader."""

    def __init__(self, threshold: int) -> None:
        self.threshold = threshold
        self.loader: Any = None

    def install(self) -> None:
        if "logging" in sys.modules:
            self.connect()
        else:
            sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "logging" else None
        if spec:
            self.loader, spec.loader = spec.loader, self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        module.__spec__.loader = module.__loader__ = self.loader
        self.loader.exec_module(module)
        self.connect()

    def connect(self) -> None:
        import logging

        class Handler(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                try:
                    channel.tell("log", record.levelno, self.format(record))
                except (TypeError, ValueError):  # The message does not fit its arguments.
                    self.handleError(record)

        def method(level: int) -> Any:
            return lambda logger, *args, **kwargs: logger.log(level, *args, **kwargs)

        for name, level in SALT_LEVELS.items():
            logging.addLevelName(level, name.upper())
            setattr(logging, name.upper(), level)
            setattr(logging.Logger, name, method(level))
        write: Any = logging.Logger._log

        def with_salts_keywords(*args: Any, exc_info_on_loglevel: int | None = None, once: bool = False, **kwargs: Any) -> None:
            if exc_info_on_loglevel is not None and exc_info_on_loglevel >= self.threshold:
                kwargs["exc_info"] = True
            write(*args, **kwargs)

        logging.Logger._log = with_salts_keywords  # type: ignore[method-assign]
        logging.root.addHandler(Handler())
        logging.root.setLevel(self.threshold)
