"""Stage 2's output: what was said when, in each utterance."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from hemhaw.arrays import Floats, Ints
from hemhaw.formats.spans import Span, ctm_lines
from hemhaw.formats.text import write_lines

Kind = Literal["word", "filler", "neutral", "speech", "unexplained"]
"""`neutral` is mm-hmm and the like. `speech` is fluent speech whose words are unknown. `unexplained` is sound that
the transcript doesn't account for: it has no label, so it stays out of training and of frame scoring."""

UNLABELLED, FLUENT = -2, -1
FILE_NAME = "alignments.jsonl"


class Token(NamedTuple):
    """Times are in seconds from the utterance's start. A filler's text is its type."""

    start: float
    end: float
    text: str
    kind: Kind
    confidence: float = 1.0
    phones: int = 0
    syllables: int = 0

    @property
    def span(self) -> Span:
        return Span(self.start, self.end, self.text, self.confidence)


@dataclass(frozen=True)
class Alignment:
    duration: float
    tokens: list[Token]
    """In order of time. What they leave uncovered is silence."""
    phones: list[Span] = field(default_factory=list)

    def spans(self, *kinds: Kind) -> list[Span]:
        return [token.span for token in self.tokens if token.kind in kinds]

    def frame_labels(self, centres: Floats, types: Sequence[str]) -> Ints:
        """For each frame: the index in `types` of its filler, FLUENT, or UNLABELLED (silence included)."""
        labels = np.full(len(centres), UNLABELLED)
        for token in self.tokens:
            frames = slice(*np.searchsorted(centres, [token.start, token.end]))
            if token.kind in ("word", "speech"):
                labels[frames] = FLUENT
            elif token.kind == "filler" and token.text in types:
                labels[frames] = types.index(token.text)
        return labels


def alignment_line(utterance: str, alignment: Alignment) -> str:
    return json.dumps([utterance, alignment.duration, alignment.tokens, alignment.phones], ensure_ascii=False)


def _parse_line(line: bytes) -> tuple[str, Alignment]:
    utterance, duration, tokens, phones = json.loads(line)
    return utterance, Alignment(duration, [Token(*token) for token in tokens], [Span(*phone) for phone in phones])


def read_alignment_lines(path: Path) -> dict[str, Alignment]:
    with path.open("rb") as file:
        return dict(map(_parse_line, file))


def read_alignments(folder: Path) -> dict[str, Alignment]:
    return read_alignment_lines(folder / FILE_NAME)


class AlignmentFolder(Mapping[str, Alignment]):
    """As `read_alignments`, but each is read when asked for: all of a large training set's would take gigabytes."""

    def __init__(self, folder: Path) -> None:
        self._path, self._offsets = folder / FILE_NAME, {}
        with self._path.open("rb") as file:
            for line in iter(file.readline, b""):
                self._offsets[json.JSONDecoder().raw_decode(line.decode(), 1)[0]] = file.tell() - len(line)

    def __getitem__(self, utterance: str) -> Alignment:
        with self._path.open("rb") as file:
            file.seek(self._offsets[utterance])
            return _parse_line(file.readline())[1]

    def __contains__(self, utterance: object) -> bool:
        return utterance in self._offsets

    def __iter__(self) -> Iterator[str]:
        return iter(self._offsets)

    def __len__(self) -> int:
        return len(self._offsets)


def write_alignments(folder: Path, alignments: Mapping[str, Alignment]) -> None:
    """Write alignments.jsonl, which later stages read, and CTM files for other tools."""
    ordered = sorted(alignments.items())
    write_lines(folder / FILE_NAME, (alignment_line(*item) for item in ordered))
    exports: dict[str, tuple[Kind, ...]] = {
        "words": ("word", "filler", "neutral"),
        "fillers": ("filler",),
        "unexplained": ("unexplained",),
    }
    for name, kinds in exports.items():
        write_lines(
            folder / f"{name}.ctm", (line for key, item in ordered for line in ctm_lines(key, item.spans(*kinds)))
        )
    write_lines(folder / "phones.ctm", (line for key, item in ordered for line in ctm_lines(key, item.phones)))
