"""Remove the fillers from an audio or video file, or mute them with room tone."""

import argparse
import logging
from collections import Counter
from pathlib import Path

from hemhaw.api.cut import PAUSE, CutResult, cut
from hemhaw.cli.detection import add_detector_arguments, add_filler_labels_argument
from hemhaw.cli.output import add_output_arguments, write_output
from hemhaw.editing.cut_list import cut_list_text
from hemhaw.errors import HemhawError
from hemhaw.formats.labels import BY_SUFFIX

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("media", type=Path, metavar="MEDIA", help="an audio or video file; it is never changed")
    add_output_arguments(
        parser, "by its suffix: a recording, a cut list (.csv; .txt for Audacity) or a timeline (.edl, .fcpxml)"
    )
    add("--mute", action="store_true", help="put room tone in place of each filler, so that the length stays")
    add("--dry-run", action="store_true", help="write only the cut list: to stdout, unless -o names a label file")
    add("--cuts", type=Path, metavar="FILE", help="follow this cut list, or any label file, instead of the detector")
    add("--tier", default="", metavar="NAME", help="the TextGrid or ELAN tiers of --cuts, between commas")
    add_filler_labels_argument(parser)
    add("--pause", type=float, default=PAUSE, metavar="SECONDS", help=f"silence to leave at a join (default: {PAUSE})")
    add("--frame-rate", type=float, metavar="FPS", help="for a timeline of sound without video (default: 30)")
    add_detector_arguments(parser)


def run(args: argparse.Namespace) -> int:
    output: Path | None = args.output
    if not output and not args.dry_run:
        raise HemhawError("give an output with -o, or --dry-run to see the cut list")
    if output and args.dry_run and output.suffix.lower() not in BY_SUFFIX:
        output = None
    names = ("cuts", "tier", "filler_labels", "mute", "pause", "model", "threshold", "channel", "frame_rate", "force")
    result = cut(args.media, output, **{name: getattr(args, name) for name in names})
    if not output:
        write_output(cut_list_text(result.edits, args.media, result.duration, "csv"), None)
    _summarise(result, is_plan=not output or output.suffix.lower() in BY_SUFFIX)
    return 0


def _summarise(result: CutResult, is_plan: bool) -> None:
    for edit in result.edits:
        if edit.action == "keep" and not is_plan:
            log.info("kept at %s: %s", _clock(edit.start), edit.note)
    counts = Counter(edit.action for edit in result.edits)
    summary = "would cut %d, mute %d and keep %d" if is_plan else "cut %d, muted %d and kept %d"
    lengths = _clock(result.duration), _clock(result.new_duration)
    log.info(f"{summary}; length %s -> %s", counts["cut"], counts["mute"], counts["keep"], *lengths)


def _clock(seconds: float) -> str:
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes // 60}:{minutes % 60:02}:{hundredths / 100:05.2f}"
