"""The command lines of the data directory tools in utils/. Their arguments follow Kaldi's."""

import argparse
import sys
from pathlib import Path

from hemhaw.corpora import data_tools
from hemhaw.errors import HemhawError
from hemhaw.formats.datadir import read_data_dir
from hemhaw.stages.making import show_log


def validate_data_dir(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    """List every fault of a data directory, with its file and line."""
    parser.add_argument("--read-audio", action="store_true", help="also decode the audio, running wav.scp's commands")
    parser.add_argument("folder", type=Path)
    options = parser.parse_args(arguments)
    data, faults = data_tools.find_faults(options.folder, options.read_audio)
    if faults:
        raise HemhawError("\n".join([f"{options.folder} has these faults (see utils/fix_data_dir.sh):", *faults]))
    print(f"{options.folder}: {len(data.utterances)} utterances, no faults")


def fix_data_dir(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    """Sort a data directory, save it as Kaldi wants it, and drop the utterances with faults. Keeps a backup."""
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args(arguments).folder
    data, faults, backup = data_tools.fix(folder)
    print(*faults, f"{folder}: kept {len(data.utterances)} utterances; the old files are in {backup}", sep="\n")


def split_data(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    """Split a data directory into folder/splitN/1 to N, keeping speakers and recordings whole if there are enough."""
    parser.add_argument("--per-utt", action="store_true", help="split by utterance, into folder/splitNutt")
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", type=int, metavar="N")
    options = parser.parse_args(arguments)
    extras = data_tools.read_extras([options.folder])
    parent = options.folder / f"split{options.parts}{'utt' * options.per_utt}"
    for number, part in enumerate(data_tools.split(read_data_dir(options.folder), options.parts, options.per_utt), 1):
        data_tools.write_new(parent / str(number), part, extras, force=True)  # only ever holds this tool's copies


def subset_data_dir(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    """Copy part of a data directory: N evenly spaced utterances, the first N, or those in a list."""
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--first", action="store_true", help="take the first N")
    choice.add_argument("--utt-list", type=Path, metavar="FILE", help="take these utterances, and give no N")
    choice.add_argument("--spk-list", type=Path, metavar="FILE", help="take these speakers, and give no N")
    parser.add_argument("--force", action="store_true", help="overwrite the output")
    parser.add_argument("source", type=Path)
    parser.add_argument("count", type=int, nargs="?", metavar="N")
    parser.add_argument("output", type=Path)
    options = parser.parse_args(arguments)
    listed = options.utt_list or options.spk_list
    if (options.count is None) == (listed is None):
        parser.error("give either N or a list")
    data = read_data_dir(options.source)
    if listed:
        keys = data_tools.listed_utterances(data, listed, by_speaker=bool(options.spk_list))
    else:
        keys = data_tools.some_utterances(data, options.count, first=options.first)
    if not keys:
        raise HemhawError("that would leave no utterances")
    data_tools.write_new(options.output, data.subset(keys), data_tools.read_extras([options.source]), options.force)


def combine_data(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    """Join data directories into a new one."""
    parser.add_argument("--force", action="store_true", help="overwrite the output")
    parser.add_argument("output", type=Path)
    parser.add_argument("sources", type=Path, nargs="+")
    options = parser.parse_args(arguments)
    joined = data_tools.combine({folder: read_data_dir(folder) for folder in options.sources})
    data_tools.write_new(options.output, joined, data_tools.read_extras(options.sources), options.force)


TOOLS = {tool.__name__: tool for tool in (validate_data_dir, fix_data_dir, split_data, subset_data_dir, combine_data)}


def main(words: list[str]) -> None:
    name, *arguments = words
    show_log()
    try:
        TOOLS[name](argparse.ArgumentParser(f"utils/{name}.sh", description=TOOLS[name].__doc__), arguments)
    except (HemhawError, OSError) as error:
        sys.exit(f"{name}: error: {error}")
