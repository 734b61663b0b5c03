"""The sound of the room, to put where a filler was."""

import numpy as np

from hemhaw.arrays import Floats

FRAME = 0.04  # seconds
QUIETEST_SHARE = 0.05
LOOP = 2  # seconds


def room_tone(samples: Floats, rate: int, seed: int) -> Floats:
    """A seamless loop of noise with the spectrum of each channel's quietest moments in (samples, channels).

    Unlike a copied pause, it can't repeat a breath or the end of a word.
    """
    size, length = min(round(FRAME * rate), len(samples)), LOOP * rate
    window = np.hanning(size + 2)[1:-1]
    # All channels share their phases, so that those which were identical stay so.
    phases = np.exp(2j * np.pi * np.random.default_rng(seed).random(length // 2 + 1))
    phases[0] = 0
    channels = []
    for channel in samples[: len(samples) // size * size].T:
        frames = channel.reshape(-1, size)
        frames = frames[np.argsort(frames.var(axis=1))[: max(1, round(QUIETEST_SHARE * len(frames)))]]
        offset = frames.mean()
        power = (np.abs(np.fft.rfft((frames - offset) * window)) ** 2).mean(axis=0) / (window**2).sum()
        spectrum = np.interp(np.fft.rfftfreq(length), np.fft.rfftfreq(size), power)
        channels.append(np.fft.irfft(np.sqrt(spectrum * length) * phases, length) + offset)
    return np.column_stack(channels)
