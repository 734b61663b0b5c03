"""Run jobs as a Slurm array and wait for them, with the interface of Kaldi's run.pl.

Usage: run_slurm.sh [--mem 2G] [--gpu N] [--num-threads N] [--max-jobs-run N] [JOB=1:N] LOG COMMAND...
Any other --name value, such as --partition long or --time 4:00:00, goes to sbatch. Ctrl-C cancels the jobs.
"""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from hemhaw.errors import HemhawError
from hemhaw.stages.launcher import SUCCESS, Request

# The states in squeue(1) that a job does not leave.
ENDED = {
    "BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT",
}  # fmt: skip
ADVICE = {"OUT_OF_MEMORY": "; raise --mem in conf/cmd.sh", "TIMEOUT": "; raise --time in conf/cmd.sh"}
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# squeue(1) asks programs to call it seldom, so the pause grows with the time waited.
SHORTEST_PAUSE, LONGEST_PAUSE, PAUSE_SHARE = 0.5, 30.0, 0.2
PATIENCE_SECONDS = 30  # before saying why jobs have not started


def _slurm(*command: str, script: str = "") -> subprocess.CompletedProcess[str]:
    # A user's own filters, such as SQUEUE_PARTITION, would hide our jobs.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("SQUEUE_", "SCANCEL_"))}
    # In its own session, so that Ctrl-C can't stop sbatch between submitting and printing the id.
    return subprocess.run(
        command, input=script, env=environment, capture_output=True, text=True, start_new_session=True, check=False
    )


def _sbatch_options(request: Request) -> list[str]:
    options = dict(request.options)
    limit = f"%{options.pop('max-jobs-run')}" if "max-jobs-run" in options else ""
    if (gpus := options.pop("gpu", "0")) != "0":
        options["gres"] = f"gpu:{gpus}"
    if "num-threads" in options:
        options["cpus-per-task"] = options.pop("num-threads")
    # What Slurm itself says, such as why it killed a job, goes into that job's log. In its patterns, % is special.
    pieces = request.job("\0")[0].split("\0")
    pieces[0] = os.path.join(Path.cwd(), pieces[0])  # noqa: PTH118 (keeps a final slash)
    ours = {
        "job-name": Path(request.words[0]).name.partition(".")[0],
        "array": f"{request.numbers[0]}-{request.numbers[-1]}{limit}",
        "output": "%a".join(piece.replace("%", "%%") for piece in pieces),
        "open-mode": "append",
    }
    return [f"--{name}={value}" for name, value in (ours | options).items()]


def _submit(request: Request) -> list[str]:
    """The array's id, and then its --clusters option if it has one."""
    for number in request.numbers:
        request.log(number).parent.mkdir(parents=True, exist_ok=True)
        request.log(number).unlink(missing_ok=True)
    program = shlex.join([sys.executable, "-c", "from hemhaw.stages.runner import main; main()", "--launch"])
    array = f'{request.variable}="$SLURM_ARRAY_TASK_ID"' if request.variable else ""
    script = f"#!/bin/sh\nexec {program} --quiet true {array} {shlex.join(request.words)}\n"
    result = _slurm("sbatch", "--parsable", *_sbatch_options(request), script=script)
    if result.returncode:
        raise HemhawError(f"Slurm refused the jobs; see conf/cmd.sh\n{result.stderr.strip()}")
    array_id, _, cluster = result.stdout.split()[-1].partition(";")
    return [array_id, *([f"--clusters={cluster}"] if cluster else [])]


def _wait(array: list[str], stops: list[int]) -> dict[int, str]:
    """The last state seen of each job, once all have ended or a signal has come."""
    states: dict[int, str] = {}
    started, said = time.monotonic(), set[str]()
    while True:
        waited = time.monotonic() - started
        wake = time.monotonic() + min(max(SHORTEST_PAUSE, PAUSE_SHARE * waited), LONGEST_PAUSE)
        while not stops and time.monotonic() < wake:
            time.sleep(0.1)
        if stops:
            return states
        result = _slurm(
            "squeue", "--noheader", "--array", "--states=all", "--format=%K|%T|%r", f"--jobs={array[0]}", *array[1:]
        )
        rows = [line.strip().split("|", 2) for line in result.stdout.splitlines() if line.count("|") >= 2]
        states |= {int(number): state for number, state, _ in rows if number.isdecimal()}
        # Slurm forgets a job some minutes after its end. Any other error, as when it restarts, is waited out.
        if result.returncode and "Invalid job id" not in result.stderr:
            news = f"can't ask Slurm, and will try again: {result.stderr.strip()}"
        elif all(state in ENDED for _, state, _ in rows):
            return states
        else:
            is_stuck = waited > PATIENCE_SECONDS and all(state != "RUNNING" for _, state, _ in rows)
            news = next((f"waiting ({why})" for _, state, why in rows if state == "PENDING" and is_stuck), "")
        if news and news not in said:
            print(f"  job {array[0]}: {news}", file=sys.stderr)
            said.add(news)


def _has_failed(log: Path, state: str, job_id: str) -> bool:
    """A job that Slurm killed or never started wrote no last line, so it gets one here."""
    if state == "COMPLETED":
        return False
    text = log.read_text(encoding="utf-8", errors="replace") if log in log.parent.iterdir() else ""
    if state not in ENDED and text.rstrip().rpartition("\n")[2].startswith(SUCCESS):  # forgotten before we saw it end
        return False
    # A job that is cancelled while it waits leaves squeue's list at once.
    unseen = "ended for a reason that Slurm has forgotten" if text else "CANCELLED before it started"
    with log.open("a", encoding="utf-8") as file:
        ending = f"{state}{ADVICE.get(state, '')}" if state in ENDED else unseen
        print(f"# Slurm job {job_id} at {time.ctime()}: {ending}", file=file)
    return True


def main(arguments: list[str]) -> None:
    request = Request.parse(arguments, __doc__)
    if not shutil.which("sbatch"):
        raise HemhawError("sbatch is not on PATH; run this on the cluster, or choose run_local.sh in conf/cmd.sh")
    stops: list[int] = []
    for stop in STOP_SIGNALS:
        if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, lambda number, _: stops.append(number))
    array = _submit(request)
    states = _wait(array, stops)
    if stops:
        result = _slurm("scancel", *array[1:], array[0])
        outcome = f"could not be cancelled: {result.stderr.strip()}" if result.returncode else "cancelled"
        print(f"  job {array[0]}: {outcome}", file=sys.stderr)
        sys.exit(128 + stops[0])
    request.exit_if_failed(
        [n for n in request.numbers if _has_failed(request.log(n), states.get(n, ""), f"{array[0]}_{n}")]
    )
