"""Subtitles, transcripts and label files, with their times moved to follow the cuts and all else as it was saved."""

import importlib
from collections.abc import Callable
from pathlib import Path

from hemhaw.errors import HemhawError
from hemhaw.formats.limits import MAX_TIMED_TRANSCRIPT_BYTES
from hemhaw.formats.retiming.mover import Mover
from hemhaw.formats.text import read_exactly

_MODULES = {
    **dict.fromkeys((".srt", ".vtt", ".ass", ".ssa", ".sbv"), "subtitles"),
    **dict.fromkeys((".ctm", ".rttm", ".txt", ".csv", ".tsv"), "tables"),
    ".json": "json",
    ".textgrid": "textgrid",
    ".eaf": "eaf",
}
SUFFIXES = tuple(_MODULES)


def retimed_file(path: Path, mover: Mover) -> bytes:
    if path.suffix.lower() not in _MODULES:
        raise HemhawError(f"{path}: is no recording, and can't be retimed; that works for {' '.join(SUFFIXES)}")
    file = read_exactly(path, MAX_TIMED_TRANSCRIPT_BYTES)
    retime: Callable[[Path, str, Mover], str] = importlib.import_module(
        f"{__name__}.{_MODULES[path.suffix.lower()]}"
    ).retime
    return file.encode(retime(path, file.text, mover))
