"""Users' label files. Each format is a module here with `read` and `write`, imported when it is first needed."""

import importlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType

from hemhaw.errors import HemhawError
from hemhaw.formats.fillers import names_filler
from hemhaw.formats.labels.fields import LabelFile, Labelled, Labels, as_id, composed
from hemhaw.formats.labels.orders import order_in
from hemhaw.formats.spans import Span

__all__ = [
    "BY_SUFFIX", "FORMATS", "ONE_RECORDING", "SUFFIXES", "Labelled", "Labels",
    "as_id", "format_of", "labels_text", "read_label_file", "read_labels", "unique_names",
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
    """Each recording's spans in order of time, with their labels as written; of a cut list, the fillers that are to go.

    A format that holds one recording names it after the file. `tier` lists TextGrid or ELAN tiers, between commas.
    """
    labels = read_label_file(path, tier, format).labels
    orders = [order_in(label) for label in {span.label for spans in labels.values() for span in spans}]
    if any(one.action and one.filler_type and names_filler(one.filler_type) for one in orders) or (
        any(one.action == "keep" for one in orders) and all(one.action or names_filler(one.note) for one in orders)
    ):
        return {name: list(_fillers_to_go(spans)) for name, spans in labels.items()}
    return labels


def _fillers_to_go(spans: list[Span]) -> Iterator[Span]:
    for span in spans:
        order = order_in(span.label)
        if not order.action:
            yield span
        elif order.action != "keep" and names_filler(order.filler_type):
            yield span._replace(label=order.filler_type)


def read_label_file(path: Path, tier: str = "", format: str | None = None) -> LabelFile:
    file: LabelFile = _module(format or format_of(path)).read(path, tier)
    labels: Labels = {}
    for name, spans in file.labels.items():
        labels.setdefault(composed(name).strip(), []).extend(spans)
    file.labels = {name: sorted(spans) for name, spans in labels.items()}
    return file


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
