"""The network's input: power spectra of 25 ms every 10 ms, framed as Whisper frames them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hemhaw.arrays import Floats

HOP, WINDOW = 160, 400
BINS = WINDOW // 2 + 1
OVERHANG = (WINDOW - HOP) // 2  # samples that a frame reaches beyond its own 10 ms, on either side
FRAMES_PER_STEP = 2  # the networks give one output every 20 ms
STEP_SECONDS = 0.02
FRAMES_HEARD = 400  # at a time, in training and in use
HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


def power_spectra(samples: Floats) -> Floats:
    """Float32 (..., frames, BINS) of (..., frames * HOP + 2 * OVERHANG) samples."""
    spectra = np.fft.rfft(sliding_window_view(samples, WINDOW, axis=-1)[..., ::HOP, :] * HANN)
    return np.asarray(spectra.real**2 + spectra.imag**2, np.float32)
