"""What a call or a command costs."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar

from hemhaw.benchmarks import meter
from hemhaw.errors import HemhawError

T = TypeVar("T")
METER = [sys.executable, "-S", meter.__file__]


class Cost(NamedTuple):
    cpu: float
    """Seconds, with those of child processes."""
    wall: float
    megabytes: float = 0.0
    """The peak of the largest process. 0 for a call, which has no process of its own."""

    @staticmethod
    def total(costs: Iterable["Cost"]) -> "Cost":
        cpu, wall, megabytes = zip(*costs, strict=True)
        return Cost(sum(cpu), sum(wall), max(megabytes))

    def less(self, start_up: "Cost") -> "Cost":
        return Cost(self.cpu - start_up.cpu, self.wall - start_up.wall)


def timed(call: Callable[[], T]) -> tuple[T, Cost]:
    cpu, wall = time.process_time(), time.monotonic()
    result = call()
    return result, Cost(time.process_time() - cpu, time.monotonic() - wall)


def run(*command: object) -> tuple[str, Cost]:
    """A command's standard output, and its cost with start-up."""
    with tempfile.NamedTemporaryFile() as log:
        words = [str(word) for word in command]
        done = subprocess.run([*METER, log.name, "", *words], capture_output=True, text=True, stdin=subprocess.DEVNULL)
        if done.returncode:
            raise HemhawError(f"{words[0]} failed; docs/speed.md says how to get each peer:\n{done.stderr[-2000:]}")
        return done.stdout, read_log(Path(log.name))[""]


def cost_of(*command: object) -> Cost:
    return run(*command)[1]


def read_log(path: Path) -> dict[str, Cost]:
    """The total for each label in a log of the meter's."""
    costs: dict[str, list[Cost]] = {}
    for label, *cost in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        costs.setdefault(label, []).append(Cost(*cost))
    return {label: Cost.total(parts) for label, parts in costs.items()}
