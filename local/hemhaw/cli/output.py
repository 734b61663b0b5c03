"""-o and --force, which every command shares."""

import argparse
import sys
from pathlib import Path

from hemhaw.formats.safe_output import write_file


def add_output_arguments(parser: argparse.ArgumentParser, meaning: str = "write here instead of to stdout") -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="PATH", help=meaning)
    parser.add_argument("--force", action="store_true", help="overwrite the output if it exists")


def write_output(text: str, path: Path | None = None, force: bool = False) -> None:
    """Write UTF-8 in any locale, with line ends untouched. Pass `path` through `check_text_output` first."""
    data = text.encode("utf-8", "surrogateescape")
    if path is None:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    else:
        write_file(path, data, force)
