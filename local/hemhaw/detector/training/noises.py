"""Synthetic music, tones, clatter and song, for the detector to learn to ignore."""

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import lfilter

from hemhaw.arrays import Floats
from hemhaw.audio.decode import RATE

SCENE_SECONDS = 5


def _note(
    random: np.random.Generator, seconds: float, pitch: float, timbre: Floats, decay: float, vibrato: float
) -> Floats:
    time = np.arange(int(seconds * RATE), dtype=np.float32) / RATE
    phase = 2 * np.pi * pitch * (time + vibrato * np.sin(2 * np.pi * random.uniform(4, 7) * time) / 35)
    harmonics = np.arange(1, min(len(timbre), int(RATE / 2.2 / pitch)) + 1, dtype=np.float32)
    envelope = np.minimum(1, np.minimum(time / random.uniform(0.005, 0.08), (seconds - time) / 0.02)) * np.exp(
        -decay * time
    )
    return np.asarray(timbre[: len(harmonics)] @ np.sin(np.outer(harmonics, phase)) * envelope)


def _scene(random: np.random.Generator) -> Floats:
    """A few voices, each a tune, a steady tone, beeps or drum beats."""
    scene = np.zeros((SCENE_SECONDS + 4) * RATE, np.float32)
    for _ in range(random.choice([1, 1, 2, 3, 4])):
        count = random.choice([1, 2, 6, 20, 40])
        timbre = np.arange(1, count + 1) ** -random.uniform(0.3, 2) * random.lognormal(0, random.uniform(0, 1), count)
        base, beat = np.exp(random.uniform(np.log(55), np.log(900))), random.choice([0.12, 0.25, 0.4, 0.6, 1.0, 1.9])
        decay, vibrato, rests = random.choice([0, 0, 2, 8]), random.choice([0, 0, 0.015]), random.choice([0, 0.3, 0.6])
        is_drum, start = random.random() < 0.2, 0.0
        while start < SCENE_SECONDS:
            seconds = beat * random.choice([1, 1, 2])
            if is_drum:
                sound: Floats = random.normal(size=RATE // 4) * np.exp(-np.arange(RATE // 4) / random.uniform(50, 900))
            else:
                sound = _note(
                    random,
                    seconds,
                    base * 2 ** (random.integers(-5, 8) / 12),
                    timbre.astype(np.float32),
                    decay,
                    vibrato,
                )
            if random.random() >= rests:
                scene[int(start * RATE) :][: len(sound)] += sound / (sound.std() + 1e-9) * random.uniform(0.5, 1)
            start += seconds
    return np.asarray(scene[: SCENE_SECONDS * RATE] / (scene.std() + 1e-9) / 10)


def synthetic_noise(seconds: float, seed: int) -> Floats:
    random = np.random.default_rng(seed)
    return np.concatenate([_scene(random) for _ in range(max(1, int(seconds / SCENE_SECONDS)))])


def sung_vowel(random: np.random.Generator) -> Floats:
    """An open vowel on one note or a few, with a singer's vibrato, between short silences."""
    time = np.arange(int(random.uniform(0.5, 1.8) * RATE)) / RATE
    notes = random.integers(-3, 5, 4)[(time / random.uniform(0.3, 2)).astype(int) % 4]
    semitones = uniform_filter1d(notes.astype(float), RATE // 20)
    semitones += random.uniform(0.2, 0.9) * np.sin(2 * np.pi * random.uniform(4.5, 7) * time)
    pitch = 130 * 2 ** (random.uniform(0, 1.8) + semitones / 12)
    harmonics = np.arange(1, int(RATE / 2 / pitch.max()) + 1)[:, None]
    sound = (harmonics ** -random.uniform(0.6, 1.6) * np.sin(harmonics * np.cumsum(2 * np.pi * pitch / RATE))).sum(0)
    sound += random.normal(0, random.uniform(0.002, 0.03), len(sound))
    for hertz in np.array([720, 1150, 2600, 3400]) * random.uniform(0.85, 1.2) * random.uniform(0.92, 1.08, 4):
        radius = np.exp(-np.pi * random.uniform(70, 160) / RATE)
        sound = lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * hertz / RATE), radius**2], sound)
    envelope = np.minimum(1, np.minimum(time, time[::-1]) / random.uniform(0.02, 0.12))
    return np.pad(sound / sound.std() * envelope / 10, RATE // 4).astype(np.float32)
