"""Reading pairs of data and alignment directories into the bank that the neural detector trains on."""

import functools
import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hemhaw.arrays import Floats
from hemhaw.audio.decode import read_mono
from hemhaw.audio.utterances import read_utterances
from hemhaw.corpora.archives import visible_files
from hemhaw.corpora.recordings import MEDIA_SUFFIXES
from hemhaw.detector.training.bank import Bank, Clip, Sounds, Source, build_bank
from hemhaw.detector.training.noises import sung_vowel, synthetic_noise
from hemhaw.errors import HemhawError
from hemhaw.formats.alignment import Alignment, read_alignments
from hemhaw.formats.datadir import is_data_dir, read_data_dir
from hemhaw.stages.step import Step

NOISE_SHARE = 0.04  # synthetic noise made for each second of speech
SUNG_VOWELS = 100
_data_dir = functools.cache(read_data_dir)


@dataclass(frozen=True)
class BankSettings:
    max_hours: float
    noise_dir: str
    vocal_dir: str
    rooms_dir: str
    held_share: float


def in_pairs(folders: Sequence[Path]) -> list[tuple[Path, Path]]:
    if not folders or len(folders) % 2:
        raise HemhawError("give a data directory and its alignment directory, for each corpus")
    return list(zip(folders[::2], folders[1::2], strict=True))


def decode(step: Step, item: tuple[str, list[str]], output: Path) -> None:
    clips = (Clip.of(samples) for _, samples in read_utterances(_data_dir(Path(item[0])), item[1]))
    with output.open("wb") as file:
        np.savez(file, *(array for clip in clips for array in clip))


def load_bank(
    step: Step, folders: Sequence[Path], settings: BankSettings, first_types: Sequence[str] = ()
) -> tuple[Bank, list[tuple[int, str, Alignment]]]:
    """The bank, and the corpus number, id and alignment of each of its utterances.

    Its types are `first_types`, and then any others that the alignments have.
    """
    pairs = in_pairs(folders)
    alignments = [read_alignments(folder) for _, folder in pairs]
    batches = [(corpus, keys) for corpus, (folder, _) in enumerate(pairs) for keys in _data_dir(folder).batches()]
    for corpus, keys in batches:
        if missing := [key for key in keys if key not in alignments[corpus]]:
            raise HemhawError(f"{pairs[corpus][1]} has no alignment for {missing[0]} of {pairs[corpus][0]}")
    random.Random(0).shuffle(batches)
    hours = np.cumsum([sum(alignments[corpus][key].duration for key in keys) / 3600 for corpus, keys in batches])
    count = max(1, int(np.searchsorted(hours, settings.max_hours)))
    if count < len(batches):
        logging.getLogger(__name__).warning("using %.1f of %.1f hours; see --max-hours", hours[count - 1], hours[-1])
    batches = sorted(batches[:count])
    sources, names = [], []
    items = [(str(pairs[corpus][0]), keys) for corpus, keys in batches]
    for (corpus, keys), path in zip(batches, step.map(decode, items), strict=True):
        with np.load(path) as archive:
            for place, key in enumerate(keys):
                clip = Clip(archive[f"arr_{2 * place}"], archive[f"arr_{2 * place + 1}"])
                sources.append(Source(clip, alignments[corpus][key], corpus))
                names.append((corpus, key, alignments[corpus][key]))
    types = {span.label for source in sources for span in source.alignment.spans("filler")}
    if not types:
        raise HemhawError(f"there are no fillers in {', '.join(str(folder) for _, folder in pairs)}")
    ordered = [*first_types, *sorted(types - set(first_types))]
    return build_bank(sources, _sounds(settings, hours[count - 1] * 3600), ordered, settings.held_share), names


def _sounds(settings: BankSettings, speech_seconds: float) -> Sounds:
    generator = np.random.default_rng(0)
    noises = [synthetic_noise(NOISE_SHARE * speech_seconds, seed=0), *read_sounds(settings.noise_dir)]
    vocal = [sung_vowel(generator) for _ in range(SUNG_VOWELS)] + read_sounds(settings.vocal_dir)
    noise_clips, vocal_clips = ([Clip.of(sound, is_speech=False) for sound in some] for some in (noises, vocal))
    return Sounds(noise_clips, vocal_clips, read_sounds(settings.rooms_dir))


def read_sounds(name: str) -> list[Floats]:
    """The recordings in a folder or a data directory, if one is named."""
    if not name:
        return []
    if is_data_dir(Path(name)):
        data = _data_dir(Path(name))
        return [samples for _, samples in read_utterances(data, sorted(data.utterances))]
    paths = [path for path in visible_files(Path(name)) if path.suffix.lower() in MEDIA_SUFFIXES]
    if not paths:
        raise HemhawError(f"{name} holds no audio")
    return [read_mono(path) for path in paths]
