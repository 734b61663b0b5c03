"""hemhaw-step, the program behind every script in steps/ and utils/.

A run with nothing to do starts it some forty times, so it imports next to nothing until there is work.
"""

import importlib
import os
import sys
from pathlib import Path

from hemhaw.config import split_arguments
from hemhaw.errors import HemhawError
from hemhaw.stages import stamps
from hemhaw.stages.dependencies import dependencies, hash_files
from hemhaw.stages.options import step_options, take_running_options

# The modules whose main() takes the rest of the command line, and what their errors are signed with.
PROGRAMS = {
    "--drive": ("driver", "run.sh"),
    "--job": ("worker", "job"),
    "--launch": ("launcher", "run_local.sh"),
    "--slurm": ("slurm", "run_slurm.sh"),
    "--data-tool": ("data_tools", "utils"),
}


def run_step(name: str, arguments: list[str]) -> None:
    if not arguments or arguments[0] in ("-h", "--help"):
        from hemhaw.stages.making import usage

        print(usage(name))
        sys.exit(0 if arguments else 1)
    given, paths = split_arguments(arguments)
    if not paths:
        raise HemhawError("no output folder given; see --help")
    running = take_running_options(name, given)
    options = step_options(name, given)
    *inputs, final = map(Path, paths)
    _check_inputs(inputs, final)
    old = stamps.read_stamp(final)
    files = hash_files(dependencies(name, options, inputs, final), old.get("files", {}))
    stamp = {"call": [name, options, paths[:-1]], "files": files}
    if running["force"] == "false" and stamps.same_work(old, stamp) and stamps.is_whole(final, old):
        if files != old["files"] and os.access(final, os.W_OK):  # only their times differ; don't read them again
            stamps.write_stamp(final, old | stamp)
        print(f"{name}: {final} is up to date", file=sys.stderr)
        return
    from hemhaw.stages.making import make

    make(name, options, inputs, final, running, stamp)


def _check_inputs(inputs: list[Path], final: Path) -> None:
    for path in inputs:
        if not path.exists() or not stamps.read_stamp(path).get("done", True):
            raise HemhawError(f"{path} is missing or unfinished; run the step that makes it first")
        if final.exists() and path.samefile(final):
            raise HemhawError(f"{path} is an input, and can't be the output too")
    if final.exists() and not final.is_dir():
        raise HemhawError(f"{final} is a file; the last argument is the output folder")


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":  # the paths in data directories are UTF-8, whatever the locale
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # As in a job: BLAS rounds its sums differently on several threads, and results must not depend on the cores.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    name, *arguments = sys.argv[1:] or ["--help"]
    try:
        if name in PROGRAMS:
            module, name = PROGRAMS[name]
            importlib.import_module(f"hemhaw.stages.{module}").main(arguments)
        elif name.isidentifier():
            run_step(name, arguments)
        else:
            sys.exit("Usage: hemhaw-step <step> [options] <inputs> <output-dir>")
    except (HemhawError, OSError) as error:
        sys.exit(f"{name}: error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
