"""The argument of `python3 -c`. It takes the other sources from pinch, so that none is ever on disk."""

from __future__ import annotations

import sys

sys.path[:] = filter(None, sys.path)  # Root must not import from the folder that it happens to be in.

import marshal  # noqa: E402
from importlib.machinery import ModuleSpec  # noqa: E402
from types import ModuleType  # noqa: E402


class Embedded:
    """Imports the packages that pinch carries. They win over an installed Salt."""

    def __init__(self, sources: dict[str, bytes]) -> None:
        self.sources = sources

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        for file in (stem + "/__init__.py", stem + ".py"):
            if file in self.sources:
                return ModuleSpec(name, self, origin=file, is_package=file.endswith("/__init__.py"))  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        file = getattr(module.__spec__, "origin", "")
        module.__file__ = "<pinch>/" + file
        exec(compile(self.sources[file], module.__file__, "exec", dont_inherit=True), vars(module))


def main() -> None:
    with open(3, "rb", closefd=False) as channel:
        # pinch sends nothing more until it hears that the server is ready, so this buffer holds nothing back.
        sources = marshal.loads(channel.read(int.from_bytes(channel.read(4), "little")))
    sys.meta_path.insert(0, Embedded(sources))
    from pinch_host import server

    server.run()


main()
