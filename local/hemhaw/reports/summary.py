"""A report's figures: one row for each recording, or for each speaker."""

import csv
import io
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from hemhaw.formats.labels.csv import as_text_cell
from hemhaw.formats.spans import Span
from hemhaw.reports.recordings import RecordingCounts

USUAL_TYPES = ("uh", "um")


class Row(NamedTuple):
    """Times are in seconds. A median of nothing is None."""

    name: str
    seconds: float
    fillers: int
    fillers_per_minute: float
    filler_seconds: float
    median_filler_seconds: float | None
    silent_pauses: int
    silent_pauses_per_minute: float
    silent_pause_seconds: float
    median_silent_pause_seconds: float | None
    types: dict[str, int]


def filler_types(recordings: Sequence[RecordingCounts]) -> list[str]:
    """The detector's two always stand together, so that tables of different runs have the same columns."""
    found = {mark.span.label for recording in recordings for mark in recording.fillers}
    return list(USUAL_TYPES) if found <= {*USUAL_TYPES} else sorted(found)


def summarise(recordings: Sequence[RecordingCounts]) -> list[Row]:
    seconds: dict[str, float] = defaultdict(float)
    fillers: dict[str, list[Span]] = defaultdict(list)
    pauses: dict[str, list[Span]] = defaultdict(list)
    for recording in recordings:
        for owner, share in recording.seconds.items():
            seconds[owner] += share
        for marks, by_owner in ((recording.fillers, fillers), (recording.pauses, pauses)):
            for mark in marks:
                by_owner[mark.owner].append(mark.span)
    types = filler_types(recordings)
    rows = []
    for name, total in seconds.items():
        counts = Counter(span.label for span in fillers[name])
        figures = *_figures(fillers[name], total), *_figures(pauses[name], total)
        rows.append(Row(name, round(total, 2), *figures, {kind: counts[kind] for kind in types}))
    return rows


def _figures(spans: Sequence[Span], seconds: float) -> tuple[int, float, float, float | None]:
    lengths = [span.duration for span in spans]
    median = round(statistics.median(lengths), 3) if lengths else None
    return len(spans), round(60 * len(spans) / seconds, 2), round(float(sum(lengths)), 2), median


def table_text(rows: Sequence[Row], by_speaker: bool) -> str:
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    types = [f"count_{kind}" for kind in rows[0].types]
    table.writerow(["speaker" if by_speaker else "recording", *Row._fields[1:-1], *types])
    table.writerows([as_text_cell(row.name), *row[1:-1], *row.types.values()] for row in rows)
    return text.getvalue()
