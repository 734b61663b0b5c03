"""Finding the label files and transcripts in a user's folder, and the recording that each belongs to."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from hemhaw.corpora.recordings import MEDIA_SUFFIXES
from hemhaw.corpora.transcripts import filler_type
from hemhaw.errors import HemhawError
from hemhaw.formats.fillers import FillerList
from hemhaw.formats.labels import BY_SUFFIX, Labels, as_id, read_labels
from hemhaw.formats.labels.audacity import is_label_track
from hemhaw.formats.labels.fields import is_silence
from hemhaw.formats.spans import Span
from hemhaw.formats.tables import raise_faults, read_table
from hemhaw.formats.text import numbered_lines

TRANSCRIPT_SUFFIXES = (".txt", ".lab")
_SPEAKER = re.compile(r"(\[[\d:.,]+\]\s*)?\*?[^\W\d][\w.-]*( [\w.-]+)?:\s")


@dataclass
class Annotation:
    """What came with one recording."""

    lines: list[str] | None = None
    """A plain transcript."""
    timed: dict[str, list[Span]] = field(default_factory=dict)
    """As written, by kind: words (or whole utterances), phones, fillers."""


def transcript_lines(path: Path) -> list[str]:
    """A transcript's lines, without the speakers' names if most of them start with one."""
    lines = [line for _, line in numbered_lines(path)]
    names = [_SPEAKER.match(line) for line in lines]
    if 2 * sum(map(bool, names)) < len(lines):
        return lines
    return [line[name.end() :] if name else line for line, name in zip(lines, names, strict=True)]


def find_annotations(
    source: Path, files: list[Path], media: dict[str, Path], tier: str, fillers: FillerList, left_out: dict[str, str]
) -> dict[str, Annotation]:
    """The annotations of `media`, by id. What belongs to none of them is added to `left_out`."""
    found: dict[str, Annotation] = {}
    origins: dict[tuple[str, str], Path] = {}
    faults: list[str] = []
    owners = _Owners(media)

    def claim(path: Path, name: str, kind: str) -> Annotation:
        if not (key := owners.find(path, name)):
            left_out[as_id(f"{path.relative_to(source)}:{name}")] = "has no one recording of that name"
            return Annotation()
        if origins.setdefault((key, kind), path) != path:
            faults.append(f"{path}: the {kind} of {key} are in {origins[key, kind]} too; keep one of them")
        return found.setdefault(key, Annotation())

    by_format: dict[str, dict[Path, Labels]] = {}
    for path in files:
        suffix = path.suffix.lower()
        try:
            if path.name == "text":  # Kaldi's, without the rest of a data directory
                for name, line in read_table(path).items():
                    claim(path, name, "lines").lines = [line]
            elif suffix in TRANSCRIPT_SUFFIXES and not is_label_track(path):
                claim(path, path.stem, "lines").lines = transcript_lines(path)
            elif suffix in BY_SUFFIX:
                group = path.stem if path.stem in ("words", "phones", "fillers") else suffix
                by_format.setdefault(group, {})[path] = read_labels(path, tier)
        except HemhawError as error:
            if suffix in (".txt", ".csv", ".tsv", ".json") and not owners.find(path, path.stem):
                left_out[as_id(str(path.relative_to(source)))] = f"not taken for labels ({error})"
            else:
                faults.append(str(error))
    for group, read in by_format.items():
        kind = group if not group.startswith(".") else _kind(list(read.values()), fillers)
        for path, labels in read.items():
            for name, spans in labels.items():
                if kind:
                    claim(path, name, kind).timed[kind] = [one for one in spans if _is_spoken(one.label)]
    raise_faults(source, faults)
    return found


def _kind(files: list[Labels], fillers: FillerList) -> str | None:
    """Whether a format's files mark only fillers, or all the words. One file may be too short to tell, so all count."""
    labels = Counter(span.label for labels in files for spans in labels.values() for span in spans)
    if not labels:
        return None
    marked = sum(count for label, count in labels.items() if filler_type(label, fillers))
    return "fillers" if 2 * marked >= sum(count for label, count in labels.items() if _is_spoken(label)) else "words"


def _is_spoken(label: str) -> bool:
    return not is_silence(label) and label.lower() != "spn"  # Kaldi's "spoken noise"


class _Owners:
    def __init__(self, media: dict[str, Path]) -> None:
        self.media = media
        self.by_stem: dict[str, list[str]] = {}
        self.by_folder_name: dict[tuple[str, str], list[str]] = {}
        self.beside = {(as_id(path.stem), path.parent): key for key, path in media.items()}
        for key, path in media.items():
            self.by_stem.setdefault(stem := as_id(path.stem), []).append(key)
            for part in set(path.parent.parts):
                self.by_folder_name.setdefault((stem, part), []).append(key)

    def find(self, labels: Path, name: str) -> str | None:
        """The recording called `name`. Of several, the one whose path has most in common with the label file's."""
        name = as_id(Path(name).stem if Path(name).suffix.lower() in MEDIA_SUFFIXES else name)
        if name not in self.by_stem:
            return name if name in self.media else None
        if key := self.beside.get((name, labels.parent)):
            return key
        # Only those under the rarest of its folders' names are compared, since thousands may share a stem.
        groups = sorted(filter(None, (self.by_folder_name.get((name, part)) for part in labels.parent.parts)), key=len)
        rarest, folders = groups[0] if groups else self.by_stem[name], set(labels.parent.parts)
        shared = {key: len(folders.intersection(self.media[key].parent.parts)) for key in rarest}
        most = max(shared.values())
        closest = [key for key, count in shared.items() if count == most]
        return closest[0] if len(closest) == 1 else None
