"""The options of every command that runs a detector."""

import argparse
from pathlib import Path

from hemhaw.threads import MOST_THREADS


def add_detector_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", type=Path, metavar="PACK", help="large, or a pack from stage 13 (default: the shipped detector)")
    add("--threshold", type=float, metavar="X", help="the least confidence to count, from 0 to 1 (default: the pack's)")
    add("--channel", type=int, metavar="N", help="hear only this channel, counted from 1 (default: all)")


def add_jobs_argument(parser: argparse.ArgumentParser) -> None:
    meaning = f"recordings at a time (default: one for each core, up to {MOST_THREADS})"
    parser.add_argument("--jobs", type=int, metavar="N", help=meaning)


def add_commands_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--run-commands", action="store_true", help="run the shell commands in a data directory's wav.scp"
    )


def add_filler_labels_argument(parser: argparse.ArgumentParser) -> None:
    meaning = "other labels that mark a filler"
    parser.add_argument("--filler-labels", type=lambda text: text.split(","), default=[], metavar="A,B", help=meaning)


def add_clock_argument(parser: argparse.ArgumentParser) -> None:
    meaning = "whose times the list has, if the sound starts late or has gaps and the list does not say"
    parser.add_argument("--clock", choices=("player", "0.1.0"), help=meaning)
