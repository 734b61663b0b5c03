"""Find, study and insert filled pauses ("uh", "um")."""

import argparse
import importlib
import logging
import os
import sys

from hemhaw.errors import HemhawError

# Only the chosen command's module is imported, which keeps start-up short.
COMMANDS = {
    "detect": "find the fillers in recordings",
    "insert": "put fillers into text",
    "cut": "remove or mute the fillers in audio or video",
    "report": "make a page to look at and listen to the fillers, or a table of them",
    "restore": "put fillers back into a transcript that lacks them",
    "score": "compare detections with reference labels",
    "init": "make a folder in which to run the recipe",
}


def main() -> None:
    # Before numpy loads: our matrices are small, and its threads would only compete with the recordings' own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.basicConfig(format="hemhaw: %(message)s")
    logging.getLogger("hemhaw").setLevel(logging.INFO)
    parser = argparse.ArgumentParser(prog="hemhaw", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary)
        if sys.argv[1:2] == [name]:
            module = importlib.import_module(f"hemhaw.cli.{name}")
            command.description = module.__doc__
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args()
    try:
        sys.exit(arguments.run(arguments))
    except BrokenPipeError:  # as in `hemhaw detect ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (HemhawError, OSError) as error:
        sys.exit(f"hemhaw {arguments.command}: error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
