"""What the label formats share: their records, and reading times and confidences."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hemhaw.errors import HemhawError
from hemhaw.formats.limits import LONGEST_TIME
from hemhaw.formats.spans import Span

Labels = dict[str, list[Span]]
NO_VALUE = ("", "na", "<na>")
_SILENCE = re.compile(r"[<\[!]?(sil|sp|silence|silent)[>\]]?|<(eps|/?s|p:)>", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?(?:\d++[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?")
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")


class Labelled(NamedTuple):
    """A recording's labels, to be written. Formats that have room also keep its length and where it lies."""

    name: str
    spans: Sequence[Span]
    duration: float = 0.0
    media: Path | None = None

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
    """A time in seconds, or as [h:]mm:ss."""
    if clock := _CLOCK.fullmatch(text.strip()):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + number(clock[3], what, where)
    return number(text, what, where)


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
