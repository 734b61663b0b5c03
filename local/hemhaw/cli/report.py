"""Count fillers and silent pauses, in a table or on a page where each filler can be heard and checked."""

import argparse
import logging
from pathlib import Path

from hemhaw.api.report import SHORTEST_PAUSE, report
from hemhaw.cli.detection import (
    add_clock_argument,
    add_commands_argument,
    add_detector_arguments,
    add_filler_labels_argument,
    add_jobs_argument,
)
from hemhaw.cli.output import add_output_arguments, write_output

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("audio", nargs="+", type=Path, metavar="AUDIO", help="audio or video files, folders, or data directories")
    add_output_arguments(parser, "the page (.html) or the table (.csv) (default: the table, to stdout)")
    add("--csv", type=Path, metavar="PATH", help="write the table here, besides the page")
    add("--labels", type=Path, metavar="FILE", help="take the fillers from this label file, such as a page has saved")
    add("--tier", default="", metavar="NAME", help="the TextGrid or ELAN tiers of --labels, between commas")
    add_filler_labels_argument(parser)
    add_clock_argument(parser)
    add("--shortest-pause", type=float, default=SHORTEST_PAUSE, metavar="SECONDS", help="default: %(default)s")
    add("--no-clips", dest="clips", action="store_false", help="put no audio and no words in the page")
    add_detector_arguments(parser)
    add_jobs_argument(parser)
    add_commands_argument(parser)


def run(args: argparse.Namespace) -> int:
    names = "csv labels tier filler_labels clock shortest_pause clips model threshold channel jobs run_commands force"
    result = report(args.audio, args.output, **{name: getattr(args, name) for name in names.split()})
    for error in result.errors:
        log.error("error: %s", error)
    if not (args.output or args.csv):
        write_output(result.csv, None)
    return 1 if result.errors else 0
