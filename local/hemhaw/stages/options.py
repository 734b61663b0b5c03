"""Where a step's options come from."""

import os
from pathlib import Path

from hemhaw.config import Options, default_options, override, read_conf
from hemhaw.stages.steps import GPU_STEPS
from hemhaw.workspace import conf_path

LOCAL = "run_local.sh"


def take_running_options(step: str, given: Options) -> Options:
    """Take out of `given` the options of every step, which change how it runs and never what it writes."""
    defaults = {
        "nj": os.environ.get("HEMHAW_NJ", "1"),
        "cmd": os.environ.get("HEMHAW_CUDA_CMD" if step in GPU_STEPS else "HEMHAW_CMD", LOCAL),
        "force": os.environ.get("HEMHAW_FORCE", "false"),
    }
    return {name: given.pop(name, value) for name, value in defaults.items()}


def step_options(step: str, given: Options) -> Options:
    """The package's defaults, overridden in turn by the recipe's conf, ./conf, run.sh's --config, and `given`."""
    options = default_options(step)
    for path in (conf_path(f"{step}.conf"), Path("conf") / f"{step}.conf"):
        if path.exists():
            options = override(options, read_conf(path), str(path))
    if run_config := os.environ.get("HEMHAW_CONFIG"):
        mine = split_run_config(Path(run_config)).get(step, {})
        options = override(options, mine, run_config)
    if config := given.pop("config", ""):
        options = override(options, read_conf(Path(config)), config)
    return override(options, given, "command line")


def split_run_config(path: Path) -> dict[str, Options]:
    """The options in run.sh's --config, by the step that they are for. run.sh's own are under the empty name."""
    by_step: dict[str, Options] = {}
    for key, value in read_conf(path).items():
        step, _, name = key.rpartition(".")
        by_step.setdefault(step.replace("-", "_"), {})[name] = value
    return by_step
