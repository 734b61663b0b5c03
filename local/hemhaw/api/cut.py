"""hemhaw.cut and hemhaw.cut_all"""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import get_args

from hemhaw.api.batches import in_parallel, with_progress
from hemhaw.api.cut_files import RECORDING_SUFFIXES, batch_files, check_target, is_folder_name, production_files
from hemhaw.api.detect import Filler
from hemhaw.cores import threads_allowed
from hemhaw.cutting import timelines
from hemhaw.cutting.cut_list import Given, ListClock, as_labelled
from hemhaw.cutting.edits import Edit, pieces
from hemhaw.cutting.job import CutSettings, check_remainder, planned, write_all
from hemhaw.cutting.production import Production, member_names
from hemhaw.cutting.render.formats import writable_name
from hemhaw.detector.loading import Detector, load_detector
from hemhaw.detector.sources import PathName
from hemhaw.errors import HemhawError
from hemhaw.formats.cut_lists import CutList
from hemhaw.formats.labels import BY_SUFFIX, ONE_RECORDING, Labelled, format_of, labels_text
from hemhaw.formats.labels.orders import Action
from hemhaw.formats.safe_output import FileSet, check_output, output_folder, write_file
from hemhaw.formats.spans import Span

__all__ = ["PAUSE", "CutResult", "Edit", "cut", "cut_all"]

PAUSE = 0.3
Cuts = PathName | Iterable[Edit | Filler]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CutResult:
    edits: list[Edit]
    """In order of time, with the fillers that were kept."""
    duration: float
    """Of the input, in seconds."""
    path: Path | None = None
    """The input; of several that are cut together, the first."""
    error: str = ""
    """From `cut_all`, why the recording could not be cut. There are then no edits."""
    labelled: list[Labelled] = field(default_factory=list, repr=False, compare=False)
    """The edits as the rows of a cut list."""

    @property
    def new_duration(self) -> float:
        return sum(piece.end - piece.start for piece in pieces(self.edits, self.duration))


def cut(
    media: PathName | Sequence[PathName],
    output: PathName | None = None,
    *,
    together: bool = False,
    cuts: Cuts | None = None,
    tier: str = "",
    filler_labels: Sequence[str] = (),
    clock: ListClock | None = None,
    mute: bool = False,
    over_music: bool = False,
    pause: float = PAUSE,
    model: PathName | None = None,
    threshold: float | None = None,
    channel: int | None = None,
    frame_rate: float | Fraction | None = None,
    force: bool = False,
) -> CutResult:
    """Remove the fillers of an audio or video file, or with `mute` replace them by room tone.

    The suffix of `output` chooses a recording, a cut list or a timeline; without one, nothing is written. With
    `together`, `media` is several files or a folder: the tracks of one timeline, with their subtitles and transcripts.
    Each then goes into the folder `output` under its own name.

    `cuts` stands in for the detector: a cut list's path, edits to make exactly, or fillers to cut around. `over_music`
    cuts fillers that have music under them too. `pause` is the silence in seconds that stays at a join, where there
    was as much. The other options are those of `hemhaw cut`; see docs/cut.md.
    """
    paths = _paths(media)
    if not together and (len(paths) != 1 or paths[0].is_dir()):
        raise HemhawError("for several files, pass together=True to cut them as one timeline, or use hemhaw.cut_all")
    target, rate = None if output is None else Path(output), None if frame_rate is None else _exact_rate(frame_rate)
    cut_list = Path(cuts) if isinstance(cuts, str | os.PathLike) else None
    recordings, sidecars = production_files(paths, target, cut_list) if together else (paths, [])
    is_folder = output is not None and is_folder_name(output, together)
    if target and not is_folder:
        check_target(target, force, FileSet([*sidecars, cut_list]), FileSet(recordings))
        if len(recordings) > 1 and BY_SUFFIX.get(target.suffix.lower()) in ONE_RECORDING:
            raise HemhawError(f"{target}: this format holds one recording; for several, write .csv, .json or .ctm")
    fillers = _fillers(cuts, tier, filler_labels, model, threshold, channel)
    settings = CutSettings(fillers, clock, mute, over_music, _checked_pause(pause), channel, threads_allowed())
    production = Production(recordings)
    if target and is_folder:
        outputs = {path: target / path.name for path in (*recordings, *sidecars)}
        return _into_folder(production, settings, outputs, force, FileSet(recordings))
    if target and target.suffix.lower() in RECORDING_SUFFIXES:
        return _result(production, write_all(production, settings, {recordings[0]: target}, force))
    result = _plan(production, settings)
    if target and target.suffix.lower() in BY_SUFFIX:
        text = labels_text(result.labelled, format_of(target))
    elif target:
        check_remainder(production, result.edits)
        text = timelines.timeline_text(target.suffix.lower(), production.members, result.edits, rate)
        if sidecars:
            log.warning("%s holds only the recordings, not %s", target, ", ".join(path.name for path in sidecars))
    if target:
        write_file(target, text.encode("utf-8", "surrogateescape"), force)
    return result


def cut_all(
    paths: PathName | Sequence[PathName],
    folder: PathName | None = None,
    *,
    cuts: PathName | None = None,
    tier: str = "",
    filler_labels: Sequence[str] = (),
    clock: ListClock | None = None,
    mute: bool = False,
    over_music: bool = False,
    pause: float = PAUSE,
    model: PathName | None = None,
    threshold: float | None = None,
    channel: int | None = None,
    jobs: int | None = None,
    force: bool = False,
) -> list[CutResult]:
    """As `cut`, for files and folders whose recordings are cut one by one, `jobs` at a time.

    Each goes into `folder` under its own name; without one, nothing is written. A bad recording doesn't stop the
    rest, and its result has an `error`. A cut list must name every recording.
    """
    target = None if folder is None else Path(folder)
    files = batch_files(_paths(paths), target)
    fillers = _fillers(cuts, tier, filler_labels, model, threshold, channel)
    threads = max(1, threads_allowed() // min(len(files), jobs or threads_allowed()))
    settings = CutSettings(fillers, clock, mute, over_music, _checked_pause(pause), channel, threads, len(files) > 1)
    recordings = FileSet(files)

    def attempt(named: tuple[Path, str]) -> CutResult:
        path, name = named
        try:
            production = Production([path], [name])
            if not target:
                return _plan(production, settings)
            return _into_folder(production, settings, {path: target / files[path]}, force, recordings)
        except (HemhawError, OSError) as error:
            return CutResult([], 0.0, path, str(error))

    with output_folder(target) if target else nullcontext():
        results = in_parallel(attempt, list(zip(files, member_names(list(files)), strict=True)), jobs)
        return list(with_progress(results, "Cutting", len(files)))


def _paths(media: PathName | Sequence[PathName]) -> list[Path]:
    if not (paths := [Path(media)] if isinstance(media, str | os.PathLike) else list(map(Path, media))):
        raise HemhawError("give one or more recordings")
    return paths


def _checked_pause(pause: float) -> float:
    if not 0 <= pause <= 10:
        raise HemhawError(f"the pause is in seconds, from 0 to 10, not {pause}")
    return pause


def _fillers(
    cuts: Cuts | None,
    tier: str,
    filler_labels: Sequence[str],
    model: PathName | None,
    threshold: float | None,
    channel: int | None,
) -> Detector | CutList | Given:
    if cuts is None:
        detector = load_detector(None if model is None else Path(model), threshold)
        if detector.needs_words:
            raise HemhawError(f"{model} needs a transcript: run hemhaw detect with it, and pass its labels as the cuts")
        return detector
    if (model, threshold, channel) != (None, None, None):
        raise HemhawError("a cut list stands in for the detector, so it takes no model, threshold or channel")
    if isinstance(cuts, str | os.PathLike):
        return CutList(Path(cuts), tier, filler_labels)
    rows = list(cuts) if isinstance(cuts, Iterable) else None
    if rows is None or not all(isinstance(row, Edit) or _is_filler(row) for row in rows):
        raise HemhawError(
            "cuts must be a cut list's path, or a list of hemhaw.Edit and hemhaw.Filler, such as a result's edits"
        )
    return Given.of([row if isinstance(row, Edit) else Span(*row) for row in rows])


def _is_filler(row: object) -> bool:
    return isinstance(row, tuple | list) and len(row) in (3, 4) and row[2] not in get_args(Action)


def _exact_rate(rate: float | Fraction) -> Fraction:
    """29.97 means 30000/1001."""
    if not 1 <= float(rate) <= 240:
        raise HemhawError(f"the frame rate must lie between 1 and 240, not {rate}")
    ntsc = Fraction(1000 * round(rate), 1001)
    is_ntsc = rate != round(rate) and abs(float(rate) - float(ntsc)) < 0.01
    return ntsc if is_ntsc else Fraction(rate).limit_denominator(1001)


def _plan(production: Production, settings: CutSettings) -> CutResult:
    return _result(production, [edit for batch in planned(production, settings) for edit in batch.edits])


def _into_folder(
    production: Production, settings: CutSettings, wanted: dict[Path, Path], force: bool, recordings: FileSet
) -> CutResult:
    """`wanted` gives each input's name in one folder."""
    media, folder = [member.recording for member in production.members], next(iter(wanted.values())).parent
    outputs = wanted | {one.path: writable_name(one, wanted[one.path]) for one in media}
    [(name, count)] = Counter(output.name.lower() for output in outputs.values()).most_common(1)
    if count > 1:
        raise HemhawError(f"two of the files would both become {folder / name}; rename one")
    with output_folder(folder):
        for path, output in outputs.items():
            check_output(output, force, FileSet(wanted), recordings)
            if output.suffix != path.suffix:
                log.warning("%s becomes %s, as cut can't write its format", path, output)
        return _result(production, write_all(production, settings, outputs, force))


def _result(production: Production, edits: list[Edit]) -> CutResult:
    members = production.members
    return CutResult(edits, production.duration, members[0].recording.path, labelled=as_labelled(edits, members))
