"""A step's output folder: begun as <name>.partial, and put in place only when it is whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from hemhaw.errors import HemhawError
from hemhaw.stages.locks import lock
from hemhaw.stages.stamps import LOGS, STAMP, Stamp, read_stamp, same_work, write_stamp
from hemhaw.stages.step import Step

STEP_LOCK, JOB_LOCK = ".lock", ".job_lock"


@contextmanager
def building(step: Step, stamp: Stamp, afresh: bool) -> Iterator[None]:
    """Inside, `step.out` is empty but for the scratch files of a killed run that was doing the same work."""
    step.out.mkdir(parents=True, exist_ok=True)
    if not (step.out / STAMP).exists() and _entries(step.out):
        raise HemhawError(f"{step.out} was not written by hemhaw and won't be replaced; move it away")
    with lock(step.out / STEP_LOCK, f"another run is making {step.final}; wait for it"):
        with lock_as_job(step):
            resumable = same_work(read_stamp(step.out), stamp) and not afresh
            kept = {STAMP, STEP_LOCK, JOB_LOCK, *([step.scratch.name, LOGS] if resumable else [])}
            if not resumable:
                write_stamp(step.out, {})  # a kill must not leave half of the scratch files to be resumed from
            for path in step.out.iterdir():
                if path.name not in kept:
                    _remove(path)
            step.scratch.mkdir(exist_ok=True)
            write_stamp(step.out, stamp)
        yield
        _publish(step, stamp)
    shutil.rmtree(step.out, ignore_errors=True)  # only now, since NFS keeps the name of an open file


def lock_as_job(step: Step) -> BinaryIO:
    """A step that runs as one job holds this, since a cluster's job can outlive the run that sent it."""
    return lock(step.out / JOB_LOCK, f"a job of an earlier run is still making {step.final}; cancel it, or wait")


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _written(folder: Path) -> list[Path]:
    tops = [path for path in folder.iterdir() if not path.name.startswith(".")]
    return sorted([*tops, *(path for top in tops for path in top.rglob("*"))])


def _entries(folder: Path) -> list[str]:
    return [str(path.relative_to(folder)) for path in _written(folder) if not path.is_dir()]


def _publish(step: Step, stamp: Stamp) -> None:
    """Only what an earlier run of a step wrote is ever removed from the folder."""
    partial, final = step.out, step.final
    if (partial / "q").is_dir():  # Kaldi's queue.pl and slurm.pl leave their scripts beside the logs
        _remove(partial / LOGS / "q")
        (partial / "q").rename(partial / LOGS / "q")
    entries = _entries(partial)
    final.mkdir(exist_ok=True)
    owned = set(read_stamp(final).get("entries", []))
    for name in entries:
        if os.path.lexists(final / name) and owned.isdisjoint([name, *map(str, Path(name).parents)]):
            raise HemhawError(f"{final / name} was not written by hemhaw and won't be replaced; move it away")
    # Until the last line, the stamp tells readers that this folder is not whole.
    write_stamp(final, {**stamp, "entries": sorted({*owned, *entries}), "done": False})
    for name in owned:
        _remove(final / name)
    for folder in sorted({final / parent for name in owned for parent in Path(name).parents[:-1]}, reverse=True):
        if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
            folder.rmdir()
    for path in _written(partial):
        if path.is_dir():
            (final / path.relative_to(partial)).mkdir(exist_ok=True)
        else:
            shutil.move(path, final / path.relative_to(partial))
    write_stamp(final, {**stamp, "entries": entries, "done": True})
    write_stamp(partial, {})
