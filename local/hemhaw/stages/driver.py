"""run.sh's options and work directory."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from hemhaw.config import Options, default_options, override, parse_settings, read_conf, split_arguments
from hemhaw.cores import cores
from hemhaw.errors import HemhawError
from hemhaw.formats.safe_output import write_file
from hemhaw.stages.locks import lock
from hemhaw.stages.stamps import shown_command

LAST_STAGE = 13
DEFAULTS = {
    "corpus": "demo",
    "corpus-dir": "",
    "stage": "-1",
    "stop-stage": str(LAST_STAGE),
    "nj": str(cores()),
    "work-dir": "",
}


@dataclass(frozen=True)
class Run:
    corpus: str
    corpus_dir: str
    stage: int
    stop_stage: int
    nj: int
    work_dir: str


def main(arguments: list[str]) -> None:
    """Become the script that the first argument names, running its stages in their work directory."""
    script = Path(arguments[0])
    given, extra = split_arguments(arguments[1:])
    if extra:
        raise HemhawError(f"unexpected argument {extra[0]!r}; see --help")
    config = given.pop("config", "")
    options, settings = DEFAULTS, dict[str, Options]()
    for source, changes in ((config, read_conf(Path(config)) if config else {}), ("command line", given)):
        _take_step_settings(changes, source, settings)
        options = override(options, changes, source)
    run = parse_settings(Run, options)
    if not -1 <= run.stage <= min(run.stop_stage, LAST_STAGE):
        raise HemhawError(f"--stage must lie between 0 and --stop-stage, and the last stage is {LAST_STAGE}")
    if run.nj < 1:
        raise HemhawError("--nj must be 1 or more")
    example = script.parent / "egs" / run.corpus
    if not (example / "conf").is_dir():
        known = ", ".join(sorted(path.parent.name for path in script.parent.glob("egs/*/conf")))
        raise HemhawError(f"unknown corpus {run.corpus!r} (known: {known})")
    corpus_dir = run.corpus_dir or os.environ.get(f"db_{run.corpus}", "")
    if corpus_dir and not Path(corpus_dir).is_dir():
        raise HemhawError(f"--corpus-dir {corpus_dir} is not a folder")

    work = Path(run.work_dir or example).resolve()
    (work / ".run").mkdir(parents=True, exist_ok=True)
    changed = [f"--{step}.{name}={value}" for step in settings for name, value in settings[step].items()]
    environment = {
        **os.environ,
        "LC_ALL": "C",  # so that the shell sorts names alike everywhere
        "HEMHAW_FIRST_STAGE": str(max(run.stage, 0)),
        "HEMHAW_LAST_STAGE": str(run.stop_stage),
        "HEMHAW_FORCE": str(run.stage >= 0).lower(),
        "HEMHAW_NJ": str(run.nj),
        "HEMHAW_CORPUS_DIR": corpus_dir and str(Path(corpus_dir).resolve()),
        "HEMHAW_SETTINGS": json.dumps({step: _with_full_paths(options) for step, options in settings.items()}),
        "HEMHAW_CORPUS": run.corpus,
        "HEMHAW_COMMAND": shown_command(["./run.sh", "--corpus", run.corpus, *changed]),
    }
    # The shell and its steps inherit the lock, so that it lasts until the last of them has ended.
    held = lock(work / ".run" / "lock", f"another run is using {work}; wait for it, or give another --work-dir")
    os.set_inheritable(held.fileno(), True)
    _furnish(work, example, run.corpus)
    os.chdir(work)
    # Given a file, bash would read it as it went, and an edit during the run would derail it.
    os.execvpe("bash", ["bash", "-c", script.read_text(encoding="utf-8"), str(script)], environment)


def _take_step_settings(options: Options, source: str, by_step: dict[str, Options]) -> None:
    """Move options such as --train-gmm.components into `by_step`, checking their names now rather than hours later."""
    for key in [key for key in options if "." in key]:
        prefix, _, name = key.partition(".")
        step = prefix.replace("-", "_")
        if not (defaults := default_options(step)):
            raise HemhawError(f"{source}: --{key}: there is no step {step} that has settings")
        setting = {name: options.pop(key)}
        override(defaults, setting, f"{source}: --{key}")
        by_step.setdefault(step, {}).update(setting)


def _with_full_paths(options: Options) -> Options:
    """The steps run in another folder. A folder's bare name stays as it is, since `de` may be a language too."""

    def is_path(value: str) -> bool:
        return os.path.exists(value) if os.sep in value else os.path.isfile(value)  # noqa: PTH110, PTH113 (never raise)

    return {name: str(Path(value).absolute()) if is_path(value) else value for name, value in options.items()}


def _furnish(work: Path, example: Path, corpus: str) -> None:
    """Link path.sh, steps, utils and the corpus's conf into the work directory, as a Kaldi recipe has them."""
    record = work / ".run" / "corpus"
    if record.exists() and record.read_text(encoding="utf-8") != corpus:
        raise HemhawError(f"{work} holds a run on {record.read_text(encoding='utf-8')}; give another --work-dir")
    write_file(record, corpus.encode(), force=True)
    root = example.parents[1]
    for target in (root / "path.sh", root / "steps", root / "utils", example / "conf"):
        link = work / target.name
        if not link.exists():
            link.unlink(missing_ok=True)  # one that broke when the folder moved
            link.symlink_to(os.path.relpath(target.resolve(), work))
