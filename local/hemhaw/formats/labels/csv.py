"""A table with a header: file, start, end, type, confidence. A recording without fillers has only its name."""

import csv
import io
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from hemhaw.errors import HemhawError
from hemhaw.formats.labels.fields import PLAYER_CLOCK, LabelFile, Labelled, make_span
from hemhaw.formats.labels.spreadsheets import check_times
from hemhaw.formats.text import read_text

COLUMNS = ("file", "start", "end", "type", "confidence")
_READ = (*COLUMNS, "duration", "clock")
_OTHER_NAMES = {
    **dict.fromkeys(("recording", "recording id", "name", "filename", "file name", "file id", "audio"), "file"),
    **dict.fromkeys(("onset", "begin", "start time", "begin time"), "start"),
    **dict.fromkeys(("offset", "stop", "end time"), "end"),
    **dict.fromkeys(("label", "word", "text", "filler", "event label", "annotation"), "type"),
    "score": "confidence",
}
# A spreadsheet would run a cell that starts so; an apostrophe in front keeps it text.
_FORMULA = re.compile(r"['\s]*[=+\-@]")
HEADER_WITHIN = 20  # lines
log = logging.getLogger(__name__)


def as_text_cell(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def read(path: Path, tier: str) -> LabelFile:
    file = LabelFile()
    for where, row, delimiter in _rows(path):
        name, label = (_from_text_cell(cell) for cell in (row.get("file", path.stem), row.get("type", "")))
        if not name:
            raise HemhawError(f"{where}: the recording's name is missing")
        if name.lower() in ("total", "sum") and row["start"] and not label:
            raise HemhawError(f"{where}: this looks like a row of totals; remove it")
        file.labels.setdefault(name, [])
        file.has_names, file.looks_written = "file" in row, "confidence" in row
        file.is_on_player_clock |= row.get("clock") == PLAYER_CLOCK
        times = {column: row.get(column, "") for column in ("end", "duration", "confidence")}
        if row["start"] or label or times["end"]:
            check_times(where, row["start"], times["end"] or times["duration"], label, is_european=delimiter == ";")
            others = {column: cell for column, cell in row.items() if column and column not in _READ}
            file.add(name, make_span(where, row["start"], label, **times), where, others)
    return file


def write(recordings: Sequence[Labelled]) -> str:
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    clock = [PLAYER_CLOCK] * any(one.marks_clock for one in recordings)
    table.writerow([*COLUMNS, *["clock"] * len(clock)])
    for one in recordings:
        rows = [[f"{a:.3f}", f"{b:.3f}", as_text_cell(label), f"{score:.3f}"] for a, b, label, score in one.spans]
        table.writerows([as_text_cell(one.name), *row, *clock] for row in rows or [["", "", "", ""]])
    return text.getvalue()


def _from_text_cell(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _rows(path: Path) -> Iterator[tuple[str, dict[str, str], str]]:
    """Each row's place, its cells by column, and the delimiter."""
    lines = io.StringIO(read_text(path)).readlines()
    try:
        above, delimiter, columns = find_header(path, lines)
        table = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
        for row in table:
            where, cells = f"{path}:{above + table.line_num}", [cell.strip() for cell in row]
            if any(cells[len(columns) :]):
                raise HemhawError(f"{where}: more cells than the header has; put text with a {delimiter!r} in quotes")
            if len(cells) == 1 and cells[0]:
                raise HemhawError(f"{where}: expected a row of the table, found {cells[0][:40]!r}")
            named = dict.fromkeys(columns, "") | dict(zip(columns, cells, strict=False))
            is_header = named["start"][:1].isalpha() and _columns(cells) == columns  # of files joined end to end
            if any(cells) and not is_header:
                yield where, named, delimiter
    except csv.Error as error:
        raise HemhawError(f"{path}: not a readable table ({error})") from None


def find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, the delimiter that makes it one, and its columns."""
    for number, line in enumerate(lines[:HEADER_WITHIN], 1):
        for delimiter in ",;\t|":
            columns = _columns(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
            if "start" in columns and {"end", "duration"} & set(columns):
                if twice := [column for column in COLUMNS if columns.count(column) > 1]:
                    raise HemhawError(f"{path}:{number}: more than one column could be the {twice[0]}")
                _check_unread(f"{path}:{number}", columns)
                return number, delimiter, columns
    raise HemhawError(f"{path}: found no header with the columns start and end, in seconds")


def _check_unread(where: str, columns: list[str]) -> None:
    """Under a name that we don't know, words would all pass for fillers, and several recordings for one."""
    unread = ", ".join(
        repr(name[:30])
        for name in columns
        if name and not name.startswith("column ") and name not in (*_READ, "action")
    )
    if unread and not {"type", "action"} & set(columns):
        raise HemhawError(
            f"{where}: no column is called type; if one of {unread} holds the labels, rename it, or else remove them"
        )
    if unread and "file" not in columns:
        log.warning("%s: no column is called file, so all rows are one recording's; %s is not read", where, unread)


def _columns(cells: list[str]) -> list[str]:
    names = [re.sub(r" \(?(s|sec|seconds)\)?$", "", " ".join(cell.lower().replace("_", " ").split())) for cell in cells]
    names = [
        name or f"column {number}" * (number > 1) for number, name in enumerate(names, 1)
    ]  # the first may count rows
    return [name if _OTHER_NAMES.get(name) in names else _OTHER_NAMES.get(name, name) for name in names]
