"""Running the recipe and its steps, and reading what they did."""

import json
import os
import re
import signal
import subprocess
import sys
import time
import wave
from pathlib import Path

import numpy as np

from hemhaw.config import RECIPE_ROOT

RUN = RECIPE_ROOT / "run.sh"


def call(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def installed():
    """An environment with hemhaw on PATH, as for a user who has installed it."""
    return {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def run(work, *options):
    return call(RUN, "--work-dir", work, *options)


def step(*options, name="make_pitch", paths=("data", "exp/pitch"), **more):
    return call(RECIPE_ROOT / f"steps/{name}.sh", *options, *paths, **more)


def made(result):
    """The folders that a run had to make."""
    assert result.returncode == 0, result.stderr
    return set(re.findall(r": making (\S+)", result.stderr))


def tables(work):
    sections = json.loads((work / "exp/results.json").read_text())["sections"]
    return [table for section in sections for table in section["tables"] if not table["name"].endswith("_timing")]


def write_tone(path, hertz):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes((8000 * np.sin(2 * np.pi * hertz * np.arange(8000) / 16000)).astype("<i2").tobytes())


def write_script(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f"#!/usr/bin/env bash\n{text}\n")
    Path(path).chmod(0o755)


def wait_until(condition, seconds=300):
    for _ in range(seconds * 10):
        if result := condition():
            return result
        time.sleep(0.1)
    raise TimeoutError


def hear_ctrl_c():
    """For a child process: tests that run in the background inherit an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
