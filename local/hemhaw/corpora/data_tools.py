"""What the tools in utils/ do to data directories."""

import itertools
import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hemhaw.audio.decode import seconds_in
from hemhaw.audio.utterances import MAX_OVERSHOOT, recording_blocks
from hemhaw.corpora.splitting import linked_groups
from hemhaw.errors import HemhawError
from hemhaw.formats.datadir import LABEL_FILES, TABLE_FILES, DataDir, scan_data_dir, write_data_dir
from hemhaw.formats.tables import Table, raise_faults, write_table
from hemhaw.formats.text import numbered_lines

_OWN_FILES = (*TABLE_FILES, *(f"{name}.ctm" for name in LABEL_FILES), "filler_list")
_EXTRA_FILES = ("utt2*", "spk2*", "reco2*", "cmvn.scp", "vad.scp")


def find_faults(folder: Path, read_audio: bool) -> tuple[DataDir, list[str]]:
    """Every fault, including those that hemhaw forgives but Kaldi's programs don't."""
    data, faults = scan_data_dir(folder, check_files=True)
    tables = {name: Table(folder / name, []) for name in TABLE_FILES}
    faults += [f"{folder / name}: is missing" for name in ("utt2spk", "spk2utt") if not (folder / name).exists()]
    for table in tables.values():
        raw = table.path.read_bytes() if table else b""
        if odd := re.search(rb"\xef\xbb\xbf|[\r\0]", raw):
            line = raw.count(b"\n", 0, odd.start()) + 1
            faults.append(f"{table.path}:{line}: Kaldi needs UTF-8 with Unix line ends and no byte order mark")
        keys = list(table)
        if early := next((key for before, key in itertools.pairwise(keys) if key < before), None):
            faults.append(f"{table.where(early)}: {early} is out of order")
    if tables["utt2spk"] and tables["spk2utt"]:
        listed = {(key, speaker) for speaker, keys in tables["spk2utt"].items() for key in keys.split()}
        given = set(tables["utt2spk"].items())
        faults += [
            f"{tables['utt2spk'].where(key)}: {key} is not under {who} in spk2utt"
            for key, who in sorted(given - listed)
        ]
        faults += [
            f"{tables['spk2utt'].where(who)}: {key} is not {who}'s in utt2spk" for key, who in sorted(listed - given)
        ]
    if read_audio and data.recordings:
        faults += _audio_faults(data, tables["wav.scp"], tables["segments"])
    return data, faults


def _audio_faults(data: DataDir, recordings: Table, segments: Table) -> list[str]:
    faults = []
    for keys in data.batches(1):
        recording = data.utterances[keys[0]].recording
        try:
            length = seconds_in(recording_blocks(recording, data.recordings[recording]))
        except HemhawError as error:
            faults.append(f"{recordings.where(recording)}: {error}")
            continue
        for one in (data.utterances[key] for key in keys):
            if one.start >= length or (one.end or 0) > length + MAX_OVERSHOOT:
                faults.append(f"{segments.where(one.id)}: {one.id} lies past the end of {recording} ({length:.2f} s)")
    return faults


def fix(folder: Path) -> tuple[DataDir, list[str], Path]:
    """Rewrite `folder` with only its sound utterances. Returns them, the faults, and where the old files are kept."""
    data, faults = scan_data_dir(folder, check_files=True)
    if not data.utterances:
        raise HemhawError("\n  ".join([f"{folder}: no utterance would be left, so nothing was changed:", *faults[:20]]))
    extras = read_extras([folder])
    backup = folder / ".backup" / str(len(list(folder.glob(".backup/*"))) + 1)
    backup.mkdir(parents=True)
    old = [folder / name for name in (*_OWN_FILES, *extras) if (folder / name).exists()]
    for path in old:
        shutil.copy2(path, backup)
    for path in old:
        path.unlink()
    write_with_extras(folder, data, extras)
    if not (backup / "filler_list").exists():  # English was only the default, not something that the user said
        (folder / "filler_list").unlink()
    return data, faults, backup


def split(data: DataDir, parts: int, per_utterance: bool) -> list[DataDir]:
    """Parts of about equal size, which keep speakers and recordings whole if there are enough of them."""
    if not 1 <= parts <= len(data.utterances):
        raise HemhawError(f"can't split {len(data.utterances)} utterances into {parts} parts")
    groups = linked_groups(data)
    if per_utterance or len(groups) < parts:
        groups = [[key] for key in data.utterances]
    shares: list[list[str]] = [[] for _ in range(parts)]
    for group in sorted(groups, key=len, reverse=True):
        min(shares, key=len).extend(group)
    return [data.subset(keys) for keys in shares]


def some_utterances(data: DataDir, count: int, first: bool) -> list[str]:
    """The first `count` utterances, or as many evenly spaced ones."""
    keys = list(data.utterances)
    if not 0 <= count <= len(keys):
        raise HemhawError(f"can't take {count} of {len(keys)} utterances")
    return keys[:count] if first else [keys[place * len(keys) // count] for place in range(count)]


def listed_utterances(data: DataDir, path: Path, by_speaker: bool) -> list[str]:
    """The utterances whose ids, or whose speakers, start the lines of a file."""
    names = {key: one.speaker if by_speaker else key for key, one in data.utterances.items()}
    known, wanted = set(names.values()), {line.split()[0]: number for number, line in numbered_lines(path)}
    raise_faults(
        path, [f"{path}:{number}: {name} is not in the data" for name, number in wanted.items() if name not in known]
    )
    return [key for key, name in names.items() if name in wanted]


def combine(sources: dict[Path, DataDir]) -> DataDir:
    """One data directory of several. They must hold the same kinds of thing, and not disagree about any id."""
    (first, model), *_ = sources.items()
    joined = replace(model, utterances={}, recordings={}, labels={name: {} for name in model.labels}, feats={})
    faults = []
    for folder, data in sources.items():
        if differences := _contents(data) ^ _contents(model):
            raise HemhawError(f"only one of {first} and {folder} has {', '.join(sorted(differences))}")
        if data.fillers != model.fillers:
            raise HemhawError(f"{first} and {folder} have different filler lists")
        faults += [
            f"{folder}: utterance {key} is in an earlier directory too"
            for key in data.utterances
            if key in joined.utterances
        ]
        faults += [
            f"{folder / 'wav.scp'}: recording {key} is another file in an earlier directory"
            for key, source in data.recordings.items()
            if joined.recordings.setdefault(key, source) != source
        ]
        joined.utterances.update(data.utterances)
        joined.feats.update(data.feats)
        for name, spans in data.labels.items():
            joined.labels[name].update(spans)
    raise_faults(Path("the combination"), faults)
    return joined


def _contents(data: DataDir) -> set[str]:
    has_text = any(one.words is not None for one in data.utterances.values())
    present = {"wav.scp": data.recordings, "feats.scp": data.feats, "text": has_text}
    return {name for name, there in present.items() if there} | {f"{name}.ctm" for name in data.labels}


def read_extras(folders: Sequence[Path]) -> dict[str, dict[str, str]]:
    """Kaldi's other tables, such as utt2dur and spk2gender, where all of `folders` have them."""
    names = {path.name for pattern in _EXTRA_FILES for path in folders[0].glob(pattern)} - set(TABLE_FILES)
    return {
        name: {key: value for folder in folders for key, value in Table(folder / name, []).items()}
        for name in sorted(names)
        if all((folder / name).is_file() for folder in folders)
    }


def write_with_extras(folder: Path, data: DataDir, extras: dict[str, dict[str, str]]) -> None:
    write_data_dir(folder, data)
    used = {name for one in data.utterances.values() for name in (one.id, one.speaker, one.recording)}
    for name, table in extras.items():
        write_table(folder / name, ((key, value) for key, value in table.items() if key in used))


def write_new(folder: Path, data: DataDir, extras: dict[str, dict[str, str]], force: bool) -> None:
    """Write a data directory where there is none, or with `force` in place of one."""
    if folder.exists() and any(folder.iterdir()) and not force:
        raise HemhawError(f"{folder} exists; pass --force to overwrite it")
    for path in [path for pattern in (*_OWN_FILES, *_EXTRA_FILES) for path in folder.glob(pattern)]:
        path.unlink(missing_ok=True)
    write_with_extras(folder, data, extras)
