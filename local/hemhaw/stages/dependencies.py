"""The files that a step's output depends on, and their hashes.

Paths are plain strings here: there may be 100,000 of them, and pathlib would take most of the time.
"""
# ruff: noqa: PTH112, PTH113, PTH116, PTH118

import contextlib
import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hemhaw.config import Options
from hemhaw.errors import HemhawError
from hemhaw.formats.text import numbered_lines
from hemhaw.stages.stamps import LOGS, STAMP, write_json
from hemhaw.stages.steps import AUDIO_ONLY_STEPS
from hemhaw.workspace import conf_path

Hashes = dict[str, list[Any]]
"""By a file's name: its size, time and hash."""
SHARED_HASHES = Path(".run/hashes.json")  # so that the steps of a work directory read each recording once
MODELS = Path(__file__).parents[1] / "models"
BY_PRODUCT = re.compile(rf"{LOGS}|split\d+(utt)?")


def dependencies(step: str, options: Options, inputs: list[Path], final: Path) -> dict[str, str]:
    """The path of each file by its name in the stamp, which for hemhaw's own files is the same wherever they lie."""
    if step in AUDIO_ONLY_STEPS:
        inputs = [folder / name for folder in inputs for name in ("wav.scp", "segments")]
    # A setting may name a file or a folder, such as a lexicon.
    named = [Path(value) for value in options.values() if os.path.isfile(value) or _is_apart(value, final)]
    visited = {os.path.realpath(final)}
    files = {path: path for source in [*inputs, *named] for path in _files_in(str(source), visited)}
    if {"shipped", "large"} & set(options.values()):  # the large detector uses the shipped one
        files |= {f"<shipped>/{path.name}": str(path) for path in (MODELS / "detector").iterdir()}
    if "large" in options.values():
        files |= {f"<large>/{path.name}": str(path) for path in (MODELS / "large").iterdir()}
    if os.path.isfile(fillers := conf_path(f"fillers/{options.get('language')}.txt")):
        files["<fillers>"] = str(fillers)
    return files


def _is_apart(folder: str, final: Path) -> bool:
    return os.path.isdir(folder) and not final.resolve().is_relative_to(os.path.realpath(folder))


def _files_in(source: str, skipped: set[str]) -> Iterator[str]:
    """`skipped` holds the output, and the folders above this one, which a link may lead back to."""
    if os.path.isfile(source):
        yield source
        if source.rpartition("/")[2] in ("wav.scp", "feats.scp"):
            yield from _listed_files(Path(source))
    elif os.path.isdir(source) and (real := os.path.realpath(source)) not in skipped:
        names = sorted(os.listdir(source))  # noqa: PTH208
        has_by_products = STAMP in names or "utt2spk" in names
        for name in names:
            path = os.path.join(source, name)
            is_made_here = os.path.isdir(path) and (
                name.endswith(".partial")
                or (has_by_products and BY_PRODUCT.fullmatch(name))
                or os.path.isdir(f"{path}/.run")  # a work directory inside the corpus
            )
            if not name.startswith(".") and not is_made_here:
                yield from _files_in(path, skipped | {real})


def _listed_files(script: Path) -> Iterator[str]:
    """The recordings or archives that a script file points to, directly or in a command."""
    entries: Iterable[str] = [line.split(None, 1)[-1] for _, line in numbered_lines(script)]
    if script.name == "feats.scp":
        entries = dict.fromkeys(entry.rpartition(":")[0] or entry for entry in entries)
    # Where a data directory's relative paths may start from.
    bases = [os.path.relpath(folder) for folder in script.absolute().parents[:3]]
    for name in dict.fromkeys(word for entry in entries for word in _words(entry)):
        for path in [name] if name.startswith("/") else [name, *(os.path.join(base, name) for base in bases)]:
            if os.path.isfile(path):
                yield path
                break


def _words(entry: str) -> list[str]:
    if not entry.endswith("|"):
        return [entry]
    if "'" in entry or '"' in entry:
        with contextlib.suppress(ValueError):
            return shlex.split(entry[:-1])
    return entry[:-1].split()


def hash_files(files: dict[str, str], known: Hashes) -> Hashes:
    """A file is read only if its size or time differs from what `known` and the work directory have on record."""
    hashes, changed = {}, {}
    for name, path in files.items():
        status = os.stat(path)
        hashes[name] = known.get(name, [])
        if hashes[name][:2] != (state := [status.st_size, status.st_mtime_ns]):
            changed[name] = state
    if not changed:
        return hashes
    import hashlib

    shared: Hashes = {}
    with contextlib.suppress(FileNotFoundError, ValueError):
        shared = json.loads(SHARED_HASHES.read_bytes())
    for name, state in changed.items():
        if shared.get(name, [])[:2] != state:
            with Path(files[name]).open("rb") as file:
                shared[name] = [*state, hashlib.file_digest(file, "sha1").hexdigest()]
        hashes[name] = shared[name]
    with contextlib.suppress(HemhawError):  # it only saves time, and outside a work directory there is no .run
        write_json(SHARED_HASHES, shared)
    return hashes
