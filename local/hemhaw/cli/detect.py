"""Find the filled pauses in recordings: start, end, type and confidence."""

import argparse
import contextlib
import json
import logging
import os
import sys
from pathlib import Path

from hemhaw.api.batches import with_progress
from hemhaw.api.detect import LIVE_BLOCK, chosen_detector, detect_sources, stream_fillers
from hemhaw.audio.decode import WITHOUT_DELAY, decode_blocks
from hemhaw.cli.detection import add_commands_argument, add_detector_arguments, add_jobs_argument
from hemhaw.cli.output import add_output_arguments, write_output
from hemhaw.detector.loading import Detector
from hemhaw.detector.sources import find_sources
from hemhaw.errors import HemhawError
from hemhaw.formats.labels import BY_SUFFIX, FORMATS, ONE_RECORDING, SUFFIXES, labels_text
from hemhaw.formats.safe_output import FileSet, check_text_output, output_folder

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("audio", nargs="*", type=Path, metavar="AUDIO", help="audio or video files, folders, or data directories")
    add("--format", choices=FORMATS, help="default: by the suffix of -o, or else ctm")
    add_output_arguments(parser, "a file, or a folder to hold a file for each recording (default: stdout)")
    add_detector_arguments(parser)
    add("--transcript", type=Path, metavar="FILE", help="timed words or plain text, for a word-level --model")
    add_jobs_argument(parser)
    add_commands_argument(parser)
    add("--stream", action="store_true", help="follow audio on stdin, and print each filler as a line of JSON")
    add("--raw-rate", type=int, metavar="HZ", help="with --stream: stdin is raw 16-bit mono at this rate")


def run(args: argparse.Namespace) -> int:
    detector = chosen_detector(args.model, args.threshold, args.transcript)
    if args.stream:
        return _stream(args, detector)
    if not args.audio or args.raw_rate:
        raise HemhawError("give one or more recordings, or --stream to follow stdin")
    sources = find_sources(args.audio, args.run_commands)
    names = [name for source in sources for name in source.names]
    output: Path | None = args.output
    format = args.format or BY_SUFFIX.get(output.suffix.lower() if output and not output.is_dir() else "", "ctm")
    separate = format in ONE_RECORDING and len(names) > 1
    if separate and (not output or (output.suffix.lower() in BY_SUFFIX and not output.is_dir())):
        raise HemhawError(f"the {format} format holds one recording; give a folder with -o")
    folder = output if output and (separate or output.is_dir()) else None
    targets = {name: folder / f"{name.replace(os.sep, '_')}{SUFFIXES[format]}" for name in names} if folder else {}
    recordings = FileSet(source.path for source in sources)
    found, failed = [], 0
    with output_folder(folder) if folder else contextlib.nullcontext():
        for path in targets.values() or filter(None, [output]):
            check_text_output(path, args.force, FileSet([args.transcript]), recordings)
        results = detect_sources(sources, detector, args.channel, args.transcript, args.jobs)
        for item in with_progress(results, "Detecting", len(names)):
            if item.error:
                log.error("error: %s", item.error)
                failed += 1
            elif targets:
                write_output(labels_text([item.labelled], format), targets[item.name], args.force)
            else:
                found.append(item.labelled)
    if found:
        write_output(labels_text(found, format), output, args.force)
    return 1 if failed else 0


def _stream(args: argparse.Namespace, detector: Detector) -> int:
    if [path for path in args.audio if str(path) != "-"] or args.output or args.format not in (None, "json"):
        raise HemhawError("--stream reads stdin and prints JSON lines, so it takes no AUDIO, -o or --format")
    raw = {"sample_rate": str(args.raw_rate), "ch_layout": "mono"} if args.raw_rate else {}
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stdin:  # a buffer would wait until it is full
        blocks = decode_blocks(stdin, "stdin", LIVE_BLOCK, "s16le" if raw else None, {**WITHOUT_DELAY, **raw})
        for filler in stream_fillers(blocks, detector, args.channel):
            print(json.dumps(filler._asdict()), flush=True)
    return 0
