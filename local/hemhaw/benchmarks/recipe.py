"""run.sh and each of its steps, on inputs of several sizes and shapes."""

import math
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from hemhaw.benchmarks.cost import METER, Cost, cost_of, read_log
from hemhaw.benchmarks.inputs import SHORT_FILES, Inputs, write_copies, write_joined, write_set
from hemhaw.benchmarks.records import Timing
from hemhaw.config import RECIPE_ROOT
from hemhaw.cores import cores
from hemhaw.formats.alignment import read_alignments, write_alignments
from hemhaw.formats.text import write_lines

HOURS, DEMOS = 60, 10
STAGES_3_TO_7, ALL_STAGES, CLOCK = "Stages 3 to 7", "All stages on the demo", "By the clock"
LOG = Path("costs.jsonl")


def _run_sh(corpus: str, *options: object) -> Cost:
    return cost_of(RECIPE_ROOT / "run.sh", "--corpus", corpus, "--work-dir", Path.cwd(), *options)


def _metered_run(corpus: str, *options: object) -> Cost:
    """run.sh calls the work directory's steps/, so scripts there can put the meter around each."""
    Path("steps").unlink(missing_ok=True)  # an earlier run's link, which leads to the recipe's own scripts
    Path("steps").mkdir()
    for script in (RECIPE_ROOT / "steps").glob("*.sh"):
        command = shlex.join([*METER, str(LOG.resolve()), script.stem, str(script)])
        write_lines(wrapper := Path("steps", script.name), ["#!/bin/sh", f'exec {command} "$@"'])
        wrapper.chmod(0o755)
    cost = _run_sh(corpus, *options)
    shutil.rmtree("steps")
    return cost


def _steps(table: str, column: str) -> Iterator[Timing]:
    costs = read_log(LOG)
    for name, cost in {"All": Cost.total(costs.values()), **costs}.items():
        yield Timing(table, name, column, cost)


def _stages_3_to_7(inputs: Inputs, *settings: str) -> Cost:
    """What the caller has not made of stages 1 and 2 is osce's."""
    for name in ("train", "dev", "test"):
        for part in (f"data/{name}", f"data/{name}_text", f"exp/ali_{name}", f"exp/ctc_{name}"):
            if not Path(part).exists():
                Path(part).parent.mkdir(exist_ok=True)
                Path(part).symlink_to(inputs.osce / part)
    Path(".run").mkdir()
    for stage in (1, 2):
        Path(f".run/stage_{stage}").touch()
    write_lines(Path("settings.conf"), settings)
    return _metered_run("osce", "--stage", 3, "--stop-stage", 7, "--config", "settings.conf")


def _other_training_set(inputs: Inputs, column: str) -> Iterator[Timing]:
    _stages_3_to_7(inputs, "--recognise.enabled=false")  # it hears only dev and test, which stay as they are
    return _steps(STAGES_3_TO_7, column)


def _clock(work: str, cost: Cost) -> Timing:
    return Timing(CLOCK, f"{work}, --nj {cores()}", "Time", cost, by_the_clock=True)


def osce(inputs: Inputs) -> Iterator[Timing]:
    yield _clock("Stages 3 to 7 on osce", _stages_3_to_7(inputs))
    yield from _steps(STAGES_3_TO_7, "osce, 6 h")


def sixty_hours(inputs: Inputs) -> Iterator[Timing]:
    sets = [read_alignments(inputs.osce / f"exp/ali_{name}") for name in ("train", "dev", "test")]
    train, *others = (sum(one.duration for one in alignments.values()) / 3600 for alignments in sets)
    count = math.ceil((HOURS - sum(others)) / train)
    originals = write_copies(inputs.osce / "data/train", Path("data/train"), count)
    Path("exp/ali_train").mkdir(parents=True)
    write_alignments(Path("exp/ali_train"), {key: sets[0][original] for key, original in originals.items()})
    return _other_training_set(inputs, f"{count * train + sum(others):.0f} h")


def short_files(inputs: Inputs) -> Iterator[Timing]:
    write_set(Path("data/train"), inputs.short_recordings(), Path("exp/ali_train"))
    return _other_training_set(inputs, f"{SHORT_FILES:,} files")


def long_file(inputs: Inputs) -> Iterator[Timing]:
    write_joined(Path("data/train"), inputs.short_recordings(), Path("exp/ali_train"))
    return _other_training_set(inputs, "The same in one file")


def demo(inputs: Inputs) -> Iterator[Timing]:
    yield _clock("The demo", _metered_run("demo"))
    yield _clock("The demo, with nothing to do", _run_sh("demo"))
    yield from _steps(ALL_STAGES, "The demo")


def ten_demos(inputs: Inputs) -> Iterator[Timing]:
    _run_sh("demo", "--stop-stage", 1)
    Path("data").rename("once")
    for source in Path("once").glob("[a-z]*/utt2spk"):
        write_copies(source.parent, Path("data", source.parent.name), DEMOS)
    _metered_run("demo", "--stage", 2)
    return _steps(ALL_STAGES, f"{DEMOS} copies")
