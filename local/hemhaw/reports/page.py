"""The report as one HTML file that needs nothing else. page.js draws it from the data that is put in here."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from hemhaw.formats.labels import Labelled, labels_text
from hemhaw.reports.clips import Clip
from hemhaw.reports.recordings import Mark, RecordingCounts
from hemhaw.reports.summary import Row, filler_types

FOLDER = Path(__file__).parent


def page_text(
    recordings: Sequence[RecordingCounts],
    rows: Sequence[Row],
    clips: Mapping[tuple[str, Mark], Clip],
    by_speaker: bool,
    shortest_pause: float,
    unread: Sequence[str],
) -> str:
    """`clips` are by recording's name and filler, and words are quoted only beside one. `unread` are names."""
    owners = {row.name: number for number, row in enumerate(rows)}
    marks_clock = any(one.marks_clock for one in recordings)

    def label_lines(recording: RecordingCounts, marks: Sequence[Mark]) -> list[str]:
        labelled = Labelled(recording.label_name, [mark.span for mark in marks], marks_clock=marks_clock)
        return labels_text([labelled], "csv").split("\n", 1)

    fillers, pauses = [], []
    for number, recording in enumerate(recordings):
        for mark in recording.fillers:
            clip = clips.get((recording.name, mark))
            fillers.append(
                dict(zip(("start", "end", "type", "confidence"), mark.span, strict=True))
                | {"recording": number, "owner": owners[mark.owner]}
                | {"line": label_lines(recording, [mark])[1]}
                | ({"clipStart": clip.start, "clip": base64.b64encode(clip.mp3).decode()} if clip else {})
                | ({"quote": mark.quote} if clip else {})
            )
        pauses += [[number, owners[mark.owner], *mark.span[:2]] for mark in recording.pauses]
    # The page saves labels by picking among these lines, so that it needs no CSV writer of its own.
    data = {
        "key": hashlib.sha256(
            repr([(one.name, [mark.span for mark in one.fillers]) for one in recordings]).encode()
        ).hexdigest()[:16],
        "header": label_lines(recordings[0], [])[0],
        "recordings": [
            {"name": one.name, "duration": one.duration, "seconds": sum(one.seconds.values())}
            | {"emptyLine": label_lines(one, [])[1]}
            for one in recordings
        ],
        "speakers": [{"name": row.name, "seconds": row.seconds} for row in rows if by_speaker],
        "types": filler_types(recordings),
        "fillers": fillers,
        "pauses": pauses,
    }
    template, style, script = ((FOLDER / f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js"))
    return (
        Environment(autoescape=True, undefined=StrictUndefined)
        .from_string(template)
        .render(
            title=recordings[0].name if len(recordings) == 1 else f"{len(recordings):,} recordings",
            data=data,
            rows=rows,
            unread=unread,
            shortest_pause=shortest_pause,
            style=style,
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )
