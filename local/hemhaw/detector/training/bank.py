"""All training audio end to end in one array, with labels for each 10 ms, for examples to be cut from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hemhaw.arrays import Floats, Ints
from hemhaw.audio.activity import FRAMES_PER_SECOND, levels
from hemhaw.detector.spectra import HOP
from hemhaw.features.pitch import PitchSettings, pitch_and_energy
from hemhaw.formats.alignment import FLUENT, UNLABELLED, Alignment

MARGIN = 1000  # silent frames at both ends, so that no cut runs off the array
SILENCE, NO_PHONE = 0, -1
BACKCHANNELS = ("uhum", "uhu")  # neutral in scoring, but no editor wants an answer of "mm-hmm" cut out


class Clip(NamedTuple):
    """An utterance at a standard level, and the pitch of its frames (0 where unvoiced)."""

    samples: Floats
    pitch: Floats

    @staticmethod
    def of(samples: Floats, *, is_speech: bool = True) -> "Clip":
        count = max(1, len(samples) // HOP)
        samples = np.pad(samples - samples.mean(), (0, 2 * HOP))
        pitch = pitch_and_energy(samples, PitchSettings(60, 450, 0.45))[:count, 0] if is_speech else np.zeros(0, "f")
        gain = 10 ** (-(float(np.percentile(levels(samples), 95)) + 20) / 20)
        return Clip(
            (samples[: count * HOP] * min(gain, 1e3)).astype(np.float16), np.pad(pitch, (0, count - len(pitch)))
        )


class Source(NamedTuple):
    clip: Clip
    alignment: Alignment
    corpus: int


class Sounds(NamedTuple):
    """What is not speech."""

    noises: Sequence[Clip]
    vocal: Sequence[Clip] = ()
    """Laughs, sighs and sung notes, to be spliced into speech as counter-examples."""
    rooms: Sequence[Floats] = ()
    """Impulse responses."""


@dataclass(frozen=True)
class Bank:
    """Positions are frames of the whole bank; the span arrays are (n, 2)."""

    types: list[str]
    phones: list[str]
    samples: Floats
    labels: Ints
    """A filler's index in `types`, FLUENT (silence too) or UNLABELLED."""
    phone_labels: Ints
    pitch: Floats
    level: Floats
    utterances: Ints
    corpora: Ints
    """The span of each corpus."""
    noise: tuple[int, int]
    """The span of all that is not speech, the vocal sounds included."""
    vocal_sounds: Ints
    rooms: Sequence[Floats]
    fillers: Ints
    words: Ints
    word_pace: Floats
    """Frames a phone: drawn-out words are the ones that pass for fillers."""
    boundaries: Ints
    """Where a filler could be said: after a word or, where words are unknown, at a dip in level."""
    held_share: float
    """The share of splices that draw out one of the speaker's own phones."""


def _frames(start: float, end: float, count: int) -> tuple[int, int]:
    return min(count, round(start * FRAMES_PER_SECOND)), min(count, round(end * FRAMES_PER_SECOND))


def build_bank(sources: Sequence[Source], sounds: Sounds, types: list[str], held_share: float = 0.0) -> Bank:
    """`sources` are in order of their corpus."""
    phones = ["", *sorted({phone.label for source in sources for phone in source.alignment.phones})]
    margin = Clip(np.zeros(MARGIN * HOP, np.float16), np.zeros(MARGIN, np.float32))
    clips = [margin, *(source.clip for source in sources), *sounds.noises, *sounds.vocal, margin]
    edges = np.cumsum([len(clip.pitch) for clip in clips])
    level = np.concatenate([levels(clip.samples.astype(np.float32)) for clip in clips])
    labels, phone_labels = np.full(edges[-1], FLUENT, np.int8), np.full(edges[-1], SILENCE, np.int16)
    fillers, words, pace, boundaries = [], [], [], []
    for (clip, alignment, _), offset in zip(sources, edges.tolist(), strict=False):
        for token in sorted(alignment.tokens, key=lambda token: token.kind == "filler"):  # fillers win overlaps
            start, stop = (offset + frame for frame in _frames(token.start, token.end, len(clip.pitch)))
            phone_labels[start:stop] = NO_PHONE
            if stop == start:
                continue
            if token.kind == "filler":
                labels[start:stop] = types.index(token.text)
                fillers.append((start, stop))
            elif token.kind == "word" or token.text in BACKCHANNELS:
                words.append((start, stop))
                pace.append((stop - start) / max(1, token.phones))
                boundaries.append(stop)
            elif token.kind == "speech":
                boundaries += [
                    first + int(level[first : first + 30].argmin()) for first in range(start, stop - 30, 30)
                ] + [stop]
            else:
                labels[start:stop] = UNLABELLED
        for phone in alignment.phones:
            start, stop = _frames(phone.start, phone.end, len(clip.pitch))
            phone_labels[offset + start : offset + stop] = phones.index(phone.label)
    spans = np.column_stack([edges[:-2], edges[1:-1]])
    utterances = spans[: len(sources)]
    corpus = np.array([source.corpus for source in sources])
    return Bank(
        types=types,
        phones=phones,
        samples=np.concatenate([clip.samples for clip in clips]),
        labels=labels,
        phone_labels=phone_labels,
        pitch=np.concatenate([clip.pitch for clip in clips]),
        level=level,
        utterances=utterances,
        corpora=np.array([(utterances[corpus == n].min(), utterances[corpus == n].max()) for n in np.unique(corpus)]),
        noise=(int(edges[len(sources)]), int(edges[-2])),
        vocal_sounds=spans[len(sources) + len(sounds.noises) :],
        rooms=sounds.rooms,
        fillers=np.array(sorted(fillers), int).reshape(-1, 2),
        words=np.array(words, int).reshape(-1, 2),
        word_pace=np.array(pace),
        boundaries=np.array(sorted(boundaries), int),
        held_share=held_share,
    )
