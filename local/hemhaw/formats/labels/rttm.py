"""NIST RTTM, with 9 or 10 fields. We write a filler's type as the speaker, where diarisation tools look for a label."""

from collections.abc import Sequence
from pathlib import Path

from hemhaw.errors import HemhawError
from hemhaw.formats.labels.fields import LabelFile, Labelled, Labels, make_span
from hemhaw.formats.labels.records import read_records, records_text

# The same time is often covered by several kinds of line, so a recording's labels are those of the first kind it has.
_LABEL_KINDS = ("LEXEME", "FILLER", "SPEAKER")
_OTHER_KINDS = ("SEGMENT", "NOSCORE", "NO_RT_METADATA", "NON-LEX", "NON-SPEECH", "EDIT", "IP", "SU", "CB", "A/P")


def read(path: Path, tier: str) -> LabelFile:
    file = LabelFile()
    by_kind: dict[str, Labels] = {kind: {} for kind in _LABEL_KINDS}
    for where, fields in read_records(path, file):
        kind = fields[0].upper()
        if len(fields) not in (9, 10) or kind not in (*_LABEL_KINDS, *_OTHER_KINDS, "SPKR-INFO"):
            raise HemhawError(f"{where}: expected a type such as SPEAKER or LEXEME, and 9 or 10 fields in all")
        _, name, _, start, duration, word, subtype, speaker, confidence, *_ = fields
        file.labels[name] = []
        if kind in by_kind:
            label = next((text for text in (word, subtype, speaker) if text.upper() != "<NA>"), "")
            span = make_span(where, start, label, duration=duration, confidence=confidence)
            by_kind[kind].setdefault(name, []).append(span)
    file.labels |= by_kind["SPEAKER"] | by_kind["FILLER"] | by_kind["LEXEME"]
    return file


def write(recordings: Sequence[Labelled]) -> str:
    return records_text(recordings, _lines)


def _lines(one: Labelled) -> list[str]:
    types = sorted({span.label for span in one.spans})
    return [f"SPKR-INFO {one.name} 1 <NA> <NA> <NA> unknown {label} <NA> <NA>" for label in types] + [
        f"SPEAKER {one.name} 1 {span.start:.3f} {span.duration:.3f} <NA> <NA> {span.label} {span.confidence:.3f} <NA>"
        for span in one.spans
    ]
