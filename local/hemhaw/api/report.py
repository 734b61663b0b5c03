"""hemhaw.report"""

import logging
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hemhaw.api.batches import in_parallel, with_progress
from hemhaw.api.detect import chosen_detector
from hemhaw.api.listening import channel_blocks, listen
from hemhaw.audio.utterances import MAX_OVERSHOOT, utterance_end
from hemhaw.corpora.transcripts import filler_type
from hemhaw.detector.loading import Detector
from hemhaw.detector.sources import PathName, Source, find_sources
from hemhaw.errors import HemhawError
from hemhaw.formats.fillers import language_fillers
from hemhaw.formats.labels import Labels, as_id, check_filler_types, read_labels, unique_names
from hemhaw.formats.limits import MOST_CLIPS
from hemhaw.formats.safe_output import check_output, replacing
from hemhaw.formats.spans import Span
from hemhaw.reports.clips import Clip, bit_rate_for, cut_clips
from hemhaw.reports.recordings import Mark, Recording, Turn
from hemhaw.reports.summary import Row, summarise, table_text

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
    shortest_pause: float = SHORTEST_PAUSE,
    clips: bool = True,
    model: PathName | None = None,
    threshold: float | None = None,
    channel: int | None = None,
    jobs: int | None = None,
    force: bool = False,
) -> Report:
    """Count the fillers and silent pauses in files, folders or data directories.

    `output` is a page (.html) or a table (.csv), and `csv` a table besides. A bad recording doesn't stop the rest.
    The options are those of `hemhaw report`; see docs/report.md.
    """
    if not 0.1 <= shortest_pause < math.inf:
        raise HemhawError("--shortest-pause must be 0.1 s or more: a shorter silence is part of a consonant")
    sources = find_sources([audio] if isinstance(audio, str | os.PathLike) else audio)
    if not sources:
        raise HemhawError("give one or more recordings")
    page, table = _targets(output, csv)
    for target in filter(None, (page, table)):
        check_output(target, force, [Path(path) for path in (labels, *(one.path for one in sources)) if path])
    if page and clips and (pipes := [one.path for one in sources if one.path and one.path.is_fifo()]):
        raise HemhawError(f"{pipes[0]} is a pipe, and clips need a second reading; save it, or pass --no-clips")
    names = unique_names([source.path or Path(f"{source.name}.wav") for source in sources])
    finders = _finders(sources, names, labels, tier, model, threshold)
    by_speaker = any(one.speaker != one.id for source in sources for one in source.utterances)

    def study(number: int) -> Recording | str:
        try:
            return _study(sources[number], names[number], finders[number], channel, by_speaker, shortest_pause)
        except (HemhawError, OSError) as error:
            return str(error)

    results = list(with_progress(in_parallel(study, range(len(sources)), jobs), "Listening", len(sources)))
    errors = [result for result in results if isinstance(result, str)]
    read = [(source, result) for source, result in zip(sources, results, strict=True) if isinstance(result, Recording)]
    if not read:
        raise HemhawError("\n".join(errors))
    recordings = [recording for _, recording in read]
    result = Report(summarise(recordings), by_speaker, errors)
    if table:
        _write(table, result.csv)
    if page:
        from hemhaw.reports.page import page_text  # a table alone doesn't wait for Jinja to load

        sounds = _clips(read, channel, jobs) if clips else {}
        _write(page, page_text(recordings, result.rows, sounds, by_speaker, shortest_pause, errors))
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


def _finders(
    sources: Sequence[Source],
    names: list[str],
    labels: PathName | None,
    tier: str,
    model: PathName | None,
    threshold: float | None,
) -> Sequence[Detector | list[Span]]:
    """For each recording, the detector or the fillers that its labels give."""
    if labels is None:
        detector = chosen_detector(model, threshold, None)
        if detector.needs_words:
            raise HemhawError(f"{model} needs words: run `hemhaw detect --transcript`, and give its result as --labels")
        return [detector] * len(sources)
    if model or threshold is not None:
        raise HemhawError("--labels takes the detector's place, so --model and --threshold don't apply")
    given = {as_id(name): spans for name, spans in read_labels(Path(labels), tier).items()}
    check_filler_types(Path(labels), given)
    if len(given) == len(sources) == 1 and not sources[0].utterances:
        given = {names[0]: next(iter(given.values()))}
    english, written = language_fillers("en"), {span.label for spans in given.values() for span in spans}
    types = {label: filler_type(label, english) or label for label in written}
    given = {name: [span._replace(label=types[span.label]) for span in spans] for name, spans in given.items()}
    return [_labelled(source, name, given, labels) for source, name in zip(sources, names, strict=True)]


def _labelled(source: Source, name: str, given: Labels, path: PathName) -> list[Span]:
    """Labels go by the file's stem, as the page saves them, or by the ids of a data directory."""
    offsets = {name: 0.0} if name in given else {one.id: one.start for one in source.utterances} | {source.name: 0.0}
    if not any(key in given for key in offsets):
        raise HemhawError(f"{path} says nothing of {name}; a recording without fillers needs a row with just its name")
    return [
        Span(offset + start, offset + end, label, confidence)
        for key, offset in offsets.items()
        for start, end, label, confidence in given.get(key, ())
    ]


def _study(
    source: Source, label_name: str, finder: Detector | list[Span], channel: int | None, by_speaker: bool, pause: float
) -> Recording:
    fillers, duration, _, sound, _ = listen(source, finder, channel)
    if late := [span for span in fillers if span.start >= duration or span.end > duration + MAX_OVERSHOOT]:
        raise HemhawError(f"{source.path or source.name}: lasts {duration:.1f} s, but a label ends at {late[-1].end} s")
    turns = [
        Turn(one.start, utterance_end(one, duration), one.speaker if by_speaker else source.name, one.words or ())
        for one in source.utterances
    ]
    recording = Recording(source.name, label_name, duration)
    recording.add_turns(turns or [Turn(0, duration, source.name)], fillers, sound, pause)
    return recording


def _clips(read: list[tuple[Source, Recording]], channel: int | None, jobs: int | None) -> dict[tuple[str, Mark], Clip]:
    marks = [(recording.name, mark) for _, recording in read for mark in recording.fillers]
    if len(marks) > MOST_CLIPS:
        log.warning("of the %d fillers, only the %d least sure get a clip", len(marks), MOST_CLIPS)
    chosen = set(sorted(marks, key=lambda key: key[1].span.confidence)[:MOST_CLIPS])
    bit_rate = bit_rate_for(mark.span for _, mark in chosen)

    def cut(pair: tuple[Source, Recording]) -> list[tuple[tuple[str, Mark], Clip]]:
        source, recording = pair
        keys = [key for mark in recording.fillers if (key := (recording.name, mark)) in chosen]
        spans = [mark.span for _, mark in keys]
        return list(zip(keys, cut_clips(channel_blocks(source, channel), spans, bit_rate), strict=True)) if keys else []

    clips = with_progress(in_parallel(cut, read, jobs), "Making clips", len(read))
    return {key: clip for found in clips for key, clip in found}


def _write(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(text.encode("utf-8", "backslashreplace"))
