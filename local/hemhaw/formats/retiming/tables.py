"""Formats with a row for each label: CTM, RTTM, Audacity's, and tables with a header."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hemhaw.errors import HemhawError
from hemhaw.formats.labels.audacity import is_label_track
from hemhaw.formats.labels.csv import find_header
from hemhaw.formats.labels.fields import PLAYER_CLOCK
from hemhaw.formats.retiming.mover import Mover, Time
from hemhaw.formats.retiming.owners import names_to_move
from hemhaw.formats.transcripts.words import LINE, Edit, edited

_NIST_COLUMNS = {
    ".ctm": ("file", "channel", "start", "duration", "type"),
    ".rttm": ("kind", "file", "channel", "start", "duration", "word", "subtype", "speaker"),
}
_WHISPER_HEADER = re.compile(r"start\tend\ttext[\r\n]")  # its times are in milliseconds


class _Row(NamedTuple):
    first: int
    last: int
    cells: dict[str, re.Match[str]]
    """Group 1 of each is its text."""


def retime(path: Path, text: str, mover: Mover) -> str:
    suffix, is_whisper = path.suffix.lower(), _WHISPER_HEADER.match(text)
    if suffix == ".txt" and not is_label_track(path):
        raise HemhawError(f"{path}: is not an Audacity label track, so it has no times to move; leave it out")
    names = None if is_whisper else names_to_move(path, mover)
    rows = _table_rows(path, text) if suffix in (".csv", ".tsv") else _line_rows(text, suffix)
    edits: list[Edit] = []
    for first, last, cells in rows:
        value = {column: cell[1] for column, cell in cells.items()}
        if not re.match(r"[\d.,]", value.get("start", "")) or (names is not None and value.get("file") not in names):
            continue
        label = next(
            (value[key] for key in ("type", "word", "subtype", "speaker") if value.get(key, "<NA>") != "<NA>"), ""
        )
        start, end, length = (
            Time.read(value[key], cells[key].start(1), str(path), 1000 if is_whisper else 1)
            if value.get(key, "<NA>") not in ("", "<NA>")
            else None
            for key in ("start", "end", "duration")
        )
        assert start
        stop = end.seconds if end else start.seconds + (length.seconds if length else 0)
        if label != PLAYER_CLOCK and mover.removes(start.seconds, stop, label):
            edits.append(Edit(first, last, ""))
        else:
            edits += mover.edits_with_length(start, length) if length else mover.edits(start)
            edits += mover.edits(end) if end else []
    return edited(text, edits)


def _line_rows(text: str, suffix: str) -> Iterator[_Row]:
    field = re.compile(r"(\S+)")
    for line in LINE.finditer(text):
        cells = list(field.finditer(text, *line.span(1)))
        if suffix == ".txt" and cells[1:]:
            label = re.compile(r"\s*+([^\r\n]*)(?:\r?\n\\[^\r\n]*)?(?:\r\n|\r|\n|\Z)").match(
                text, cells[1].end(), len(text)
            )
            label = label if cells[2:] else None
            named = {"start": cells[0], "end": cells[1]} | ({"type": label} if label else {})
            yield _Row(line.start(), label.end() if label else line.end(), named)  # with the line of its frequencies
        elif suffix != ".txt" and not line[1].lstrip().startswith((";;", "#")):
            yield _Row(*line.span(), dict(zip(_NIST_COLUMNS[suffix], cells, strict=False)))


def _table_rows(path: Path, text: str) -> Iterator[_Row]:
    """The csv module does not tell where a cell stands."""
    lines = list(LINE.finditer(text))
    above, delimiter, columns = find_header(path, [line[1] for line in lines])
    mark = re.escape(delimiter)
    quoted, plain = re.compile(r' *+"((?:[^"]|"")*+)" *+'), re.compile(rf" *+((?: *+[^ {mark}\r\n])*+) *+")
    first = lines[above - 1].end()
    while first < len(text):
        cells, at = [], first
        while cell := quoted.match(text, at) or plain.match(text, at):
            cells.append(cell)
            if not text.startswith(delimiter, at := cell.end()):
                break
            at += 1
        rest = LINE.match(text, at)
        assert rest
        yield _Row(first, rest.end(), dict(zip(columns, cells, strict=False)))
        first = rest.end()
