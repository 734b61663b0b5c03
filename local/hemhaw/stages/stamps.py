"""The record in an output folder of how it was made."""

import json
import os
import re
import shlex
from pathlib import Path
from typing import Any

from hemhaw.errors import HemhawError
from hemhaw.formats.safe_output import write_file

STAMP = ".stamp.json"
LOGS = "log"
Stamp = dict[str, Any]
"""call: the step, its options and its inputs. files: size, time and hash of each file that it depends on.
entries: the files that it wrote. done: whether all of those are in place."""


def read_stamp(folder: Path) -> Stamp:
    path = folder / STAMP
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError:
        raise HemhawError(f"{path} is damaged; move {folder} away, and run again") from None


def write_stamp(folder: Path, stamp: Stamp) -> None:
    write_json(folder / STAMP, stamp)


def write_json(path: Path, value: object) -> None:
    """Write the file whole, or leave the old one."""
    write_file(path, json.dumps(value).encode(), force=True)


def same_work(old: Stamp, new: Stamp) -> bool:
    """Whether two stamps have the same settings and the same contents in their inputs."""

    def hashes(stamp: Stamp) -> dict[str, str]:
        return {name: digest for name, (_, _, digest) in stamp["files"].items()}

    return bool(old) and old["call"] == new["call"] and hashes(old) == hashes(new)


def is_whole(folder: Path, stamp: Stamp) -> bool:
    """Whether everything that the step wrote is there. Its logs may be deleted."""
    written = (f"{folder}/{name}" for name in stamp.get("entries", []) if name.partition("/")[0] != LOGS)
    return stamp.get("done", False) and all(map(os.path.exists, written))


def shown_command(words: list[str]) -> str:
    """For results, which are passed on: of an absolute path, only the last part."""
    return shlex.join(re.sub(r"(?s)^(--[^=]+=)?/.*/(?=.)", r"\1.../", word) for word in words)
