"""A user's own corpus: a Kaldi data directory, a folder of annotated recordings, or a folder of transcripts.

Any of them may come divided into the folders train, dev and test. See docs/data.md.
"""

import itertools
import logging
from dataclasses import replace
from pathlib import Path

from hemhaw.corpora.annotations import TRANSCRIPT_SUFFIXES, transcript_lines
from hemhaw.corpora.archives import visible_files
from hemhaw.corpora.audio_folder import read_audio_folder
from hemhaw.corpora.corpus import SETS, Prepared, Settings
from hemhaw.corpora.numbers import spell_numbers
from hemhaw.corpora.recordings import MEDIA_SUFFIXES
from hemhaw.corpora.splitting import fill_sets
from hemhaw.corpora.transcripts import filler_type, normalise, normalise_spans, sentences
from hemhaw.errors import HemhawError
from hemhaw.formats.datadir import DataDir, Utterance, is_data_dir, read_data_dir
from hemhaw.formats.fillers import FillerList
from hemhaw.formats.labels import unique_names

log = logging.getLogger(__name__)


def prepare(source: Path, settings: Settings) -> Prepared:
    prepared, english = Prepared({}), settings.language == "en"
    if (own := source / "filler_list").is_file():
        settings = replace(settings, language=str(own))
    divided = (source / "train").is_dir() and not is_data_dir(source)
    folders = {name: source / name for name in SETS if (source / name).is_dir()} if divided else {"train": source}
    for other in sorted(set(source.iterdir()) - set(folders.values())) if divided else ():
        if is_data_dir(other) or other.name in ("valid", "val", "validation", "eval"):
            prepared.left_out[other.name] = "is not called train, dev or test"
    given = {name: _read(folder, settings, prepared.left_out) for name, folder in folders.items()}
    _check_for_leaks(given)
    fillers = max((data.fillers for data in given.values()), key=lambda one: len(one.roles))
    for name, data in fill_sets(given, settings).items():
        if data.recordings:
            prepared.sets[name] = _spoken(replace(data, fillers=fillers), english)
        if any(one.words for one in data.utterances.values()):
            prepared.sets[f"{name}_text"] = _sentences(data, fillers)
    return prepared


def _read(folder: Path, settings: Settings, left_out: dict[str, str]) -> DataDir:
    """One folder, with its text still as written."""
    files = visible_files(folder)
    if not (folder / "wav.scp").exists() and any(path.suffix.lower() in MEDIA_SUFFIXES for path in files):
        data = read_audio_folder(folder, settings, left_out)
    elif is_data_dir(folder):
        data = _kaldi(folder, settings.fillers)
    else:
        paths = [path for path in files if path.suffix.lower() in TRANSCRIPT_SUFFIXES]
        lines = (tuple(f"{line}\n" for line in transcript_lines(path)) for path in paths)
        texts = zip(unique_names(paths), lines, strict=True)
        data = DataDir({key: Utterance(key, key, words=words) for key, words in texts}, fillers=settings.fillers)
    if not data.utterances:
        first = "".join(f"\n  {key} {why}" for key, why in sorted(left_out.items())[:10])
        raise HemhawError(f"{folder}: found no data directory, annotated recordings or transcripts{first}")
    return data


def _kaldi(folder: Path, fillers: FillerList) -> DataDir:
    data = read_data_dir(folder, check_files=True)
    if (folder / "filler_list").exists():
        fillers = data.fillers
    labels = dict(data.labels)
    if "words" in labels:
        labels["words"] = {key: normalise_spans(spans, fillers) for key, spans in labels["words"].items()}
    if "fillers" in labels:
        types = {span.label: filler_type(span.label, fillers) for spans in labels["fillers"].values() for span in spans}
        if unknown := sorted(label for label, name in types.items() if name not in fillers.roles):
            raise HemhawError(f"{folder / 'fillers.ctm'}: {', '.join(unknown[:10])}: not in the list of --language")
        labels["fillers"] = {
            key: [span._replace(label=types[span.label] or "") for span in spans]
            for key, spans in labels["fillers"].items()
        }
    return replace(data, fillers=fillers, labels=labels, feats={})


def _check_for_leaks(given: dict[str, DataDir]) -> None:
    """The user's own division stands, but they should know if it shares anything."""
    used = {
        name: {*(one.speaker for one in data.utterances.values()), *data.recordings.values()}
        for name, data in given.items()
    }
    for first, second in itertools.combinations(used, 2):
        if shared := used[first] & used[second]:
            log.warning(
                "%s and %s share %d speakers or recordings, such as %s", first, second, len(shared), min(shared)
            )


def _spoken(data: DataDir, english: bool) -> DataDir:
    """With the words that will be aligned to the audio."""
    utterances = dict(data.utterances)
    for key, one in utterances.items():
        if timed := data.labels.get("words", {}).get(key):
            utterances[key] = replace(one, words=tuple(span.label for span in timed))
        elif one.words is not None:
            text = " ".join(one.words)
            utterances[key] = replace(one, words=normalise(spell_numbers(text) if english else text, data.fillers))
    return replace(data, utterances=utterances)


def _sentences(data: DataDir, fillers: FillerList) -> DataDir:
    utterances = {}
    for key, one in data.utterances.items():
        written = (text for line in " ".join(one.words or ()).split("\n") for text in sentences(line))
        for number, words in enumerate(filter(None, (normalise(text, fillers) for text in written)), 1):
            utterances[f"{key}-{number:05d}"] = Utterance(f"{key}-{number:05d}", one.speaker, words=words)
    return DataDir(utterances, fillers=fillers)
