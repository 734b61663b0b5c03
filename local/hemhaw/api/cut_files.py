"""Which files cut reads, and what the name of its output means."""

import logging
import os
from collections import Counter
from pathlib import Path

from hemhaw.corpora.archives import visible_files
from hemhaw.cutting import timelines
from hemhaw.cutting.render.formats import FORMATS
from hemhaw.detector.sources import PathName
from hemhaw.errors import HemhawError
from hemhaw.formats import retiming
from hemhaw.formats.labels import BY_SUFFIX
from hemhaw.formats.labels.audacity import is_label_track
from hemhaw.formats.safe_output import FileSet, check_output, check_text_output
from hemhaw.formats.suffixes import is_media

RECORDING_SUFFIXES = tuple(FORMATS)
PLAN_SUFFIXES = (*BY_SUFFIX, *timelines.SUFFIXES)
log = logging.getLogger(__name__)


def is_folder_name(output: PathName, together: bool) -> bool:
    path = Path(output)
    if path.is_dir() or os.fspath(output).endswith(("/", os.sep)):
        return True
    if together and path.suffix.lower() in RECORDING_SUFFIXES:
        raise HemhawError(f"{path}: files that are cut together are not mixed; give a folder, a cut list or a timeline")
    return together and path.suffix.lower() not in PLAN_SUFFIXES


def check_target(path: Path, force: bool, inputs: FileSet, recordings: FileSet) -> None:
    if path.suffix.lower() not in (known := (*RECORDING_SUFFIXES, *PLAN_SUFFIXES)):
        raise HemhawError(f"{path}: can't tell what to write; the name should end in one of {' '.join(known)}, or in /")
    (check_text_output if path.suffix.lower() in PLAN_SUFFIXES else check_output)(path, force, inputs, recordings)


def production_files(paths: list[Path], output: Path | None, cut_list: Path | None) -> tuple[list[Path], list[Path]]:
    """The recordings, and the files to be retimed. Of a folder, those that lie directly in it."""
    files, ours = [], FileSet([output, cut_list])
    for path in paths:
        if path.is_dir():
            inside = [one for one in visible_files(path) if one.parent == path and one not in ours]
            files += (known := [one for one in inside if is_media(one) or _is_timed_text(one)])
            if others := [one.name for one in inside if one not in known]:
                log.warning("%s: neither cut nor retimed, as their kind is not known: %s", path, ", ".join(others[:10]))
        else:
            files.append(path)
    files = list({file.resolve(): file for file in files}.values())
    sidecars = [file for file in files if file.suffix.lower() in retiming.SUFFIXES]
    if len(sidecars) == len(files):
        raise HemhawError(f"there is no audio or video in {', '.join(map(str, paths))}")
    return [file for file in files if file not in sidecars], sidecars


def _is_timed_text(path: Path) -> bool:
    if path.suffix.lower() != ".txt":
        return path.suffix.lower() in retiming.SUFFIXES
    try:
        return is_label_track(path)
    except HemhawError:  # notes on the show, in whatever encoding
        return False


def batch_files(paths: list[Path], folder: Path | None) -> dict[Path, Path]:
    """Each recording, and its name inside the output folder, which has the subfolders of the input's."""
    files: dict[Path, tuple[Path, Path]] = {}
    for path in paths:
        if path.suffix.lower() in retiming.SUFFIXES and not path.is_dir():
            raise HemhawError(f"{path} is no recording; to retime it with the recordings, pass --together")
        if not path.is_dir():
            files.setdefault(path.resolve(), (path, Path(path.name)))
            continue
        # An output folder inside the input holds what an earlier run has cut.
        done = folder.resolve() if folder and folder.resolve().is_relative_to(path.resolve()) else None
        found = [one for one in visible_files(path) if is_media(one)]
        if done and done != path.resolve():
            found = [one for one in found if not one.parent.resolve().is_relative_to(done)]
        if not found:
            raise HemhawError(f"{path}: there is no audio or video in this folder")
        for file in found:
            files.setdefault(file.resolve(), (file, file.relative_to(path)))
    sources: dict[str, Path] = {}
    for file, name in files.values() if folder else ():
        if sources.setdefault(str(name).lower(), file) != file:
            raise HemhawError(f"{sources[str(name).lower()]} and {file} would get the same name in {folder}")
    # A format that cut can't write gets another suffix. Where that could give another file's name, its own stays too.
    stems = Counter(str(name.with_suffix("")).lower() for _, name in files.values())
    return {
        file: name
        if name.suffix.lower() in FORMATS or stems[str(name.with_suffix("")).lower()] == 1
        else Path(f"{name}{name.suffix}")
        for file, name in files.values()
    }
