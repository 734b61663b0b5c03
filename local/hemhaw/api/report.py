"""hemhaw.report"""

import logging
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hemhaw.api.batches import in_parallel, with_progress
from hemhaw.api.detect import chosen_detector
from hemhaw.api.listening import Heard, channel_blocks, listen
from hemhaw.audio.recording import probe
from hemhaw.audio.utterances import MAX_OVERSHOOT, utterance_end
from hemhaw.corpora.transcripts import filler_type
from hemhaw.cutting.cut_list import ListClock, on_player_clock
from hemhaw.detector.loading import Detector
from hemhaw.detector.sources import PathName, Source, find_sources
from hemhaw.errors import HemhawError
from hemhaw.formats.cut_lists import CutList, CutListRow
from hemhaw.formats.fillers import language_fillers
from hemhaw.formats.labels import unique_names
from hemhaw.formats.limits import MOST_CLIPS
from hemhaw.formats.safe_output import FileSet, check_text_output, write_file
from hemhaw.formats.spans import Span
from hemhaw.reports.clips import Clip, bit_rate_for, cut_clips
from hemhaw.reports.recordings import Mark, RecordingCounts, Turn
from hemhaw.reports.summary import Row, summarise, table_text
from hemhaw.scoring.intervals import as_intervals, mostly_off, union

SHORTEST_PAUSE = 0.25
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Report:
    rows: list[Row]
    by_speaker: bool
    """Whether a row is a speaker, rather than a recording."""
    errors: list[str]
    """Why each recording that is missing from the rows could not be read."""

    @property
    def csv(self) -> str:
        return table_text(self.rows, self.by_speaker)


def report(
    audio: PathName | Sequence[PathName],
    output: PathName | None = None,
    *,
    csv: PathName | None = None,
    labels: PathName | None = None,
    tier: str = "",
    filler_labels: Sequence[str] = (),
    clock: ListClock | None = None,
    shortest_pause: float = SHORTEST_PAUSE,
    clips: bool = True,
    model: PathName | None = None,
    threshold: float | None = None,
    channel: int | None = None,
    jobs: int | None = None,
    run_commands: bool = False,
    force: bool = False,
) -> Report:
    """Count the fillers and silent pauses in files, folders or data directories.

    `output` is a page (.html) or a table (.csv), and `csv` a table besides. A bad recording doesn't stop the rest.
    The options are those of `hemhaw report`; see docs/report.md.
    """
    if not 0.1 <= shortest_pause < math.inf:
        raise HemhawError("--shortest-pause must be 0.1 s or more: a shorter silence is part of a consonant")
    sources = find_sources([audio] if isinstance(audio, str | os.PathLike) else audio, run_commands)
    if not sources:
        raise HemhawError("give one or more recordings")
    page, table = _targets(output, csv)
    for target in filter(None, (page, table)):
        check_text_output(
            target, force, FileSet([Path(labels) if labels else None]), FileSet(one.path for one in sources)
        )
    if page and clips and (pipes := [one.path for one in sources if one.path and one.path.is_fifo()]):
        raise HemhawError(f"{pipes[0]} is a pipe, and clips need a second reading; save it, or pass --no-clips")
    names = unique_names([source.path or Path(f"{source.name}.wav") for source in sources])
    if labels is None:
        detector = chosen_detector(model, threshold, None)
        if detector.needs_words:
            raise HemhawError(f"{model} needs words: run `hemhaw detect --transcript`, and give its result as --labels")
        finders: Sequence[Detector | _Given] = [detector] * len(sources)
    elif model or threshold is not None:
        raise HemhawError("--labels takes the detector's place, so --model and --threshold don't apply")
    else:
        listed = CutList(Path(labels), tier, filler_labels)
        finders = [
            _given(listed, clock, *pair, is_alone=len(sources) == 1) for pair in zip(sources, names, strict=True)
        ]
    if not clips:  # a data directory's ids may be there to hide the files' names
        names = [source.name if source.utterances else name for source, name in zip(sources, names, strict=True)]
    by_speaker = any(one.speaker != one.id for source in sources for one in source.utterances)

    def study(number: int) -> RecordingCounts | str:
        try:
            return _study(sources[number], names[number], finders[number], channel, by_speaker, shortest_pause)
        except (HemhawError, OSError) as error:
            return str(error)

    results = list(with_progress(in_parallel(study, range(len(sources)), jobs), "Listening", len(sources)))
    errors = [result for result in results if isinstance(result, str)]
    read = [
        (source, result) for source, result in zip(sources, results, strict=True) if isinstance(result, RecordingCounts)
    ]
    if not read:
        raise HemhawError("\n".join(errors))
    recordings = [recording for _, recording in read]
    result = Report(summarise(recordings), by_speaker, errors)
    if table:
        _write(table, result.csv, force)
    if page:
        from hemhaw.reports.page import page_text  # a table alone doesn't wait for Jinja to load

        sounds = _clips(read, channel, jobs) if clips else {}
        # The errors hold paths and commands, which are not for those who are sent the page.
        unread = [
            source.path.name if source.path and not source.utterances else source.name
            for source, outcome in zip(sources, results, strict=True)
            if isinstance(outcome, str)
        ]
        _write(page, page_text(recordings, result.rows, sounds, by_speaker, shortest_pause, unread), force)
    return result


def _targets(output: PathName | None, csv: PathName | None) -> tuple[Path | None, Path | None]:
    """The page and the table."""
    first, table = (Path(path) if path else None for path in (output, csv))
    if first and not table and first.suffix.lower() == ".csv":
        return None, first
    if first and first.suffix.lower() not in (".html", ".htm"):
        raise HemhawError(f"{first}: the page's name should end in .html{'' if table else ', or a table in .csv'}")
    if first and table and first.resolve() == table.resolve():
        raise HemhawError(f"{first} can't be both the page and the table")
    return first, table


class _Given(NamedTuple):
    """A recording's part of a label file."""

    listed: CutList
    clock: ListClock | None
    offsets: dict[str, float]
    """The names that its rows go under, and the second at which the times of each start."""
    rows: list[CutListRow]

    def fillers(self, source: Source, heard: Heard) -> list[Span]:
        if not source.utterances:
            self.listed.check_duration(
                self.offsets, source.path, [heard.duration, heard.clock.duration, *_stated(source)]
            )
        rows = self.rows
        if source.path and not any(self.offsets.values()):
            rows = on_player_clock(self.listed, rows, heard.clock, self.clock, source.path)
        spared = union(as_intervals(row.span for row in rows if row.order.is_sparing))
        marked = [row.span._replace(label=row.order.filler_type) for row in rows if row.order.action != "keep"]
        fillers = [span for span in marked if self.listed.is_filler(span.label)]  # an aside to cut is no filler
        english = language_fillers("en")
        types = {label: filler_type(label, english) or label for label in {span.label for span in fillers}}
        return [span._replace(label=types[span.label]) for span in mostly_off(fillers, spared)]


def _stated(source: Source) -> list[float]:
    """A list from Praat or from cut may go by the picture's length."""
    return [probe(source.path).stated_seconds] if source.path and source.path.is_file() else []


def _given(listed: CutList, clock: ListClock | None, source: Source, name: str, is_alone: bool) -> _Given:
    """Labels go by the file's stem, as the page saves them, or by the ids of a data directory."""
    whole = listed.names_like(name) or (listed.names_for(source.path) if source.path and is_alone else [])
    parts = {key: one.start for one in source.utterances for key in listed.names_like(one.id)}
    offsets = dict.fromkeys(whole, 0.0) or parts | dict.fromkeys(listed.names_like(source.name), 0.0)
    if not offsets and is_alone and source.path and not source.utterances:
        offsets = dict.fromkeys(listed.unnamed_for([source.path]), 0.0)
    if not offsets:
        others = ", ".join(sorted(listed.file.labels)[:5])
        raise HemhawError(
            f"{listed.path} says nothing of {name}, only of {others or 'none'}; "
            "a recording without fillers needs a row with just its name"
        )
    rows = [
        row._replace(span=row.span._replace(start=row.span.start + offset, end=row.span.end + offset))
        for key, offset in offsets.items()
        for row in listed.rows([key])
    ]
    return _Given(listed, clock, offsets, rows)


def _study(
    source: Source, label_name: str, finder: Detector | _Given, channel: int | None, by_speaker: bool, pause: float
) -> RecordingCounts:
    heard = listen(source, finder if isinstance(finder, Detector) else None, channel)
    fillers, duration = finder.fillers(source, heard) if isinstance(finder, _Given) else heard.fillers, heard.duration
    if late := [span for span in fillers if span.start >= duration or span.end > duration + MAX_OVERSHOOT]:
        raise HemhawError(f"{source.path or source.name}: lasts {duration:.1f} s, but a label ends at {late[-1].end} s")
    turns = [
        Turn(one.start, utterance_end(one, duration), one.speaker if by_speaker else source.name, one.words or ())
        for one in source.utterances
    ]
    recording = RecordingCounts(source.name, label_name, duration, heard.clock.differs)
    recording.add_turns(turns or [Turn(0, duration, source.name)], fillers, heard.sound, pause)
    return recording


def _clips(
    read: list[tuple[Source, RecordingCounts]], channel: int | None, jobs: int | None
) -> dict[tuple[str, Mark], Clip]:
    marks = [(recording.name, mark) for _, recording in read for mark in recording.fillers]
    if len(marks) > MOST_CLIPS:
        log.warning("of the %d fillers, only the %d least sure get a clip", len(marks), MOST_CLIPS)
    chosen = set(sorted(marks, key=lambda key: key[1].span.confidence)[:MOST_CLIPS])
    bit_rate = bit_rate_for(mark for _, mark in chosen)

    def cut(pair: tuple[Source, RecordingCounts]) -> list[tuple[tuple[str, Mark], Clip]]:
        source, recording = pair
        keys = [key for mark in recording.fillers if (key := (recording.name, mark)) in chosen]
        marks = [mark for _, mark in keys]
        return list(zip(keys, cut_clips(channel_blocks(source, channel), marks, bit_rate), strict=True)) if keys else []

    clips = with_progress(in_parallel(cut, read, jobs), "Making clips", len(read))
    return {key: clip for found in clips for key, clip in found}


def _write(path: Path, text: str, force: bool) -> None:
    write_file(path, text.encode("utf-8", "backslashreplace"), force)
