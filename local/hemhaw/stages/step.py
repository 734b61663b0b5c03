"""What a step's code is given: its settings, its output folder, and parallel jobs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from hemhaw.config import Options, parse_settings
from hemhaw.stages.jobs import Tasks
from hemhaw.stages.options import LOCAL
from hemhaw.stages.stamps import LOGS

T = TypeVar("T")


@dataclass(frozen=True, eq=False)  # hashed by identity, so that tasks can functools.cache what they load
class Step:
    name: str
    options: Options
    inputs: list[Path]
    final: Path
    """The output folder as the user named it. Only paths written into files, as in feats.scp, should use it."""
    nj: int = 1
    cmd: str = LOCAL

    @property
    def out(self) -> Path:
        """Where to write. What is here moves to `final` when the step has succeeded."""
        # A link usually leads to a larger disk.
        final = self.final.resolve() if self.final.name in ("", "..") or self.final.is_symlink() else self.final
        return final.with_name(f"{final.name}.partial")

    @property
    def scratch(self) -> Path:
        """For checkpoints and files meant for tasks. Outlives a kill, but not success or a change of settings."""
        return self.out / ".scratch"

    def settings(self, kind: type[T]) -> T:
        """The options as a dataclass, whose fields are the names in conf/<step>.conf."""
        return parse_settings(kind, self.options)

    def map(
        self, task: Callable[["Step", Any, Path], None], items: Sequence[Any], name: str = "", *, echo: bool = False
    ) -> list[Path]:
        """Call `task(step, item, output_file)` for each item through $cmd, and return the files in order.

        `task` is a module's top-level function and the items are JSON values. Finished items are not redone after
        a kill. Choose the items without regard to `nj`, and the results won't depend on it. Each call within a
        step needs its own `name`, which is the task's by default. `echo` shows the first job's log as it grows.
        """
        call = {
            "step": [self.name, self.options, [str(path) for path in self.inputs], str(self.final)],
            "task": [task.__module__, task.__name__],
            "items": items,
        }
        tasks = Tasks(self.scratch / (name or task.__name__.strip("_")), self.out / LOGS, call)
        return tasks.run(self.nj, self.cmd, echo)
