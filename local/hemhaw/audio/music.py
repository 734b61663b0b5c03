"""Telling whether music sounds, alone or under speech."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hemhaw.arrays import Floats, Mask

HOP_SAMPLES = 1024
WINDOW_SAMPLES = 4096
FRAME_SECONDS = 0.064


class MusicMeter:
    """Counts the partials that hold their pitch: those of a voice glide."""

    def __init__(self, channels: int) -> None:
        self._pending: Floats = np.zeros((channels, 0), np.float32)
        self._counts = [bytearray() for _ in range(channels)]

    def add(self, block: Floats) -> None:
        """The next (channels, samples) of 16 kHz float32 sound; blocks have any size."""
        self._pending = np.concatenate([self._pending, block], axis=1)
        count = (self._pending.shape[1] - WINDOW_SAMPLES) // HOP_SAMPLES - 3
        if count < 1:
            return
        for samples, counts in zip(self._pending, self._counts, strict=True):
            low = samples[: len(samples) // 4 * 4].reshape(-1, 4) @ np.ones(4, np.float32)
            frames = sliding_window_view(low, 1024)[::256]
            spectra = np.log(np.abs(np.fft.rfft(frames * np.hanning(1024).astype(np.float32))) + 1e-9)
            peaks = spectra[:, 20:-3] - np.maximum(spectra[:, 17:-6], spectra[:, 23:]) > 1
            held = peaks[:-4] & peaks[2:-2] & peaks[4:]
            counts += (held[:, 1:] & ~held[:, :-1]).sum(axis=1).astype(np.uint8).tobytes()
        self._pending = self._pending[:, count * HOP_SAMPLES :]

    def sounds(self, start_seconds: float, end_seconds: float) -> Mask:
        """(channels,): whether music sounds on each channel during this stretch, which is usually a filler."""
        first, last = (max(round(time / FRAME_SECONDS), 0) for time in (start_seconds - 4, end_seconds + 4))
        near = [np.frombuffer(counts[first:last], np.uint8) for counts in self._counts]
        return np.array([len(counts) > 30 and (counts >= 2).mean() > 0.3 for counts in near], bool)
