"""Run jobs on this machine, with the interface of Kaldi's run.pl.

Usage: run_local.sh [--max-jobs-run N] [--quiet true] [JOB=1:N] LOG COMMAND...
At most one job runs for each core, unless --max-jobs-run says otherwise. Other options, such as --mem, are ignored.
"""

import os
import re
import shlex
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from hemhaw.config import Options, split_arguments
from hemhaw.cores import cores
from hemhaw.errors import HemhawError

SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1"}
SUCCESS = "# Ended (code 0)"


class Request(NamedTuple):
    """A launcher's command line."""

    options: Options
    variable: str
    """What stands for the job's number, usually JOB. Empty for a single job."""
    numbers: range
    words: list[str]
    """The log, and then the command."""

    @classmethod
    def parse(cls, arguments: list[str], usage: str | None) -> "Request":
        if arguments in ([], ["--help"]):
            sys.exit(usage)
        options, words = split_arguments(arguments)
        variable, numbers = "", range(1, 2)
        if words and (array := re.fullmatch(r"(\w+)=([0-9]+)(?::([0-9]+))?", words[0])):
            variable, numbers = array[1], range(int(array[2]), int(array[3] or array[2]) + 1)
            more_options, words = split_arguments(words[1:])
            options |= more_options
        if not numbers or len(words) < 2 or words[0].startswith("-"):
            sys.exit(usage)
        if len(numbers) > 1 and variable not in words[0]:
            raise HemhawError(f"the jobs would share one log, since {words[0]} has no {variable} in it")
        if not re.fullmatch("[1-9][0-9]*", options.get("max-jobs-run", "1")):
            raise HemhawError("--max-jobs-run must be 1 or more")
        return cls(options, variable, numbers, words)

    def job(self, number: int | str) -> list[str]:
        return [word.replace(self.variable, str(number)) if self.variable else word for word in self.words]

    def log(self, number: int) -> Path:
        return Path(self.job(number)[0])

    def exit_if_failed(self, failed: list[int]) -> None:
        if failed:
            message = f"{len(failed)} of {len(self.numbers)} jobs failed; see {self.log(failed[0])}"
            sys.exit(1 if self.options.get("quiet") == "true" else message)


def run_job(log: Path, command: list[str]) -> int:
    # As with run.pl, an escaped | or > is for the job's shell. Every other word stays one word.
    line = " ".join(word if word in SHELL_OPERATORS else shlex.quote(word) for word in command)
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text(f"# {line}\n# Started at {time.ctime()} on {os.uname().nodename}\n", encoding="utf-8")
    started = time.monotonic()
    with log.open("a", encoding="utf-8") as file:  # Slurm appends to it too
        shell = ["bash", "-o", "pipefail", "-c", line]
        code = subprocess.run(shell, stdin=subprocess.DEVNULL, stdout=file, stderr=file, check=False).returncode
        ending = f"code {code}" if code >= 0 else f"code {128 - code}; signal {-code}"
        if code == -signal.SIGKILL:
            print("# Killed from outside, perhaps for want of memory", file=file)
        print(f"# Ended ({ending}) at {time.ctime()}, elapsed time {time.monotonic() - started:.0f} seconds", file=file)
    return code


def main(arguments: list[str]) -> None:
    request, interrupted = Request.parse(arguments, __doc__), threading.Event()
    signal.signal(signal.SIGINT, lambda *_: interrupted.set())  # Ctrl-C reaches the jobs too; stay to close their logs

    def has_failed(number: int) -> bool:
        return interrupted.is_set() or run_job(request.log(number), request.job(number)[1:]) != 0

    with ThreadPoolExecutor(int(request.options.get("max-jobs-run", cores()))) as pool:
        outcomes = list(pool.map(has_failed, request.numbers))
    if interrupted.is_set():
        raise KeyboardInterrupt
    request.exit_if_failed([number for number, failed in zip(request.numbers, outcomes, strict=True) if failed])
