"""Imports from the tree, through pinch, since its files may be on no disk."""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

from pinch_host import channel, values
from pinch_host.functions import Functions, built_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A tree's module NAME of some KIND is PREFIX.KIND.NAME.
PREFIX = "salt.loaded.ext"

# The text of each of the user's files that has run, by name, for errors.
sources: dict[str, bytes] = {}
# The kinds of the modules that are loading, which may import their neighbours.
loading: list[str] = []
dunders: dict[str, Any] = {
    "__salt__": Functions("modules"),
    "__states__": Functions("states"),
    "__utils__": Functions("utils"),
    "__proxy__": Functions("proxy"),
    "__context__": {},
    **{f"__{name}__": view for name, view in values.views.items()},
}
_imported: list[str] = []


def execute(module: ModuleType, file: str, source: bytes) -> None:
    if source and not file.startswith("<pinch>"):
        sources[file] = source
    module.__file__ = file
    module.__loader__ = Source(file, source)  # type: ignore[assignment]
    vars(module).update({**dunders, **vars(module)})
    exec(compile(source, file, "exec", dont_inherit=True), vars(module))


class Source:
    """The loader of one file. linecache reads it for tracebacks."""

    def __init__(self, file: str, source: bytes) -> None:
        self.file, self.source = file, source

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        _imported.append(module.__name__)
        execute(module, self.file, self.source)

    def get_source(self, name: str) -> str:
        return self.source.decode(errors="replace")


class BuiltIn:
    """The loader of salt.modules.NAME and salt.states.NAME, whose functions are pinch's own whatever the tree overrides."""

    # Salt's files whose modules go by another name.
    NAMES = {"cmdmod": "cmd", "aptpkg": "pkg", "yumpkg": "pkg", "zypperpkg": "pkg", "systemd_service": "service", "useradd": "user",
             "groupadd": "group", "linux_shadow": "shadow", "linux_sysctl": "sysctl", "mod_random": "random", "ini_manage": "ini"}

    def __init__(self, kind: str, file: str) -> None:
        self.kind, self.name = kind, self.NAMES.get(file, file)
        self.functions: dict[str, str] = channel.ask("built-in", kind, self.name)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for name, doc in self.functions.items():
            setattr(module, name.partition(".")[2], built_in(self.kind, name, doc))
        if self.name == "cmd" and self.kind == "modules":
            # Grains modules, which have no __salt__ in Salt, use these.
            for name in ("run", "run_all", "retcode"):
                setattr(module, f"_{name}_quiet", quiet(getattr(module, name)))


def quiet(run: Any) -> Any:
    return lambda *args, **kwargs: run(*args, **{"output_loglevel": "quiet", "ignore_retcode": True, **kwargs})


class Finder:
    """Comes last, so that no file of a tree hides the standard library."""

    def find_spec(self, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        if not channel.is_open():
            return None
        parts = name.split(".")
        if parts[:2] in (["salt", "modules"], ["salt", "states"]) and len(parts) == 3:
            loader = BuiltIn(parts[1], parts[2])
            return ModuleSpec(name, loader) if loader.functions else None  # type: ignore[arg-type]
        if f"{PREFIX}.".startswith(name + ".") or name.rpartition(".")[0] == PREFIX:
            return ModuleSpec(name, Source("<pinch>", b""), is_package=True)  # type: ignore[arg-type]
        if name.startswith(PREFIX + "."):
            return self.in_tree(name, parts[3], parts[4:])
        if len(parts) > 1:
            kind = getattr(getattr(sys.modules.get(parts[0]), "__spec__", None), "loader_state", None)
            return self.in_tree(name, kind, parts) if isinstance(kind, str) else None
        if name == "yaml":
            return ModuleSpec(name, Source("<pinch>", b"import sys, pinch_host.yaml; sys.modules['yaml'] = pinch_host.yaml"))  # type: ignore[arg-type]
        return next(filter(None, (self.in_tree(name, kind, parts) for kind in (*loading[-1:], "utils"))), None)

    def in_tree(self, name: str, kind: str, parts: list[str]) -> ModuleSpec | None:
        if found := channel.ask("source", kind, "/".join(parts)):
            file, source, is_package = found
            return ModuleSpec(name, Source(file, source), origin=file, loader_state=kind, is_package=is_package)  # type: ignore[arg-type]
        return None


def refresh() -> None:
    """Let imports see what has been installed or edited since."""
    import site

    for folder in site.getsitepackages():
        if folder not in sys.path:
            site.addsitedir(folder)
    PathFinder.invalidate_caches()  # type: ignore[call-arg, unused-ignore]
    while _imported:
        sys.modules.pop(_imported.pop(), None)
