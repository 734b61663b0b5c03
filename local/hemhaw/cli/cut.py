"""Remove the fillers from audio or video files, or mute them with room tone."""

import argparse
import logging
from collections import Counter
from pathlib import Path

from hemhaw.api.cut import PAUSE, CutResult, cut, cut_all
from hemhaw.api.cut_files import PLAN_SUFFIXES, RECORDING_SUFFIXES
from hemhaw.cli.detection import (
    add_clock_argument,
    add_detector_arguments,
    add_filler_labels_argument,
    add_jobs_argument,
)
from hemhaw.cli.output import write_output
from hemhaw.errors import HemhawError
from hemhaw.formats.labels import BY_SUFFIX, ONE_RECORDING, labels_text
from hemhaw.formats.labels.orders import Reason
from hemhaw.formats.safe_output import FileSet, check_text_output

OPTIONS = "cuts tier filler_labels clock mute over_music pause model threshold channel force"
log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("media", nargs="+", type=Path, metavar="FILE", help="audio or video files, or folders; they are never changed")
    meaning = (
        "a folder, or by its suffix a recording, a cut list (.csv, .txt) or a timeline (.xml, .fcpxml, .rpp, .edl)"
    )
    add("-o", "--output", metavar="PATH", help=meaning)
    add("--force", action="store_true", help="overwrite the output if it exists")
    add(
        "--together", action="store_true", help="the files are tracks of one timeline; subtitles and labels are retimed"
    )
    add("--mute", action="store_true", help="put room tone in place of each filler, so that the length stays")
    add("--over-music", action="store_true", help="cut fillers that have music under them too, though that is heard")
    add("--dry-run", action="store_true", help="write only the cut list: to stdout, unless -o names a label file")
    add("--cuts", type=Path, metavar="FILE", help="follow this cut list, or any label file, instead of the detector")
    add("--tier", default="", metavar="NAME", help="the TextGrid or ELAN tiers of --cuts, between commas")
    add_filler_labels_argument(parser)
    add_clock_argument(parser)
    add("--pause", type=float, default=PAUSE, metavar="SECONDS", help=f"silence to leave at a join (default: {PAUSE})")
    add("--frame-rate", type=float, metavar="FPS", help="for a timeline of sound, or of video without a steady rate")
    add_detector_arguments(parser)
    add_jobs_argument(parser)


def run(args: argparse.Namespace) -> int:
    if not args.output and not args.dry_run:
        raise HemhawError("give an output with -o, or --dry-run to see the cut list")
    format = BY_SUFFIX.get(Path(args.output).suffix.lower()) if args.output and not Path(args.output).is_dir() else None
    output = None if args.dry_run and not format else args.output
    options = {name: getattr(args, name) for name in OPTIONS.split()}
    is_batch = not args.together and (len(args.media) > 1 or args.media[0].is_dir())
    if is_batch:
        if output:
            _check_batch_output(Path(output), format, args)
        results = cut_all(args.media, None if format else output, jobs=args.jobs, **options)
    else:
        results = [cut(args.media, output, together=args.together, frame_rate=args.frame_rate, **options)]
    labelled = [one for result in results for one in result.labelled]
    if labelled and (not output or (is_batch and format)):
        write_output(labels_text(labelled, format or "csv"), Path(output) if output else None, args.force)
    for result in results:
        _summarise(result, f"{result.path}: " * is_batch, is_plan=bool(not output or format))
    if not args.over_music and any(Reason.MUSIC in edit.note for result in results for edit in result.edits):
        log.info("a cut through music would be heard; --over-music makes those cuts too")
    return int(any(result.error for result in results))


def _check_batch_output(output: Path, format: str | None, args: argparse.Namespace) -> None:
    if format and format not in ONE_RECORDING:
        check_text_output(output, args.force, FileSet([args.cuts]), FileSet(args.media))
    elif not output.is_dir() and output.suffix.lower() in (*RECORDING_SUFFIXES, *PLAN_SUFFIXES):
        raise HemhawError(
            f"{output} can't hold several recordings that are cut one by one; give a folder or a .csv, "
            "or pass --together if they are tracks of one timeline"
        )


def _summarise(result: CutResult, prefix: str, is_plan: bool) -> None:
    if result.error:
        log.error("error: %s", result.error)
        return
    for edit in result.edits:
        if edit.action == "keep" and not is_plan:
            log.info(
                "%skept at %s%s: %s",
                prefix,
                _clock(edit.start),
                f" in {edit.recording}" * bool(edit.recording),
                edit.note,
            )
    counts = Counter(edit.action for edit in result.edits)
    summary = "would cut %d, mute %d and keep %d" if is_plan else "cut %d, muted %d and kept %d"
    lengths = _clock(result.duration), _clock(result.new_duration)
    log.info(f"%s{summary}; length %s -> %s", prefix, counts["cut"], counts["mute"], counts["keep"], *lengths)


def _clock(seconds: float) -> str:
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes // 60}:{minutes % 60:02}:{hundredths / 100:05.2f}"
