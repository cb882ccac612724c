"""Comparing versions."""

from __future__ import annotations

import functools
import operator
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@functools.total_ordering
class LooseVersion:
    """Compares the numbers and the words of any text, in turn. A number sorts before a word."""

    def __init__(self, vstring: object) -> None:
        self.vstring = str(vstring)
        self.version = [int(part) if part.isdigit() else part for part in re.findall(r"\d+|[a-z]+|[^\da-z.]+", self.vstring)]

    def _key(self) -> Any:
        return tuple((isinstance(part, str), part) for part in self.version)

    def _other(self, other: object) -> Any:
        return type(self)(other)._key()

    def __eq__(self, other: object) -> bool:
        return bool(self._key() == self._other(other))

    def __lt__(self, other: object) -> bool:
        return bool(self._key() < self._other(other))

    def __hash__(self) -> int:
        return hash(self._key())

    def __str__(self) -> str:
        return self.vstring

    def __repr__(self) -> str:
        return f"{type(self).__name__} ('{self}')"


class Version(LooseVersion):
    """Orders as PEP 440 does: 1.0.dev1 < 1.0rc1 < 1.0 == 1.0.0 < 1.0.post1."""

    PATTERN = re.compile(
        r"v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(a|b|c|rc|alpha|beta|pre|preview)[-_.]?(\d*))?"
        r"(?:(?:-(?=\d)|[-_.]?(?:post|rev|r)[-_.]?)(\d*))?(?:[-_.]?dev[-_.]?(\d*))?(?:\+([a-z\d._-]+))?"
    )

    def __init__(self, vstring: object) -> None:
        super().__init__(vstring)
        found = self.PATTERN.fullmatch(self.vstring.strip().lower())
        if not found:
            raise ValueError(f"Invalid version: '{vstring}'")
        self._parts = found.groups()
        self.release = tuple(map(int, found[2].split(".")))
        self.major, self.minor, self.micro = (*self.release, 0, 0)[:3]

    def _key(self) -> Any:
        epoch, release, phase, number, post, dev, local = self._parts
        if phase:
            stage = {"a": 1, "b": 2}.get(phase[0], 3), int(number or 0)
        else:
            stage = (0 if dev is not None and post is None else 4), 0
        numbers = tuple(map(int, re.sub(r"(\.0+)+$", "", release).split(".")))
        return int(epoch or 0), numbers, stage, -1 if post is None else int(post or 0), (dev is None, int(dev or 0)), local or ""


StrictVersion = parse = Version


def version_cmp(pkg1: object, pkg2: object, ignore_epoch: bool = False) -> int:
    a, b = (LooseVersion(str(version).split(":", 1)[-1] if ignore_epoch else version) for version in (pkg1, pkg2))
    return (a > b) - (a < b)


def compare(ver1: object = "", oper: str = "==", ver2: object = "", cmp_func: Any = None, ignore_epoch: bool = False) -> bool:
    tests = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne, ">=": operator.ge, ">": operator.gt}
    order = (cmp_func or version_cmp)(ver1, ver2, ignore_epoch=ignore_epoch)
    return oper in tests and order is not None and bool(tests[oper](order, 0))


def warn_until(version: object, message: str, *args: Any, **kwargs: Any) -> None:
    import logging

    logging.getLogger(__name__).warning("%s", message.replace("{version}", str(version)))
