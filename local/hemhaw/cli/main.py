"""Find, study and insert filled pauses ("uh", "um")."""

import argparse
import importlib
import logging
import os
import signal
import sys

from hemhaw.errors import HemhawError
from hemhaw.formats.safe_output import discard_unfinished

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
SHOW_CURSOR = b"\x1b[?25h\n"  # which a progress bar hides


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
    for stop in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, _stop)
    try:
        sys.exit(arguments.run(arguments))
    except BrokenPipeError:  # as in `hemhaw detect ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (HemhawError, OSError) as error:
        sys.exit(f"hemhaw {arguments.command}: error: {error}")


def _stop(number: int, frame: object) -> None:
    """At once: an exception would wait for the other threads to finish their recordings."""
    discard_unfinished()
    if os.isatty(2):
        os.write(2, SHOW_CURSOR)
    os._exit(128 + number)
