"""NIST CTM: recording, channel, start, duration, label and, if known, confidence."""

from collections.abc import Sequence
from pathlib import Path

from hemhaw.errors import HemhawError
from hemhaw.formats.labels.fields import LabelFile, Labelled, make_span
from hemhaw.formats.labels.records import read_records, records_text
from hemhaw.formats.spans import Span, ctm_lines


def read(path: Path, tier: str) -> LabelFile:
    file = LabelFile()
    for where, fields in read_records(path, file):
        span = parse_record(where, fields)
        if len(fields) > 6:
            file.add(fields[0], span, where, {"comment": " ".join(fields[6:])})
        else:
            file.labels.setdefault(fields[0], []).append(span)
    return file


def parse_record(where: str, fields: list[str]) -> Span:
    if len(fields) < 5:
        raise HemhawError(f"{where}: expected recording, channel, start, duration and label")
    return make_span(where, fields[2], fields[4], duration=fields[3], confidence="".join(fields[5:6]))


def write(recordings: Sequence[Labelled]) -> str:
    return records_text(recordings, lambda one: ctm_lines(one.name, one.spans))
