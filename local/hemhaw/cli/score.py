"""Compare detections with reference labels, by the overlap, collar and gap protocols."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import get_args

from hemhaw.api.score import COLLARS, Unlisted, score
from hemhaw.cli.detection import add_commands_argument, add_filler_labels_argument
from hemhaw.cli.output import add_output_arguments, write_output
from hemhaw.formats.safe_output import FileSet, check_text_output
from hemhaw.scoring.events import COLUMNS, EventScore


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("reference", type=Path, metavar="REF", help="a label file, a folder of them, or a data or alignment directory")
    add("hypothesis", type=Path, metavar="HYP", help="the detections: a label file, or a folder of them")
    add("--threshold", type=float, metavar="X", help="leave out detections whose confidence is lower")
    add("--collar", type=float, action="append", metavar="SECONDS", help="may be repeated (default: 0.1 and 0.2)")
    add("--language", default="en", help="whose filler list tells fillers from words, or your own list (default: en)")
    add_filler_labels_argument(parser)
    add("--tier", default="", help="the TextGrid or ELAN tiers of REF, between commas")
    add("--hyp-tier", default="", metavar="TIER", help="those of HYP")
    add("--hours", type=float, help="the length of the audio, for false alarms an hour when REF is label files")
    add("--unlisted", choices=get_args(Unlisted), default="error", help="how to take recordings that only HYP has")
    add("--format", choices=("text", "json"), default="text")
    add_commands_argument(parser)
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.output:
        check_text_output(args.output, args.force, FileSet([args.reference, args.hypothesis]))
    scores = score(
        args.reference,
        args.hypothesis,
        threshold=args.threshold,
        collars=args.collar or COLLARS,
        language=args.language,
        filler_labels=args.filler_labels,
        tier=args.tier,
        hypothesis_tier=args.hyp_tier,
        hours=args.hours,
        unlisted=args.unlisted,
        run_commands=args.run_commands,
    )
    write_output(_as_json(scores) if args.format == "json" else _as_text(scores), args.output, args.force)
    return 0


def _as_json(scores: dict[str, EventScore]) -> str:
    rates = ("precision", "recall", "f1")
    entries = {name: asdict(one) | {rate: getattr(one, rate) for rate in rates} for name, one in scores.items()}
    return json.dumps(entries, indent=2) + "\n"


def _as_text(scores: dict[str, EventScore]) -> str:
    """A column for each protocol."""
    columns = [[name, *("-" if cell is None else str(cell) for cell in one.cells())] for name, one in scores.items()]
    widths = [max(map(len, column)) + 2 for column in columns]
    return "".join(
        heading.ljust(max(map(len, COLUMNS))) + "".join(map(str.rjust, cells, widths)) + "\n"
        for heading, *cells in zip(["", *COLUMNS], *columns, strict=True)
    )
