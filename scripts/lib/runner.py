"""Runs and times a salt-call program on a tree."""
import hashlib
import json
import os
import shutil
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from workloads import Tree, top

Results = dict[str, tuple[bool | None, bool]]


def write(folder: Path, files: Tree) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def lay_out(work: Path, states: Tree, pillar: str = "") -> None:
    """Writes the roots that a Runner reads. The states keep to the folder in the pillar "out"."""
    write(work / "srv", states)
    write(work / "pillar", {"top.sls": top(["data"]), "data.sls": f"out: {work}/out\napp:\n  workers: 16\n{pillar}"})


class Runner:
    """One program, with a configuration and a cache of its own."""

    def __init__(self, program: str, work: Path, label: str) -> None:
        self.program, self.work, self.etc = program, work, work / label
        self.etc.mkdir()
        config = {
            "id": "benchmark",
            "file_client": "local",
            "enable_fqdns_grains": False,
            "pillar_mask_output": False,
            "root_dir": str(self.etc / "root"),
            "file_roots": {"base": [str(work / "srv")]},
            "pillar_roots": {"base": [str(work / "pillar")]},
        }
        (self.etc / "minion").write_text(json.dumps(config))
        self.seconds: list[float] = []

    def call(self, *words: str, wrapper: Sequence[str] = ()) -> tuple[float, Any]:
        """The seconds that a call takes, and its answer."""
        argv = [*wrapper, self.program, "-c", str(self.etc), "--local", "--retcode-passthrough", "--out=json", *words]
        start = time.perf_counter()
        done = subprocess.run(argv, capture_output=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode:
            raise RuntimeError(f"{self.program} exited {done.returncode}: {done.stderr[-300:]!r}")
        return seconds, json.loads(done.stdout)["local"]

    def apply(self, fresh: bool, wrapper: Sequence[str] = (), flags: Sequence[str] = ()) -> tuple[float, Results]:
        if fresh:
            shutil.rmtree(self.work / "out", ignore_errors=True)
        seconds, states = self.call(*flags, "state.apply", wrapper=wrapper)
        return seconds, {key: (s["result"], bool(s["changes"])) for key, s in states.items()}

    def first_run(self) -> tuple[Results, dict[str, object], float]:
        """The results, the files left behind and the peak memory in MiB of a run from nothing."""
        peak = self.etc / "peak"
        _, results = self.apply(True, ["/usr/bin/time", "-f", "%M", "-o", str(peak)])
        return results, snapshot(self.work / "out"), int(peak.read_text()) / 1024


def snapshot(root: Path) -> dict[str, object]:
    def describe(path: Path) -> object:
        if path.is_symlink():
            return os.readlink(path)
        digest = hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None
        return path.stat().st_mode, digest

    return {str(path.relative_to(root)): describe(path) for path in root.rglob("*")}
