"""Hard conditions for test sets. Unlike the edits of training, they leave everything at its time."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.signal import fftconvolve

from hemhaw.arrays import Floats
from hemhaw.audio.activity import HOP, runs, sound_mask
from hemhaw.audio.decode import RATE

SCENE_SECONDS = 20  # a long recording meets a new room and a new noise this often
TURN_PAUSE_FRAMES = 40
TURN_CHANGE_SHARE = 0.5  # of the pauses of that length


def _scenes(samples: Floats) -> Iterator[slice]:
    return (slice(start, start + SCENE_SECONDS * RATE) for start in range(0, len(samples), SCENE_SECONDS * RATE))


def in_rooms(samples: Floats, responses: Sequence[Floats], random: np.random.Generator) -> Floats:
    """Convolved with impulse responses, each taken from its loudest sample on and scaled to unit energy."""
    played = np.zeros(len(samples) + max(map(len, responses)))
    for scene in _scenes(samples):
        response = responses[int(random.integers(len(responses)))]
        response = response[np.abs(response).argmax() :]
        heard = fftconvolve(samples[scene], response / np.linalg.norm(response))
        played[scene.start :][: len(heard)] += heard
    return played[: len(samples)]


def with_noise(samples: Floats, noises: Sequence[Floats], snr_db: float, random: np.random.Generator) -> Floats:
    """Each second of the noises is as likely to be drawn as any other. The ratio is of mean powers in each scene."""
    lengths, noisy = np.array([len(noise) for noise in noises]), np.array(samples)
    for scene in _scenes(samples):
        noise = noises[random.choice(len(noises), p=lengths / lengths.sum())]
        noise = np.resize(np.roll(noise, random.integers(len(noise))), len(samples[scene]))
        noisy[scene] += noise * (samples[scene].std() / (noise.std() + 1e-9) * 10 ** (-snr_db / 20))
    return noisy


def with_quiet_turns(samples: Floats, quieter_db: float, random: np.random.Generator) -> Floats:
    """Every other turn is quieter. Speakers are not known, so turns change at random among the longer pauses."""
    pauses = runs(~sound_mask(samples))
    changing = (np.diff(pauses)[:, 0] >= TURN_PAUSE_FRAMES) & (random.random(len(pauses)) < TURN_CHANGE_SHARE)
    turns = np.searchsorted(pauses[changing].mean(axis=1) * HOP, np.arange(len(samples)))
    return samples * np.where(turns % 2, 10 ** (-quieter_db / 20), 1)
