"""Users' timed transcripts, read so that words can be added while every other byte stays."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hemhaw.errors import HemhawError
from hemhaw.formats.limits import MAX_TIMED_TRANSCRIPT_BYTES
from hemhaw.formats.text import ExactText, read_exactly
from hemhaw.formats.transcripts.words import Choice, Insertion, Layout, edited

MODULES = {".json": "whisper", ".srt": "subtitles", ".vtt": "subtitles", ".ctm": "ctm", ".textgrid": "textgrid"}


@dataclass(frozen=True)
class Transcript:
    file: ExactText
    layout: Layout

    def text_with(self, insertions: Sequence[Sequence[Insertion]]) -> str:
        """The text with each track's insertions, which must be in order."""
        pairs = zip(self.layout.tracks, insertions, strict=True)
        return edited(self.file.text, [edit for track, added in pairs if added for edit in track.edits(added)])

    def encode(self, text: str) -> bytes:
        return self.file.encode(text)


def read_transcript(path: Path, choice: Choice) -> Transcript:
    if path.suffix.lower() not in MODULES:
        raise HemhawError(
            f"{path}: a transcript needs times, and a name ending in .json, .srt, .vtt, .ctm or .TextGrid"
        )
    file = read_exactly(path, MAX_TIMED_TRANSCRIPT_BYTES)
    module = importlib.import_module(f"{__name__}.{MODULES[path.suffix.lower()]}")
    return Transcript(file, module.read(file.text, str(path), choice))
