"""Sending a step's tasks through $cmd, and waiting for their files."""

import itertools
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hemhaw.errors import HemhawError
from hemhaw.stages.options import LOCAL

OUR_LAUNCHERS = {LOCAL: "--launch", "run_slurm.sh": "--slurm"}  # these work without utils/ on PATH
# Without these, glibc hands every large array back to the system, which costs the neural jobs a sixth of their time.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**28), "MALLOC_TRIM_THRESHOLD_": str(2**29)}
PROGRESS_SECONDS = 15
LOG_LINES_SHOWN = 15


def is_local(cmd: str) -> bool:
    return Path(_words(cmd)[0]).name == LOCAL


def _words(cmd: str) -> list[str]:
    try:
        return shlex.split(cmd) or [LOCAL]
    except ValueError as error:
        raise HemhawError(f"--cmd {cmd}: {error}") from None


def _threads(cmd: str) -> int:
    """The cores that each job is given."""
    words = [part for word in _words(cmd) for part in word.replace("_", "-").split("=", 1)]
    asked = [value for name, value in itertools.pairwise(words) if name == "--num-threads" and value.isdecimal()]
    return max(1, int(asked[-1])) if asked and not is_local(cmd) else 1


@dataclass(frozen=True)
class Tasks:
    folder: Path
    """Item number n ends as the file `folder`/n."""
    logs: Path
    call: dict[str, Any]
    """What worker.py needs: the step, the task and the items."""

    def run(self, nj: int, cmd: str, echo: bool) -> list[Path]:
        """Produce the files that are still missing, in at most `nj` jobs."""
        self.folder.mkdir(parents=True, exist_ok=True)
        if pending := self._pending():
            shares = [pending[job::nj] for job in range(min(nj, len(pending)))]
            self._clear_earlier_try(pending)
            # Jobs stop when this file is gone, so none that outlives its run can write into a later one.
            orders = self.folder / f"orders-{os.urandom(4).hex()}.json"
            orders.write_text(json.dumps({**self.call, "shares": shares, "threads": _threads(cmd)}), encoding="utf-8")
            try:
                self._wait(self._launch(cmd, len(shares), orders), echo)
            finally:
                orders.unlink(missing_ok=True)
            self._check(shares, cmd)
        return [self.folder / str(index) for index in range(len(self.call["items"]))]

    def _pending(self) -> list[int]:
        # NFS remembers that a file was missing, but lists a folder afresh.
        present = {path.name for path in self.folder.iterdir()}
        return [index for index in range(len(self.call["items"])) if str(index) not in present]

    def _log(self, job: int | str) -> Path:
        return self.logs / f"{self.folder.name}.{job}.log"

    def _clear_earlier_try(self, pending: list[int]) -> None:
        unfinished = set(map(str, pending))
        for path in [*self.folder.glob("orders-*"), *self.logs.glob(self._log("*").name)]:
            path.unlink()
        for path in self.folder.glob("*.*"):
            if path.name.partition(".")[0] in unfinished and path.is_file():
                path.unlink(missing_ok=True)

    def _launch(self, cmd: str, count: int, orders: Path) -> subprocess.Popen[bytes]:
        self.logs.mkdir(exist_ok=True)
        search_path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
        launcher, *options = _words(cmd)
        if not (launcher in OUR_LAUNCHERS or shutil.which(launcher, path=search_path)):
            raise HemhawError(f"can't run the launcher {launcher} (from --cmd or conf/cmd.sh); is it on PATH?")
        # Kaldi's launchers can't take spaces in a log's name, so keep the names of parent folders out of it.
        orders_name, variable = os.path.relpath(orders), "JOB"
        while variable in orders_name:  # launchers replace it wherever it stands
            variable += "X"
        command = [
            *(["hemhaw-step", OUR_LAUNCHERS[launcher]] if launcher in OUR_LAUNCHERS else [launcher]),
            *(*options, f"{variable}=1:{count}", os.path.relpath(self._log(variable))),
            *("hemhaw-step", "--job", variable, orders_name),
        ]
        return subprocess.Popen(command, env={**KEEP_FREED_MEMORY, **os.environ, "PATH": search_path})

    def _wait(self, launcher: subprocess.Popen[bytes], echo: bool) -> None:
        news = self._log_lines() if echo else self._counts()
        while launcher.returncode is None:
            try:
                launcher.wait(PROGRESS_SECONDS)
            except subprocess.TimeoutExpired:
                pass
            except KeyboardInterrupt:
                launcher.send_signal(signal.SIGINT)
                launcher.wait()  # for it to cancel its jobs
                raise
            if echo or launcher.returncode is None:
                sys.stderr.write(next(news))

    def _counts(self) -> Iterator[str]:
        """Each time, a line on the progress, if there is any."""
        started, total, shown = time.monotonic() - PROGRESS_SECONDS, len(self.call["items"]), -1
        while True:
            done, seconds = total - len(self._pending()), time.monotonic() - started
            yield f"  {self.folder.name}: {done} of {total} after {seconds:.0f} s\n" if done != shown else ""
            shown = done

    def _log_lines(self) -> Iterator[str]:
        """Each time, what the first job has logged since the last."""
        shown = 0
        while True:
            lines = self._read_log(1)
            yield "".join(f"{line}\n" for line in lines[shown:] if line.startswith("  "))
            shown = len(lines)

    def _read_log(self, job: int) -> list[str]:
        log = self._log(job)
        return log.read_text(encoding="utf-8", errors="replace").splitlines() if log in self.logs.iterdir() else []

    def _check(self, shares: list[list[int]], cmd: str) -> None:
        missing = set(self._pending())
        failed = [job for job, share in enumerate(shares, 1) if missing.intersection(share)]
        for job in failed:
            if lines := self._read_log(job):
                others = f", as did {len(failed) - 1} more" if failed[1:] else ""
                heading = f"job {job} of {len(shares)} failed{others}. The end of {self._log(job)}:"
                raise HemhawError("\n".join([heading, *lines[-LOG_LINES_SHOWN:]]))
        if failed:
            raise HemhawError(f"job {failed[0]} of {len(shares)} left no log, so `{cmd}` did not start it")
