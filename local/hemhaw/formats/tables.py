"""Kaldi's files of `key value` lines."""

from collections.abc import Iterable
from pathlib import Path

from hemhaw.errors import HemhawError
from hemhaw.formats.text import numbered_lines, write_lines

FAULTS_SHOWN = 200


class Table(dict[str, str]):
    """A file's values by key. Its faults are added to `faults`, each with file and line. A missing file is empty."""

    def __init__(self, path: Path, faults: list[str]) -> None:
        super().__init__()
        self.path, self.faults = path, faults
        self.lines: dict[str, int] = {}
        self.rejected: set[str] = set()
        for number, line in numbered_lines(path) if path.exists() else ():
            key, *rest = line.split(None, 1)
            if key not in self:
                self[key], self.lines[key] = "".join(rest), number
                continue
            faults.append(f"{path}:{number}: {key} is already on line {self.lines[key]}")
            if self[key] != "".join(rest):
                self.rejected.add(key)

    def where(self, key: str) -> str:
        return f"{self.path}:{self.lines[key]}"

    def reject(self, key: str, cause: str) -> None:
        self.faults.append(f"{self.where(key)}: {key} {cause}")
        self.rejected.add(key)


def raise_faults(source: Path, faults: list[str]) -> None:
    if faults:
        rest = [f"and {len(faults) - FAULTS_SHOWN} more"] if len(faults) > FAULTS_SHOWN else []
        heading = f"{source} has {len(faults)} fault{'s' * (len(faults) > 1)}:"
        raise HemhawError("\n  ".join([heading, *faults[:FAULTS_SHOWN], *rest]))


def read_table(path: Path) -> dict[str, str]:
    """A file of `key value` lines. A missing file is an empty table."""
    table = Table(path, [])
    raise_faults(path, table.faults)
    return dict(table)


def write_table(path: Path, rows: Iterable[tuple[str, str]]) -> None:
    """Write `key value` lines in Kaldi's order; code points sort as their UTF-8 bytes do."""
    write_lines(path, (f"{key} {value}".rstrip() for key, value in sorted(rows)))
