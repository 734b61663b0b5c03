"""Put fillers ("uh", "um") into text where a speaker would. The words and lines come back unchanged."""

import argparse
import dataclasses
import json
import logging
import sys
from pathlib import Path

from hemhaw.api.insert import Options, insert_details
from hemhaw.cli.output import add_output_arguments, write_output
from hemhaw.errors import HemhawError
from hemhaw.formats.limits import MAX_INSERT_CHARACTERS
from hemhaw.formats.safe_output import FileSet, check_text_output
from hemhaw.formats.text import decode
from hemhaw.insertion.inserter import NATURAL_RATE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text_file", nargs="?", type=Path, metavar="TEXT_FILE", help="default: standard input")
    rule = parser.add_mutually_exclusive_group()
    rule.add_argument("--rate", type=float, metavar="N", help=f"sample N per 100 words (default: {NATURAL_RATE:g})")
    rule.add_argument("--count", type=int, metavar="N", help="the N likeliest places in each sentence")
    rule.add_argument("--dp", type=float, metavar="X", help="Tomalin et al.'s disfluency parameter, from 0 to 1")
    rule.add_argument("--threshold", type=float, metavar="P", help="every place whose probability is above P")
    parser.add_argument(
        "--assume-filler", action="store_true", help="with --threshold: take it that each sentence has a filler"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="another seed gives another sample")
    parser.add_argument("--fillers", metavar="LIST", help="of uh,um,oh,uhum,uhu,hm,ah, or all (default: uh,um)")
    parser.add_argument("--template", metavar="TEXT", help="how to write a filler, such as '{}...' or just '{}'")
    parser.add_argument("--nbest", type=int, default=0, metavar="N", help="list N versions of each sentence")
    parser.add_argument("--format", choices=["text", "json"], default="text", help="json adds places and probabilities")
    parser.add_argument("--model", type=Path, metavar="PACK", help="a pack from stage 13, instead of the shipped model")
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.output:
        check_text_output(args.output, args.force, FileSet([args.text_file]))
    options = {name: getattr(args, name) for name in Options.__annotations__}
    result = insert_details(_read(args.text_file), nbest=args.nbest, **options)
    if args.format == "json":
        output = json.dumps(dataclasses.asdict(result), ensure_ascii=False, indent=1) + "\n"
    elif args.nbest:
        output = "".join(f"{one.sentence}\t{one.rank}\t{one.probability}\t{one.text}\n" for one in result.alternatives)
    else:
        output = result.text
        if output.strip() and not result.fillers and {args.rate, args.count, args.dp, args.threshold} == {None}:
            logging.getLogger(__name__).info("so short a text drew no filler; --count 1 puts one in each sentence")
    write_output(output, args.output, args.force)
    return 0


def _read(path: Path | None) -> str:
    from_stdin = path is None or str(path) == "-"
    name, limit = "standard input" if from_stdin else str(path), 4 * MAX_INSERT_CHARACTERS
    with open(sys.stdin.fileno() if from_stdin else name, "rb", closefd=not from_stdin) as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise HemhawError(f"{name}: longer than the limit of {MAX_INSERT_CHARACTERS:,} characters; split it")
    return decode(data, name)
