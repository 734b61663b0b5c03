"""Running a step that has work to do: in this process, or as one job on a cluster."""

import importlib
import inspect
import logging
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hemhaw.config import Options, parse_settings
from hemhaw.errors import HemhawError
from hemhaw.stages.jobs import is_local
from hemhaw.stages.outputs import building, lock_as_job
from hemhaw.stages.stamps import Stamp
from hemhaw.stages.step import Step
from hemhaw.stages.steps import ONE_JOB_STEPS
from hemhaw.workspace import conf_path

FULL_DISK_BYTES = 2**20


@dataclass(frozen=True)
class Running:
    nj: int
    cmd: str
    force: bool


def show_log() -> None:
    logging.basicConfig(format="  %(message)s")
    logging.getLogger("hemhaw").setLevel(logging.INFO)


def make(name: str, options: Options, inputs: list[Path], final: Path, running_options: Options, stamp: Stamp) -> None:
    running = parse_settings(Running, running_options)
    if running.nj < 1:
        raise HemhawError("--nj must be 1 or more")
    step = Step(name, options, inputs, final, running.nj, running.cmd)
    print(f"{name}: making {final}", file=sys.stderr)
    show_log()
    run = _submit if name in ONE_JOB_STEPS and not is_local(step.cmd) else _checked_function(step)
    try:
        with building(step, stamp, running.force):
            run(step, *inputs)
    except Exception as error:
        # Libraries have many ways to say this, and a job can't even write it to its log.
        if step.out.exists() and shutil.disk_usage(step.out).free < FULL_DISK_BYTES:
            raise HemhawError(f"{error}\nThe disk of {final} is full. Make room, and run the same again.") from None
        raise


def _submit(step: Step, *_: Path) -> None:
    shutil.rmtree(step.scratch / step.name, ignore_errors=True)  # what a finished job wrote is gone by now
    step.map(_run_whole, [None], step.name, echo=True)


def _run_whole(step: Step, _: None, output: Path) -> None:
    with lock_as_job(step):
        _checked_function(step)(step, *step.inputs)
    output.touch()


def _checked_function(step: Step) -> Callable[..., None]:
    run = _step_function(step.name)
    try:
        inspect.signature(run).bind(step, *step.inputs)
    except TypeError:
        raise HemhawError(f"wrong number of arguments\n{usage(step.name)}") from None
    return run


def _step_function(name: str) -> Callable[..., None]:
    module = f"hemhaw.stages.steps.{name}"
    try:
        run: Callable[..., None] = importlib.import_module(module).run
    except ModuleNotFoundError as error:
        if error.name == module:
            raise HemhawError("there is no such step") from None
        raise HemhawError(f"needs {error.name}, which comes with hemhaw's `recipe` extra") from None
    return run


def usage(name: str) -> str:
    run = _step_function(name)
    parameters = list(inspect.signature(run).parameters.values())[1:]
    inputs = [f"<{p.name.replace('_', '-')}>{'...' * (p.kind is p.VAR_POSITIONAL)}" for p in parameters]
    conf = conf_path(f"{name}.conf")
    return "\n".join([
        " ".join([f"Usage: steps/{name}.sh [options]", *inputs, "<output-dir>"]),
        f"\n{inspect.getdoc(sys.modules[run.__module__])}\n",
        "Options: --config FILE, --nj N, --cmd LAUNCHER, --force true (run even if up to date)",
        conf.read_text(encoding="utf-8") if conf.exists() else "",
    ])  # fmt: skip
