"""Kaldi data directories."""

import math
import os
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from hemhaw.errors import HemhawError
from hemhaw.formats.fillers import FillerList, language_fillers, read_fillers
from hemhaw.formats.labels.ctm import parse_record
from hemhaw.formats.labels.fields import LabelFile, number
from hemhaw.formats.labels.records import read_records
from hemhaw.formats.spans import Span, ctm_lines
from hemhaw.formats.tables import Table, raise_faults
from hemhaw.formats.tables import read_table as read_table
from hemhaw.formats.tables import write_table as write_table
from hemhaw.formats.text import write_lines

LABEL_FILES = ("words", "phones", "fillers")
TABLE_FILES = ("utt2spk", "spk2utt", "wav.scp", "segments", "text", "feats.scp")
MOST_BATCHES = 256
_SHELL_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s<|'"]+)""")


@dataclass(frozen=True)
class Utterance:
    id: str
    speaker: str
    recording: str = ""
    """Empty in a corpus without audio."""
    start: float = 0.0
    end: float | None = None
    """None runs to the end of the recording."""
    words: tuple[str, ...] | None = None
    """None where there is no transcript."""


@dataclass(frozen=True)
class DataDir:
    utterances: dict[str, Utterance]
    recordings: dict[str, str] = field(default_factory=dict)
    """wav.scp: a path, or a command that ends in `|`."""
    fillers: FillerList = field(default_factory=lambda: language_fillers("en"))
    labels: dict[str, dict[str, list[Span]]] = field(default_factory=dict)
    """Times that came with the corpus, by LABEL_FILES name and utterance, from the utterance's start. With
    "fillers", every filler is taken to be marked, so an utterance without an entry has none."""
    feats: dict[str, str] = field(default_factory=dict)

    def batches(self, recordings_each: int | None = None) -> list[list[str]]:
        """Utterance ids in groups that never split a recording, so that each is decoded once.

        By default there are at most MOST_BATCHES, which is enough to share among jobs and few enough to cost little.
        """
        by_recording: dict[str, list[str]] = {}
        for key, utterance in sorted(self.utterances.items()):
            by_recording.setdefault(utterance.recording, []).append(key)
        groups = list(by_recording.values())
        size = recordings_each or math.ceil(len(groups) / MOST_BATCHES) or 1
        return [[key for group in groups[at : at + size] for key in group] for at in range(0, len(groups), size)]

    def subset(self, keys: Iterable[str]) -> "DataDir":
        """Only these utterances, with their recordings, labels and features."""
        kept = {key: self.utterances[key] for key in sorted(keys)}
        return replace(
            self,
            utterances=kept,
            recordings={one.recording: self.recordings[one.recording] for one in kept.values() if one.recording},
            labels={name: {key: spans[key] for key in kept if key in spans} for name, spans in self.labels.items()},
            feats={key: self.feats[key] for key in kept if key in self.feats},
        )


def is_data_dir(folder: Path) -> bool:
    return any((folder / name).is_file() for name in ("wav.scp", "text", "feats.scp"))


def refuse_commands(folder: Path, entries: Iterable[str]) -> None:
    """For the commands, which may be pointed at a folder that came from anyone. The recipe runs them, as Kaldi does."""
    if command := next((entry for entry in entries if entry.endswith("|")), None):
        raise HemhawError(
            f"{folder / 'wav.scp'} holds shell commands, such as {command[:80]!r}; "
            "if you have read them and trust them, pass --run-commands"
        )


def read_data_dir(folder: Path, *, check_files: bool = False) -> DataDir:
    """The data directory, or an error that lists all its faults. Its lines may be in any order."""
    data, faults = scan_data_dir(folder, check_files=check_files)
    raise_faults(folder, faults)
    return data


def scan_data_dir(folder: Path, *, check_files: bool = False) -> tuple[DataDir, list[str]]:
    """The utterances that are sound, and the faults of the others. Without utt2spk, each is its own speaker."""
    faults: list[str] = []
    speakers, recordings, segments, text, feats = (
        Table(folder / name, faults) for name in ("utt2spk", "wav.scp", "segments", "text", "feats.scp")
    )
    by_utterance = [table for table in (speakers, segments or recordings, text, feats) if table.path.exists()]
    if not any(by_utterance):
        raise HemhawError(f"{folder}: not a data directory (utt2spk, wav.scp and text are missing or empty)")
    _check_values(speakers, recordings, feats)
    bases = [folder.resolve(), *folder.resolve().parents][:3]
    sources = {key: _locate(entry, bases) for key, entry in recordings.items()}
    for key, source in sources.items() if check_files else ():
        if source and not source.endswith("|") and not _is_file(source):
            recordings.reject(key, f"is {source}, which does not exist")
    limits = _read_segments(segments, recordings)
    every = set[str]().union(*by_utterance)
    for table in by_utterance:
        for key in sorted(every - table.keys()):
            next(other for other in by_utterance if key in other).reject(key, f"is missing from {table.path.name}")

    listed = Table(folder / "spk2utt", faults) if not speakers else {}
    speaker_of = speakers or {key: speaker for speaker, keys in listed.items() for key in keys.split()}
    utterances = {}
    for key in sorted(every.difference(*(table.rejected for table in by_utterance))):
        recording, start, end = limits.get(key, (key, 0.0, None))
        if recording not in recordings.rejected:
            words = tuple(text[key].split()) if text else None
            utterances[key] = Utterance(key, speaker_of.get(key, key), recording if sources else "", start, end, words)
    fillers = read_fillers(folder / "filler_list") if (folder / "filler_list").exists() else language_fillers("en")
    paths = {name: folder / f"{name}.ctm" for name in LABEL_FILES}
    labels = {name: _read_times(path, every, faults) for name, path in paths.items() if path.exists()}
    return DataDir(utterances, sources, fillers, labels, dict(feats)), faults


def _check_values(speakers: Table, *scripts: Table) -> None:
    for key, speaker in speakers.items():
        if len(speaker.split()) != 1:
            speakers.reject(key, "should be followed by one speaker")
    for script in scripts:
        for key in [key for key, entry in script.items() if not entry]:
            script.reject(key, "should be followed by a file")


def _read_segments(segments: Table, recordings: Table) -> dict[str, tuple[str, float, float | None]]:
    limits = {}
    for key, value in segments.items():
        try:
            recording, first, last = value.split()
            start, end = number(first, "", ""), number(last, "", "")
        except (ValueError, HemhawError):
            segments.reject(key, "should be followed by a recording, a start and an end, and nothing else")
            continue
        if start < 0 or (end <= start and end != -1):
            segments.reject(key, "starts before 0" if start < 0 else "does not end after it starts")
        elif recordings.path.exists() and recording not in recordings:
            segments.reject(key, f"lies in {recording}, which is missing from wav.scp")
        limits[key] = (recording, start, None if end == -1 else end)
    return limits


def _read_times(path: Path, utterances: set[str], faults: list[str]) -> dict[str, list[Span]]:
    times: dict[str, list[Span]] = {}
    for where, fields in read_records(path, LabelFile(times)):
        try:
            if fields[0] not in utterances:
                raise HemhawError(f"{where}: {fields[0]} is not an utterance")
            span = parse_record(where, fields)
            times.setdefault(fields[0], []).append(span)
        except HemhawError as error:
            faults.append(str(error))
    return {key: sorted(spans, key=lambda span: span.start) for key, spans in times.items()}


def _is_file(path: str | Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (never raises, even on a word too long for a file name)


def _locate(entry: str, bases: list[Path]) -> str:
    """A wav.scp entry that works from here.

    Kaldi takes relative paths from the current folder. Failing that, we try `bases`: the data directory and the two
    above it, where the recipe that wrote them would have run.
    """
    if entry.startswith(("cd /", "cd '/")):
        return entry
    is_command = entry.endswith("|")
    names = ["".join(word) for word in _SHELL_WORD.findall(entry)] if is_command else [entry]
    lost = [name for name in names if not name.startswith("/") and not _is_file(name)]
    for base in bases:
        if any(_is_file(base / name) for name in lost):
            return f"cd {shlex.quote(str(base))} && {entry}" if is_command else str(base / entry)
    return entry


def write_data_dir(folder: Path, data: DataDir) -> None:
    if broken := [source for source in data.recordings.values() if {"\n", "\r"} & set(source)]:
        # What follows the break would be a line of its own, and might be run.
        raise HemhawError(f"{broken[0]!r}: wav.scp can't hold a name with a line break; rename it")
    folder.mkdir(parents=True, exist_ok=True)
    utterances = [utterance for _, utterance in sorted(data.utterances.items())]
    by_speaker: dict[str, list[str]] = {}
    for utterance in utterances:
        by_speaker.setdefault(utterance.speaker, []).append(utterance.id)
    write_table(folder / "utt2spk", ((u.id, u.speaker) for u in utterances))
    write_table(folder / "spk2utt", ((speaker, " ".join(keys)) for speaker, keys in by_speaker.items()))
    if any(u.words is not None for u in utterances):
        write_table(folder / "text", ((u.id, " ".join(u.words)) for u in utterances if u.words is not None))
    if data.recordings:
        write_table(folder / "wav.scp", ((key, data.recordings[key]) for key in {u.recording for u in utterances}))
        if any(u.recording != u.id or u.start or u.end is not None for u in utterances):
            segments = (
                (u.id, f"{u.recording} {u.start:.3f} {-1 if u.end is None else round(u.end, 3)}") for u in utterances
            )
            write_table(folder / "segments", segments)
    if data.feats:
        write_table(folder / "feats.scp", ((u.id, data.feats[u.id]) for u in utterances))
    for name, spans in data.labels.items():
        write_lines(folder / f"{name}.ctm", (line for u in utterances for line in ctm_lines(u.id, spans.get(u.id, []))))
    data.fillers.write(folder / "filler_list")
