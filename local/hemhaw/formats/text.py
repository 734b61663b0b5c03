"""The one place where users' text files become strings."""

import os
from collections.abc import Iterable, Iterator
from json import detect_encoding
from pathlib import Path
from typing import NamedTuple

from hemhaw.errors import HemhawError
from hemhaw.formats.limits import MAX_TEXT_BYTES, MIB

_MARK = "\ufeff"
_ENCODINGS = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")  # Python's own marks lose the byte order


class ExactText(NamedTuple):
    """A file's text with its line ends as they are, and how to write it back as it was saved."""

    text: str
    encoding: str
    mark: str
    """The byte order mark, if the file has one."""

    def encode(self, text: str) -> bytes:
        return (self.mark + text).encode(self.encoding)


def decode(data: bytes, name: str) -> str:
    """The Unicode text in `data`, without its byte order mark and with its line ends as they are.

    Eight-bit encodings are refused: a few words are too little to tell them apart, and a wrong guess would be silent.
    """
    try:
        text = data.decode(detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise HemhawError(f"{name}:{line}: not UTF-8 or UTF-16 text; save it as UTF-8") from None
    if "\0" in text:
        raise HemhawError(f"{name}: not plain text; save it as UTF-8")
    return text


def read_bytes(path: Path, limit: int) -> bytes:
    """The contents of a file or a pipe, of at most `limit` bytes."""
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            if size <= limit and len(data := file.read(size or limit + 1)) <= limit:
                return data
    except OSError as error:
        raise HemhawError(f"{path}: {error.strerror}") from None
    raise HemhawError(f"{path}: larger than the limit of {limit / MIB:.0f} MiB for such a file")


def read_exactly(path: Path, limit: int) -> ExactText:
    data = read_bytes(path, limit)
    marked = next((name for name in _ENCODINGS if data.startswith(_MARK.encode(name))), None)
    return ExactText(decode(data, str(path)), marked or detect_encoding(data), _MARK if marked else "")


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """A file's text, with line feeds for line ends, and without the byte order marks that `cat` leaves inside."""
    return decode(read_bytes(path, limit), str(path)).replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")


def numbered_lines(path: Path, limit: int = MAX_TEXT_BYTES) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, stripped, with its number for error messages."""
    for number, line in enumerate(read_text(path, limit).split("\n"), 1):
        if stripped := line.strip():
            yield number, stripped


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)
