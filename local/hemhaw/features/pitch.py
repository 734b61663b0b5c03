"""Pitch and energy for each frame.

Pitch follows Boersma (1993): peaks of the autocorrelation, corrected for the window, are the candidates, and the best
path through them decides octave and voicing. Only the spectrum below 1.2 kHz is computed, and the autocorrelation is
read from it at the lags wanted, so two small matrix products replace resampling, both FFTs and interpolation.
"""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hemhaw.arrays import Floats, Ints
from hemhaw.audio.decode import RATE
from hemhaw.errors import HemhawError
from hemhaw.features.framing import Framing

FRAMING = Framing()
SETTINGS_FILE = "pitch.json"
LOWEST_FLOOR, HIGHEST_CEILING = 40, 800  # Hz
PERIODS_IN_WINDOW = 3
TOP_FREQUENCY = 1200.0  # Hz
LAGS_PER_OCTAVE = 32
CANDIDATES = 4
OCTAVE_COST, OCTAVE_JUMP_COST, VOICING_CHANGE_COST = 0.03, 0.35, 0.14
SILENCE = 30.0  # dB below the recording's loud frames; quieter ones are unvoiced
ENERGY_RANGE = 80.0  # dB below them, where digital silence is put
BLOCK = 512  # frames analysed at once, to stay in the processor's cache
PIECE, PIECE_CONTEXT = 60, 20  # frames


@dataclass(frozen=True)
class PitchSettings:
    min_pitch: float
    max_pitch: float
    voicing_threshold: float

    def __post_init__(self) -> None:
        if not LOWEST_FLOOR <= self.min_pitch <= self.max_pitch / 2 <= HIGHEST_CEILING / 2:
            raise HemhawError(
                f"--min-pitch and --max-pitch must lie within {LOWEST_FLOOR} to {HIGHEST_CEILING} Hz, "
                "at least an octave apart"
            )


def pitch_and_energy(samples: Floats, settings: PitchSettings) -> Floats:
    """Float32 (frames, 2): pitch in Hz, 0 where unvoiced, and energy in dB of full scale."""
    count = FRAMING.count(len(samples))
    if not count:
        return np.empty((0, 2), np.float32)
    frames = FRAMING.frames(samples)
    blocks = [slice(start, min(count, start + BLOCK)) for start in range(0, count, BLOCK)]
    energy = 10 * np.log10(np.concatenate([frames[block].var(axis=1) for block in blocks]) + 1e-20)
    loud = np.percentile(energy[energy > energy.max() - ENERGY_RANGE], 98)
    octaves, strengths = np.concatenate(
        [_candidates(_windows(samples, block, settings), settings) for block in blocks], axis=1
    )
    unvoiced = settings.voicing_threshold + np.clip((loud - SILENCE - energy) / 6, 0, 2)
    choice = _best_path(octaves, np.column_stack([strengths, unvoiced]).astype(np.float32))
    pitch = np.where(choice < CANDIDATES, 2 ** octaves[np.arange(count), np.minimum(choice, CANDIDATES - 1)], 0)
    return np.column_stack([pitch, np.maximum(energy, loud - ENERGY_RANGE)]).astype(np.float32)


@functools.cache
def _transforms(settings: PitchSettings) -> tuple[Floats, Floats, Floats]:
    """From samples to the low spectrum; from its power to the autocorrelation; and log2 of each lag's pitch."""
    length = round(PERIODS_IN_WINDOW * RATE / settings.min_pitch)
    lag_count = round(LAGS_PER_OCTAVE * np.log2(settings.max_pitch / settings.min_pitch))
    octaves = np.log2(settings.min_pitch) + np.arange(-1, lag_count + 2) / LAGS_PER_OCTAVE
    lags = RATE / 2**octaves
    spacing = RATE / (length + lags[0])  # any wider, and the autocorrelation would wrap round
    frequencies = np.arange(spacing, TOP_FREQUENCY, spacing)
    window = np.hanning(length + 2)[1:-1]
    phases = 2 * np.pi * np.outer(np.arange(length), frequencies) / RATE
    spectrum = window[:, None] * np.hstack([np.cos(phases), np.sin(phases)])
    spectrum -= np.outer(window, spectrum.sum(axis=0)) / window.sum()  # takes out a DC offset
    # Fade out the first formant, which would pass for pitch, and rumble below the lowest pitch.
    weights = np.cos(np.pi / 2 * frequencies / TOP_FREQUENCY) ** 2 / (1 + (0.7 * settings.min_pitch / frequencies) ** 8)
    of_window = np.interp(
        lags, np.arange(length), np.correlate(window, window, "full")[length - 1 :] / (window @ window)
    )
    at_lags = np.cos(2 * np.pi * np.outer(frequencies, lags) / RATE) / of_window
    correlation = np.tile(weights[:, None] * np.column_stack([np.ones(len(frequencies)), at_lags]), (2, 1))
    return spectrum.astype(np.float32), correlation.astype(np.float32), octaves.astype(np.float32)


def _windows(samples: Floats, frames: slice, settings: PitchSettings) -> Floats:
    """The long windows around some frames. Past its ends the signal stays level."""
    length = len(_transforms(settings)[0])
    start = frames.start * FRAMING.shift - (length - FRAMING.length + 1) // 2
    stop = start + (frames.stop - frames.start - 1) * FRAMING.shift + length
    inside = samples[max(0, start) : stop].astype(np.float32, copy=False)
    padded = np.pad(inside, (max(0, -start), max(0, stop - len(samples))), "edge")
    return sliding_window_view(padded, length)[:: FRAMING.shift]


def _candidates(windows: Floats, settings: PitchSettings) -> Floats:
    """(2, frames, CANDIDATES): log2 of the pitch of each frame's best peaks, and their strengths."""
    to_spectrum, to_correlation, grid = _transforms(settings)
    correlation = np.square(np.ascontiguousarray(windows) @ to_spectrum) @ to_correlation
    correlation = correlation[:, 1:] / (correlation[:, :1] + 1e-20)
    inner = correlation[:, 1:-1]
    is_peak = (inner > correlation[:, :-2]) & (inner >= correlation[:, 2:])
    peaks = np.where(is_peak, inner + OCTAVE_COST * (grid[1:-1] - grid[-2]), np.float32(-1))
    rows, found = np.arange(len(windows)), np.empty((2, len(windows), CANDIDATES), np.float32)
    for number in range(CANDIDATES):
        best = peaks.argmax(axis=1)
        below, at, above = (correlation[rows, best + offset] for offset in range(3))
        shift = np.clip((above - below) / np.maximum(2 * (2 * at - below - above), 1e-9), -0.5, 0.5)
        found[:, :, number] = grid[best + 1] + shift / LAGS_PER_OCTAVE, peaks[rows, best] + shift * (above - below) / 4
        peaks[rows, best] = -1
    return found


def _best_path(octaves: Floats, strengths: Floats) -> Ints:
    """The candidate chosen in each frame. `strengths` has one more column than `octaves`: being unvoiced.

    Paths merge within a few frames, so Viterbi runs on short overlapping pieces, all at once.
    """
    count, width = len(strengths), PIECE + 2 * PIECE_CONTEXT
    frames = np.clip(np.arange(width)[:, None] + np.arange(0, count, PIECE) - PIECE_CONTEXT, 0, count - 1)
    pieces = np.arange(frames.shape[1])
    costs = np.full((CANDIDATES + 1, CANDIDATES + 1, len(pieces)), VOICING_CHANGE_COST, np.float32)
    costs[-1, -1] = 0
    came_from = np.zeros((width, CANDIDATES + 1, len(pieces)), np.int8)
    totals = strengths[frames[0]].T
    for time in range(1, width):
        costs[:-1, :-1] = OCTAVE_JUMP_COST * abs(octaves[frames[time - 1]].T[:, None] - octaves[frames[time]].T)
        arriving = totals[:, None] - costs
        came_from[time] = arriving.argmax(axis=0)
        totals = arriving.max(axis=0) + strengths[frames[time]].T
    path = np.empty(frames.shape, np.int8)
    path[-1] = totals.argmax(axis=0)
    for time in range(width - 1, 0, -1):
        path[time - 1] = came_from[time, path[time], pieces]
    return path[PIECE_CONTEXT:-PIECE_CONTEXT].T.ravel()[:count]
