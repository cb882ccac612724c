"""Compiles a Salt tree with pinch and with Salt, for scripts/compare-formulas and scripts/compare-trees."""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

TEMPLATE_ARGS = {"source", "template", "context", "defaults"}
VERSION_DEPENDENT = {"__sls_included_from__"}
TOP_FILE = ""

# A kind of thing, a verdict and a text. Only the verdicts "same" and "differs" are counted.
Row = tuple[str, str, str]


def git(repo: Path, *words: str, stdin: bytes = b"") -> bytes:
    return subprocess.run(["git", "-C", str(repo), *words], input=stdin, capture_output=True, check=True).stdout


def commit(repo: Path) -> str:
    return git(repo, "rev-parse", "HEAD").decode()[:12]


def unpack(repo: Path, into: Path) -> None:
    """Write out HEAD. A file that a partial clone lacks is empty."""
    entries = [line.replace("\t", " ", 1).split(" ", 3) for line in git(repo, "ls-tree", "-rz", "HEAD").decode().split("\0") if " blob " in line]
    blobs, at = git(repo, "cat-file", "--batch", stdin="".join(entry[2] + "\n" for entry in entries).encode()), 0
    for mode, _, _, name in entries:
        start = blobs.index(b"\n", at) + 1
        size = blobs[at:start].split()[-1]
        content, at = (b"", start) if size == b"missing" else (blobs[start:start + int(size)], start + int(size) + 1)
        path = into / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if mode == "120000":
            path.symlink_to(content.decode())
        else:
            path.write_bytes(content)
            path.chmod(int(mode[-3:], 8))


class Host:
    """A masterless host, laid out in a folder. Its name there must stand for all that decides Salt's answers."""

    def __init__(self, name: str, folder: Path, states: Path, entries: list[str], config: dict[str, Any], args: argparse.Namespace) -> None:
        self.name, self.dir, self.states, self.entries, self.args = name, folder, states, entries, args
        (folder / "minion").write_text(json.dumps({
            "id": "host.example.com", "file_client": "local", "enable_fqdns_grains": False, "root_dir": str(folder / "root"),
            "file_roots": {"base": [str(states)]}, "pillar_mask_output": False, **config,
        }))
        self.unsynced = any(states.glob("_*/*.py")) and args.sync

    def call(self, program: str, *words: str) -> tuple[int, Any]:
        if self.unsynced and program != self.args.pinch:
            self.unsynced = False
            self.call(program, "saltutil.sync_all")
        try:
            done = subprocess.run([program, "-c", str(self.dir), "--local", "--out=json", *words], capture_output=True, timeout=300, check=False)
            return done.returncode, json.loads(done.stdout)["local"]
        except (subprocess.TimeoutExpired, ValueError, KeyError) as error:
            return 1, [f"no JSON answer: {error}"]

    def compile(self, program: str, sls: str) -> dict[str, Any]:
        code, high = self.call(program, "state.show_highstate") if sls == TOP_FILE else self.call(program, "state.show_sls", sls)
        return {"high": high} if code == 0 and isinstance(high, dict) else {"error": str(high)[:300]}

    def render(self, program: str) -> dict[str, str]:
        out = self.dir / "out"
        shutil.rmtree(out, ignore_errors=True)
        self.call(program, "state.apply", "all_templates")
        return {p.name: p.read_bytes().decode("latin-1") for p in sorted(out.glob("*"))}

    def expected(self, question: object, ask: Callable[[str], object]) -> Any:
        """Salt's answer to a question, asked once and kept."""
        key = json.dumps([self.args.salt_version, self.dir.name, question])
        path = self.args.cache / hashlib.sha256(key.encode()).hexdigest()
        if not path.exists():
            path.write_text(json.dumps(ask(self.args.salt_call)))
        return json.loads(path.read_text())

    def compare(self) -> Iterator[Row]:
        templates: dict[str, list[Any]] = {}
        for sls in self.entries:
            def ask(program: str, sls: str = sls) -> dict[str, Any]:
                return self.compile(program, sls)

            label = f"{self.name} {sls or 'top file'}"
            want, got = self.expected(sls, ask), ask(self.args.pinch)
            if "error" in want:
                if "high" in got or self.args.verbose:
                    yield "sls", "only Salt refuses" if "high" in got else "both refuse", f"{label}: {want['error']}"
                continue
            fault = got.get("error") or difference(want["high"], got["high"], "")
            if fault and difference(want["high"], self.expected([sls, "again"], ask).get("high"), ""):
                yield "sls", "Salt's answer varies", f"{label}: {fault}"
                continue
            yield "sls", "differs" if fault else "same", f"{label}: {fault or str(len(want['high'])) + ' IDs'}"
            templates |= templated_files(want["high"])
            if self.args.check:
                yield from self.check(sls, label)
        if templates:
            yield from self.compare_templates(templates)

    def check(self, sls: str, label: str) -> Iterator[Row]:
        """Where `pinch check` finds an error, Salt's dry run must fail too. Both reasons are shown."""
        names = [sls] if sls else []
        errors = [error["message"] for error in self.call(self.args.pinch, "state.check", *names)[1]["errors"]]
        failures = self.expected([sls, "dry run"], lambda salt: dry_run_failures(self.call(salt, "state.apply", *names, "test=True")[1])) if errors else []
        if not errors:
            yield "checks", "same", f"{label}: passes"
        else:
            reasons = [f"  {who}: {text!r:.260}" for who, texts in (("pinch", errors), ("Salt", failures)) for text in dict.fromkeys(texts)]
            yield "checks", "fails in both" if failures else "differs", "\n".join([label, *reasons])

    def compare_templates(self, templates: dict[str, list[Any]]) -> Iterator[Row]:
        ids = list(templates)
        text = json.dumps({str(self.dir / "out" / str(n)): {"file.managed": [{"makedirs": True}, *templates[id_]]} for n, id_ in enumerate(ids)})
        (self.states / "all_templates.sls").write_text("#!json\n" + text)
        want, got = self.expected(text, self.render), self.render(self.args.pinch)
        for n, content in want.items():
            same = got.get(n) == content
            if same or self.expected([text, "again"], self.render).get(n) == content:
                fault = "not written" if n not in got else difference(content.split("\n"), got[n].split("\n"), "")
                yield "templates", "same" if same else "differs", f"{self.name} template of {ids[int(n)]}: {fault}"


def dry_run_failures(answer: Any) -> list[str]:
    if not isinstance(answer, dict):
        return [str(text) for text in answer]
    comments = [str(result["comment"]) for result in answer.values() if result["result"] is False]
    return [comment for comment in comments if not comment.startswith("One or more requisite failed")]


def templated_files(high: dict[str, Any]) -> dict[str, list[Any]]:
    found = {}
    for id_, body in high.items():
        items = body.get("file", []) if isinstance(body, dict) else []
        args = [item for item in items if isinstance(item, dict) and set(item) <= TEMPLATE_ARGS]
        if "managed" in items and {"template": "jinja"} in args and "://" in json.dumps(args):
            found[id_] = args
    return found


def difference(want: Any, got: Any, path: str) -> str | None:
    """Describe the first place where two JSON values differ, or return None."""
    if isinstance(want, dict) and isinstance(got, dict):
        want_keys, got_keys = ([k for k in d if k not in VERSION_DEPENDENT] for d in (want, got))
        if want_keys != got_keys:
            return difference(want_keys, got_keys, f"{path} keys")
        pairs = [(want[k], got[k], f"{path}/{k}") for k in want_keys]
    elif isinstance(want, list) and isinstance(got, list):
        pairs = [(w, g, f"{path}/{i}") for i, (w, g) in enumerate(zip(want, got, strict=False))]
        pairs.append((len(want), len(got), f"{path} length"))
    else:
        return None if (type(want), want) == (type(got), got) else f"{path}: want {want!r:.120}, got {got!r:.120}"
    return next(filter(None, (difference(*pair) for pair in pairs)), None)


def command_line(usage: str, cache: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=usage, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pinch", type=os.path.abspath)
    parser.add_argument("salt_call", type=os.path.abspath)
    parser.add_argument("repositories", nargs="+", type=lambda text: Path(text).resolve())
    parser.add_argument("--check", action="store_true", help="also run `pinch check` on all that Salt compiles")
    parser.add_argument("--verbose", action="store_true", help="also list the SLS files that are the same, or that both refuse")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache" / cache, help="where Salt's answers are kept")
    return parser


def report(hosts: Iterable[Host], args: argparse.Namespace) -> int:
    """Compare, print what is not the same, and return the exit code."""
    args.cache.mkdir(parents=True, exist_ok=True)
    args.salt_version = subprocess.check_output([args.salt_call, "--version"], text=True)
    tally: dict[str, list[bool]] = {}
    with ThreadPoolExecutor(args.jobs) as pool:
        for rows in pool.map(lambda host: list(host.compare()), hosts):
            for kind, verdict, text in rows:
                if verdict != "same" or args.verbose and kind == "sls":
                    print(f"{verdict}: {text}", flush=True)
                if verdict in ("same", "differs"):
                    tally.setdefault(kind, []).append(verdict == "same")
    print("; ".join(f"{kind}: {sum(seen)} of {len(seen)} the same" for kind, seen in tally.items()))
    return int(not tally or not all(map(all, tally.values())))
