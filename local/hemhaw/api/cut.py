"""hemhaw.cut"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from hemhaw.api.detect import Filler
from hemhaw.audio.decode import read_blocks
from hemhaw.audio.utterances import MAX_OVERSHOOT
from hemhaw.detector.loading import load_detector
from hemhaw.detector.sources import PathName, one_channel
from hemhaw.editing import timelines
from hemhaw.editing.cut_list import cut_list_text, read_cut_list
from hemhaw.editing.edits import Edit, pieces, spared_stretches, sparing
from hemhaw.editing.encoders import FORMATS
from hemhaw.editing.meter import LevelMeter, all_levels
from hemhaw.editing.planner import plan_edits
from hemhaw.editing.render import render
from hemhaw.errors import HemhawError
from hemhaw.formats.cut_lists import CutList
from hemhaw.formats.labels import BY_SUFFIX, format_of
from hemhaw.formats.safe_output import check_output, write_file
from hemhaw.formats.spans import Span
from hemhaw.scoring.intervals import mostly_off

__all__ = ["PAUSE", "CutResult", "Edit", "cut"]

PAUSE = 0.3


@dataclass(frozen=True)
class CutResult:
    edits: list[Edit]
    """In order of time, with the fillers that were kept."""
    duration: float
    """Of the input, in seconds."""

    @property
    def new_duration(self) -> float:
        return sum(piece.end - piece.start for piece in pieces(self.edits, self.duration))


def cut(
    media: PathName,
    output: PathName | None = None,
    *,
    cuts: PathName | Iterable[Edit | Filler] | None = None,
    tier: str = "",
    filler_labels: Sequence[str] = (),
    mute: bool = False,
    pause: float = PAUSE,
    model: PathName | None = None,
    threshold: float | None = None,
    channel: int | None = None,
    frame_rate: float | Fraction | None = None,
    force: bool = False,
) -> CutResult:
    """Remove the fillers of an audio or video file, or with `mute` replace them by room tone.

    The suffix of `output` chooses a recording, a cut list or a timeline; without one, nothing is written. `cuts`
    stands in for the detector: a cut list's path, edits to make exactly, or fillers to cut around. `pause` is the
    silence in seconds that stays at a join, where there was as much. `frame_rate` is for a timeline of sound alone.
    """
    media, path = Path(media), None if output is None else Path(output)
    if not media.is_file():
        raise HemhawError(f"{media}: {'is not a file' if media.exists() else 'does not exist'}")
    if not 0 <= pause <= 10:
        raise HemhawError(f"the pause is in seconds, from 0 to 10, not {pause}")
    if cuts is not None and (model, threshold, channel) != (None, None, None):
        raise HemhawError("a cut list stands in for the detector, so it takes no model, threshold or channel")
    rate = None if frame_rate is None else _exact_rate(frame_rate)
    if path:
        _check_target(path, media, force)

    meter = LevelMeter()
    rows: list[Edit | Span]
    if cuts is None:
        detector = load_detector(None if model is None else Path(model), threshold)
        if detector.needs_words:
            raise HemhawError(f"{model} needs a transcript: run hemhaw detect with it, and pass its labels as the cuts")
        rows = [*detector.detect(one_channel(meter.passing(read_blocks(media)), channel, str(media)))]
    else:
        if isinstance(cuts, str | os.PathLike):
            listed = CutList(Path(cuts), tier, filler_labels)
            (names, rows), origin = read_cut_list(listed, media), str(cuts)
        else:
            rows, origin = [row if isinstance(row, Edit) else Span(*row) for row in cuts], "cuts"
        meter.measure(read_blocks(media))
        if origin != "cuts":
            listed.check_duration(names, media, [meter.duration])
        _check_times(rows, meter.duration, origin)
    orders = [row for row in rows if isinstance(row, Edit)]
    spared = spared_stretches(orders)
    fillers = mostly_off([row for row in rows if isinstance(row, Span)], spared)
    edits = plan_edits(fillers, all_levels(media, meter), pause, mute)
    edits += [edit._replace(action="mute") if mute and edit.action == "cut" else edit for edit in orders]
    result = CutResult(sorted(sparing(edits, spared)), meter.duration)
    if path:
        _write(result, media, path, rate, force)
    return result


def _exact_rate(rate: float | Fraction) -> Fraction:
    """29.97 means 30000/1001."""
    if not 1 <= float(rate) <= 240:
        raise HemhawError(f"the frame rate must lie between 1 and 240, not {rate}")
    ntsc = Fraction(1000 * round(rate), 1001)
    return (
        ntsc
        if rate != round(rate) and abs(float(rate) - float(ntsc)) < 0.01
        else Fraction(rate).limit_denominator(1001)
    )


def _check_target(path: Path, media: Path, force: bool) -> None:
    check_output(path, force, recordings=[media])
    if path.suffix.lower() not in (known := [*FORMATS, *BY_SUFFIX, *timelines.WRITERS]):
        raise HemhawError(f"{path}: can't tell what to write; the name should end in one of {' '.join(known)}")


def _check_times(rows: Iterable[Edit | Span], duration: float, origin: str) -> None:
    for row in rows:
        where = f"{origin}: the row from {row.start:g} to {row.end:g} s"
        if not 0 <= row.start < row.end:
            raise HemhawError(f"{where} must start at 0 or later, and end after it starts")
        if row.start >= duration or row.end > duration + MAX_OVERSHOOT:
            raise HemhawError(f"{where} lies past the end of the recording ({duration:.2f} s)")
        if isinstance(row, Edit) and row.action not in ("cut", "mute", "keep"):
            raise HemhawError(f"{where} should have the action cut, mute or keep, not {row.action!r}")


def _write(result: CutResult, media: Path, path: Path, rate: Fraction | None, force: bool) -> None:
    suffix = path.suffix.lower()
    if suffix not in BY_SUFFIX and not result.new_duration:
        raise HemhawError(f"{media}: the cuts leave nothing of it")
    if suffix in FORMATS:
        render(media, path, result.edits, result.duration, force)
        return
    if suffix in timelines.WRITERS:
        text = timelines.WRITERS[suffix](timelines.make_timeline(media, result.edits, result.duration, rate))
    else:
        text = cut_list_text(result.edits, media, result.duration, format_of(path))
    write_file(path, text.encode("utf-8", "surrogateescape"), force)
