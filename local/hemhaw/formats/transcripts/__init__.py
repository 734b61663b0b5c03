"""Users' timed transcripts, read so that words can be added while every other byte stays."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from json import detect_encoding
from pathlib import Path

from hemhaw.errors import HemhawError
from hemhaw.formats.limits import MAX_TIMED_TRANSCRIPT_BYTES
from hemhaw.formats.text import decode, read_bytes
from hemhaw.formats.transcripts.words import Choice, Insertion, Layout, edited

MODULES = {".json": "whisper", ".srt": "subtitles", ".vtt": "subtitles", ".ctm": "ctm", ".textgrid": "textgrid"}
_MARK = "\ufeff"
_ENCODINGS = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")  # Python's own marks lose the byte order


@dataclass(frozen=True)
class Transcript:
    text: str
    encoding: str
    mark: str
    """The byte order mark, if the file has one."""
    layout: Layout

    def text_with(self, insertions: Sequence[Sequence[Insertion]]) -> str:
        """The text with each track's insertions, which must be in order."""
        pairs = zip(self.layout.tracks, insertions, strict=True)
        return edited(self.text, [edit for track, added in pairs if added for edit in track.edits(added)])

    def encode(self, text: str) -> bytes:
        return (self.mark + text).encode(self.encoding)


def read_transcript(path: Path, choice: Choice) -> Transcript:
    if path.suffix.lower() not in MODULES:
        raise HemhawError(
            f"{path}: a transcript needs times, and a name ending in .json, .srt, .vtt, .ctm or .TextGrid"
        )
    data = read_bytes(path, MAX_TIMED_TRANSCRIPT_BYTES)
    text = decode(data, str(path))
    layout = importlib.import_module(f"{__name__}.{MODULES[path.suffix.lower()]}").read(text, str(path), choice)
    marked = next((name for name in _ENCODINGS if data.startswith(_MARK.encode(name))), None)
    return Transcript(text, marked or detect_encoding(data), _MARK if marked else "", layout)
