"""PocketSphinx with fillers in its lexicon: the baseline of Medeiros et al., section 5.2."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pocketsphinx
from pocketsphinx.lm import ArpaBoLM

from hemhaw.alignment.pauses import shorten_pauses
from hemhaw.arrays import Floats
from hemhaw.audio.decode import RATE
from hemhaw.errors import HemhawError
from hemhaw.formats.spans import Span
from hemhaw.formats.text import numbered_lines, write_lines

FRAME = RATE // 100  # samples
PAUSE = 30  # frames over which a chunk's end should be quiet
SHORTEST_CHUNK, LONGEST_CHUNK = 500, 1500  # frames
CHUNK_WORDS = 30
SPEECH_AMPLITUDE = 2000  # the RMS of loud speech in 16-bit samples, which leaves room for its peaks
LEXICON, LANGUAGE_MODEL = "lexicon.dict", "trigram.arpa"
NOT_A_WORD = re.compile(r"<.*>|\[.*\]|\+\+.*\+\+|\(NULL\)")


@dataclass(frozen=True)
class RecogniserSettings:
    acoustic_model: str
    lexicon: str
    filler_pronunciations: tuple[str, ...]
    noise_floor: float
    max_active: int
    longest_pause: float
    second_pass: bool


def write_lexicon(words: Sequence[str], settings: RecogniserSettings, folder: Path) -> float:
    """Write the entries for `words`, and return the share of them that have one.

    With the whole lexicon, PocketSphinx takes seconds to load a small language model.
    """
    vocabulary, known, entries = set(words), set(), []
    for _, line in numbered_lines(Path(settings.lexicon or pocketsphinx.Config()["dict"])):
        if (word := _without_variant(line.split()[0])) in vocabulary:
            known.add(word)
            entries.append(line)
    write_lines(folder / LEXICON, entries)
    return sum(word in known for word in words) / len(words)


def write_language_model(words: Sequence[str], folder: Path) -> None:
    """Write a trigram of running text. It is cut as audio will be, without regard to sentences."""
    lines = (" ".join(words[start : start + CHUNK_WORDS]) for start in range(0, len(words), CHUNK_WORDS))
    model = ArpaBoLM(text="\n".join(lines), add_start=True)
    model.compute()
    with (folder / LANGUAGE_MODEL).open("w", encoding="utf-8") as file:
        model.write(file)


def _without_variant(entry: str) -> str:
    """The word of an entry such as the(2)."""
    return entry.rpartition("(")[0] if entry.endswith(")") else entry


class Recogniser:
    def __init__(self, settings: RecogniserSettings, folder: Path) -> None:
        """`folder` holds what `write_lexicon` and `write_language_model` wrote."""
        self.noise, self.longest_pause = 10 ** (settings.noise_floor / 20), settings.longest_pause
        try:
            self.decoder = pocketsphinx.Decoder(
                hmm=settings.acoustic_model or pocketsphinx.Config()["hmm"],
                dict=str(folder / LEXICON),
                lm=None,
                maxhmmpf=settings.max_active,
                fwdflat=settings.second_pass,
                loglevel="ERROR",
            )
        except RuntimeError:
            raise HemhawError(f"PocketSphinx can't load --acoustic-model={settings.acoustic_model}") from None
        for entry in settings.filler_pronunciations:
            self._add_pronunciation(entry)
        self.decoder.add_lm_file("words", str(folder / LANGUAGE_MODEL))
        self.decoder.activate_search("words")

    def _add_pronunciation(self, entry: str) -> None:
        word, _, phones = entry.partition(":")
        if not word or not phones.strip("-"):
            raise HemhawError(f"--filler-pronunciations: {entry} is not of the form um:AH-M")
        names = itertools.chain([word], (f"{word}({number})" for number in itertools.count(2)))
        free_name = next(name for name in names if self.decoder.lookup_word(name) is None)
        try:
            self.decoder.add_word(free_name, phones.replace("-", " "), update=False)
        except RuntimeError:
            raise HemhawError(f"--filler-pronunciations: the acoustic model lacks a phone of {entry}") from None

    def recognise(self, samples: Floats) -> list[Span]:
        """The words in a mono signal, with their posterior probabilities."""
        samples, frames = shorten_pauses(samples, self.longest_pause, FRAME)
        power = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME).var(axis=1)
        if not power.any():
            return []
        level = np.sqrt(np.percentile(power[power > 0], 95))
        random = np.random.default_rng(0)
        self.decoder.reinit_feat()  # forgets the last recording's noise
        words = []
        for start, stop in itertools.pairwise(chunk_edges(power)):
            chunk = samples[start * FRAME : stop * FRAME] / level
            # The acoustic model has never heard digital silence, or the holes that a codec leaves in the spectrum.
            chunk = SPEECH_AMPLITUDE * (chunk + self.noise * random.standard_normal(len(chunk)))
            self.decoder.start_utt()
            self.decoder.process_raw(chunk.clip(-32768, 32767).astype(np.int16).tobytes(), full_utt=True)
            self.decoder.end_utt()
            words += [
                Span(
                    int(frames[start + word.start_frame]) * FRAME / RATE,
                    int(frames[min(start + word.end_frame, stop - 1)] + 1) * FRAME / RATE,
                    _without_variant(word.word),
                    min(1.0, word.prob),
                )
                for word in self.decoder.seg() or ()
                if not NOT_A_WORD.fullmatch(word.word)
            ]
        return words


def chunk_edges(power: Floats) -> list[int]:
    """Frame numbers that cut a signal at its quietest points, given each frame's power. No frame is left out."""
    edges = [0]
    while len(power) - edges[-1] > LONGEST_CHUNK:
        first = edges[-1] + SHORTEST_CHUNK
        stretch = power[first : min(edges[-1] + LONGEST_CHUNK, len(power) - SHORTEST_CHUNK)]
        edges.append(first + int(np.convolve(stretch, np.ones(PAUSE), "valid").argmin()) + PAUSE // 2)
    return [*edges, len(power)]
