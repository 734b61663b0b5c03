"""Each filler with its context, as a small MP3: the one compressed format that every browser plays."""

import io
from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import av
import numpy as np

from hemhaw.arrays import Floats
from hemhaw.audio.containers import OutputFile
from hemhaw.audio.decode import RATE, mix_down
from hemhaw.reports.recordings import Mark

BEFORE, AFTER = 1.5, 1.0  # seconds of context
LONGEST_FILLER = 5.0  # seconds of one that are heard
BIT_RATES = (40000, 32000, 24000, 16000)
BUDGET = 8 * 2**20  # bytes of audio up to which the better rates are used
FADE = RATE // 100


class Clip(NamedTuple):
    start: float
    mp3: bytes


def window(mark: Mark) -> tuple[float, float]:
    (start, end, *_), (earliest, latest) = mark.span, mark.bounds
    start = max(start, earliest)
    return max(start - BEFORE, earliest), min(min(end, start + LONGEST_FILLER) + AFTER, latest)


def bit_rate_for(marks: Iterable[Mark]) -> int:
    seconds = sum(end - start for start, end in map(window, marks))
    return next((rate for rate in BIT_RATES if rate / 8 * seconds <= BUDGET), BIT_RATES[-1])


def cut_clips(blocks: Iterable[Floats], marks: Sequence[Mark], bit_rate: int) -> list[Clip]:
    """A clip for each filler, holding only as much of the audio as the next one needs."""
    wanted = deque(sorted((*(round(time * RATE) for time in window(mark)), n) for n, mark in enumerate(marks)))
    source, held, position, clips = iter(blocks), np.empty(0, np.float32), 0, {}
    while wanted:
        block = next(source, None)
        if block is not None:
            held = np.concatenate([held, mix_down(block)])
        while wanted and (block is None or wanted[0][1] <= position + len(held)):
            start, end, number = wanted.popleft()
            clips[number] = Clip(
                start / RATE, _encode(held[start - position : max(end, start + 1) - position], bit_rate)
            )
        done = min(wanted[0][0] - position, len(held)) if wanted else 0
        held, position = held[done:], position + done
    return [clips[number] for number in range(len(marks))]


def _encode(samples: Floats, bit_rate: int) -> bytes:
    """At full level, so that a quiet recording can be judged too, and faded so that it doesn't click."""
    samples = samples - samples.mean()
    ramp = np.minimum(np.arange(len(samples)), np.arange(len(samples))[::-1]) / FADE
    samples = samples * ramp.clip(max=1) * 0.8 / max(float(np.abs(samples).max()), 1e-4)
    frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], "fltp", "mono")
    frame.sample_rate = RATE
    file = io.BytesIO()
    with OutputFile(file).container("mp3", {"id3v2_version": "0"}) as container:
        stream = container.add_stream("libmp3lame", RATE, {"compression_level": "7"}, layout="mono", bit_rate=bit_rate)
        assert isinstance(stream, av.AudioStream)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()
