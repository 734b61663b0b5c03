"""One job: its share of a step's tasks."""

import importlib
import json
import os
from pathlib import Path

from hemhaw.errors import HemhawError
from hemhaw.stages.making import show_log
from hemhaw.stages.step import Step

# OpenMP (PyTorch, scikit-learn), the BLAS libraries, numba and tokenizers each read theirs when they are imported.
THREAD_VARIABLES = (
    "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
)  # fmt: skip


def main(arguments: list[str]) -> None:
    job, orders = int(arguments[0]), Path(arguments[1])
    _check_wanted(orders)
    call = json.loads(orders.read_bytes())
    # Set here, because some launchers pass nothing but PATH to their jobs.
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(call["threads"])))
    show_log()
    name, options, inputs, final = call["step"]
    step = Step(name, options, [Path(path) for path in inputs], Path(final), nj=call["threads"])
    module, function = call["task"]
    task = getattr(importlib.import_module(module), function)
    for index in call["shares"][job - 1]:
        output = orders.with_name(str(index))
        if not output.exists():  # a scheduler may start a job again
            unfinished = orders.with_name(f"{index}.{orders.stem}.tmp")
            task(step, call["items"][index], unfinished)
            _check_wanted(orders)
            unfinished.replace(output)


def _check_wanted(orders: Path) -> None:
    if not orders.exists():
        raise HemhawError("the run that started this job has ended")
