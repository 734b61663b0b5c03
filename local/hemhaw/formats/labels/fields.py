"""What the label formats share: their records, and reading times and confidences."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from hemhaw.errors import HemhawError
from hemhaw.formats.labels.orders import label_with
from hemhaw.formats.limits import LONGEST_TIME
from hemhaw.formats.spans import Span

Labels = dict[str, list[Span]]
PLAYER_CLOCK = "player's clock"
"""The mark that tells a list from one of hemhaw 0.1.0, for the few recordings in which that makes a difference."""
NO_VALUE = ("", "na", "<na>")
_SILENCE = re.compile(r"[<\[!]?(sil|sp|silence|silent)[>\]]?|<(eps|/?s|p:)>", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?(?:\d++[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?")
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?|(?(1)\d(?:[.,]\d+)?|(?!)))")  # Teams writes 0:0:1.2


@dataclass
class LabelFile:
    """All that a label file says. Most callers need only `labels`; the rest is for using it as a cut list."""

    labels: Labels = field(default_factory=dict)
    has_names: bool = True
    """False if it does not say which recording it is about, so that its labels go under its own stem."""
    durations: dict[str, float] = field(default_factory=dict)
    media_names: list[str] = field(default_factory=list)
    """The stems of the recordings that an ELAN file links to."""
    spared: list[Span] = field(default_factory=list)
    """What is marked `keep` on tiers other than those that were read."""
    places: dict[Span, str] = field(default_factory=dict)
    """The file and line of each span, in formats that people edit by the row."""
    doubts: dict[str, str] = field(default_factory=dict)
    """For each recording, the first row with a mark that may or may not be meant to spare it."""
    is_on_player_clock: bool = False
    looks_written: bool = False
    """Whether it has the form in which hemhaw writes it, rather than one in which a person would type it."""

    @property
    def may_be_from_0_1(self) -> bool:
        return self.looks_written and not self.is_on_player_clock

    def add(self, name: str, span: Span, where: str, cells: Mapping[str, str]) -> None:
        """Add a row whose other `cells` may hold a person's marks."""
        if cells:
            label, doubt = label_with(span.label, cells)
            span = span._replace(label=label)
            if doubt:
                self.doubts.setdefault(name, f"{where}: {doubt}")
        self.labels.setdefault(name, []).append(span)
        self.places[span] = where


class Labelled(NamedTuple):
    """A recording's labels, to be written. Formats that have room also keep its length and where it lies."""

    name: str
    spans: Sequence[Span]
    duration: float = 0.0
    media: Path | None = None
    marks_clock: bool = False

    def rounded(self) -> "Labelled":
        """In order of time, and in plain floats with three decimals."""
        spans = sorted(Span(_round(a), _round(b), label, _round(score)) for a, b, label, score in self.spans)
        return self._replace(spans=spans, duration=_round(self.duration))


def _round(value: float) -> float:
    return round(float(value), 3)


def composed(text: str) -> str:
    """In the same form whichever system spelled its accents, and with nothing that UTF-8 can't hold."""
    return text if text.isascii() else unicodedata.normalize("NFC", text.encode(errors="backslashreplace").decode())


def as_id(name: str) -> str:
    """A name as one field of a line."""
    return re.sub(r"[\s\x00-\x1f\ufeff]|^[;#]", "_", composed(name)) or "_"


def is_silence(label: str) -> bool:
    """Whether a label is one of those with which aligners and recognisers mark a pause."""
    return bool(_SILENCE.fullmatch(label.strip()))


def number(text: str, what: str, where: str) -> float:
    """A number with a decimal point or a decimal comma."""
    if not _NUMBER.fullmatch(text.strip()) or abs(value := float(text.replace(",", "."))) > LONGEST_TIME:
        raise HemhawError(f"{where}: {what} should be a number of at most {LONGEST_TIME}, not {text[:40]!r}")
    return value


def seconds(text: str, what: str, where: str) -> float:
    """A time as [h:]mm:ss, or in seconds. An s behind those keeps a spreadsheet from rewriting them."""
    if clock := _CLOCK.fullmatch(text.strip()):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + number(clock[3], what, where)
    return number(text.strip().removesuffix("s"), what, where)


def make_span(where: str, start: str, label: str, *, end: str = "", duration: str = "", confidence: str = "") -> Span:
    """A checked span from the fields of a line, which gives either its end or its duration."""
    first = seconds(start, "the start", where)
    if duration and not end:
        last = round(first + seconds(duration, "the duration", where), 9)
    else:
        last = seconds(end, "the end", where)
    if first < 0 or last < first:
        raise HemhawError(f"{where}: {'starts before 0' if first < 0 else 'ends before it starts'}")
    sure = 1.0 if confidence.strip().lower() in NO_VALUE else number(confidence, "the confidence", where)
    return Span(first, last, composed(label).strip(), sure)
