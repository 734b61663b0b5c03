"""Where a step's options come from."""

import json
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
    """The package's defaults, overridden in turn by the recipe's conf, ./conf, run.sh's options, and `given`."""
    options = default_options(step)
    for path in (conf_path(f"{step}.conf"), Path("conf") / f"{step}.conf"):
        if path.exists():
            options = override(options, read_conf(path), str(path))
    options = override(options, json.loads(os.environ.get("HEMHAW_SETTINGS", "{}")).get(step, {}), "run.sh")
    if config := given.pop("config", ""):
        options = override(options, read_conf(Path(config)), config)
    return override(options, given, "command line")
