"""Users' label files. Each format is a module here with `read` and `write`, imported when it is first needed."""

import importlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from hemhaw.errors import HemhawError
from hemhaw.formats.labels.fields import Labelled, Labels, as_id, composed
from hemhaw.formats.limits import MOST_FILLER_TYPES

__all__ = [
    "BY_SUFFIX", "FORMATS", "ONE_RECORDING", "SUFFIXES", "Labelled", "Labels",
    "as_id", "check_filler_types", "format_of", "labels_text", "read_labels", "unique_names",
]  # fmt: skip

SUFFIXES = {
    "ctm": ".ctm",
    "rttm": ".rttm",
    "textgrid": ".TextGrid",
    "eaf": ".eaf",
    "audacity": ".txt",
    "csv": ".csv",
    "json": ".json",
}
FORMATS = tuple(SUFFIXES)
ONE_RECORDING = ("textgrid", "eaf", "audacity")
BY_SUFFIX = {suffix.lower(): name for name, suffix in SUFFIXES.items()} | {".tsv": "csv"}


def format_of(path: Path) -> str:
    if path.suffix.lower() not in BY_SUFFIX:
        raise HemhawError(f"{path}: can't tell the label format; the name should end in {', '.join(SUFFIXES.values())}")
    return BY_SUFFIX[path.suffix.lower()]


def read_labels(path: Path, tier: str = "", *, format: str | None = None) -> Labels:
    """Each recording's spans in order of time, with their labels as written.

    A format that holds one recording names it after the file. `tier` lists TextGrid or ELAN tiers, between commas.
    """
    labels: Labels = {}
    for name, spans in _module(format or format_of(path)).read(path, tier).items():
        labels.setdefault(composed(name).strip(), []).extend(spans)
    return {name: sorted(spans) for name, spans in labels.items()}


def check_filler_types(path: Path, labels: Labels) -> None:
    """For commands that take every label for a filler, and would so cut or count all the words of a transcript."""
    types = Counter(span.label.lower() for spans in labels.values() for span in spans)
    if len(types) > MOST_FILLER_TYPES:
        commonest = ", ".join(repr(label[:30]) for label, _ in types.most_common(3))
        raise HemhawError(f"{path}: has {len(types)} different labels, such as {commonest}; give only the fillers")


def labels_text(recordings: Sequence[Labelled], format: str) -> str:
    """The contents of a label file, with times to the millisecond."""
    if format in ONE_RECORDING and len(recordings) != 1:
        raise HemhawError(f"the {format} format holds one recording, not {len(recordings)}; use a file for each")
    text: str = _module(format).write([one.rounded() for one in recordings])
    return text


def unique_names(paths: Sequence[Path]) -> list[str]:
    """Each file's stem as an id. Stems that repeat get their folder's name in front, and failing that a number."""
    stems = [as_id(path.stem) for path in paths]
    counts = Counter(stems)
    names = []
    repeats: Counter[str] = Counter()
    taken = {stem for stem in stems if counts[stem] == 1}
    for path, stem in zip(paths, stems, strict=True):
        name = stem
        if counts[stem] > 1:
            name = base = as_id(f"{path.absolute().parent.name}_{stem}")
            while name in taken:
                repeats[base] += 1
                name = f"{base}_{repeats[base] + 1}"
            taken.add(name)
        names.append(name)
    return names


def _module(format: str) -> ModuleType:
    if format not in FORMATS:
        raise HemhawError(f"unknown label format {format!r} (known: {', '.join(FORMATS)})")
    return importlib.import_module(f"{__name__}.{format}")
