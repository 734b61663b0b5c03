"""Measure our formants on synthetic vowels, and compare them with Praat's on the voiced frames of real speech.

Usage: python -m hemhaw.peers.formants AUDIO...   (needs praat-parselmouth)
"""

import argparse
import importlib
import sys
from pathlib import Path
from typing import Any

import numpy as np

from hemhaw.arrays import Floats
from hemhaw.audio.decode import RATE, read_mono
from hemhaw.features.extraction import default_extractor
from hemhaw.peers.vowels import VOWELS, vowel

PITCHES = (100, 120, 160, 220)
TOLERANCE = 0.05  # on every synthetic formant
PRAAT_TOLERANCE = 0.1  # on the median difference: Praat's model is another, and no ground truth


def praat_sound(samples: Floats) -> Any:
    return importlib.import_module("parselmouth").Sound(samples.astype(np.float64), RATE)


def praat_track(sound: Any) -> Any:
    """Burg's method, with as many poles in the same band as ours."""
    settings = default_extractor().settings
    return sound.to_formant_burg(0.01, settings.poles / 2, settings.formant_ceiling)


def values_at(track: Any, times: Floats) -> Floats:
    return np.array([[track.get_value_at_time(number, at) for number in (1, 2, 3)] for at in times])


def praat_formants(samples: Floats, times: Floats) -> Floats:
    return values_at(praat_track(praat_sound(samples)), times)


def on_synthetic_vowels() -> float:
    extractor, truth, worst = default_extractor(groups="formants"), np.array(list(VOWELS.values())), 0.0
    for pitch in PITCHES:
        sounds = [vowel(formants, pitch) for formants in VOWELS.values()]
        measured = {
            "ours": [extractor.extract(sound)[:, :3] for sound in sounds],
            "Praat": [praat_formants(sound, np.linspace(0.1, 0.3, 21)) for sound in sounds],
        }
        errors = {name: np.abs(np.median(tracks, axis=1) / truth - 1) for name, tracks in measured.items()}
        for name, error in errors.items():
            print(
                f"pitch {pitch} Hz, {name}: mean error of F1-F3 {_percent(error.mean(axis=0))}, "
                f"largest {_percent(error.max(axis=0))}; {(error <= TOLERANCE).sum()} of {error.size} within 5%"
            )
        worst = max(worst, errors["ours"].max())
    return worst


def on_speech(recordings: list[Floats]) -> float:
    extractor, parts = default_extractor(groups="formants"), []
    for samples in recordings:
        ours = extractor.extract(samples)[:, :3]
        times, pitch = extractor.settings.framing.centres(len(ours)), praat_sound(samples).to_pitch()
        voiced = np.array([pitch.get_value_at_time(at) > 0 for at in times])
        parts.append(np.abs(ours[voiced] / praat_formants(samples, times[voiced]) - 1))
    differences = np.concatenate(parts)
    differences = differences[np.isfinite(differences).all(axis=1)]
    print(
        f"{len(differences)} voiced frames: median difference of F1-F3 from Praat's "
        f"{_percent(np.median(differences, axis=0))}; within 10%: {_percent((differences <= 0.1).mean(axis=0))}"
    )
    return float(np.median(differences, axis=0).max())


def _percent(shares: Floats) -> str:
    return " / ".join(f"{100 * share:.1f}" for share in shares) + "%"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audio", type=Path, nargs="+")
    recordings = [read_mono(path) for path in parser.parse_args().audio]
    error, difference = on_synthetic_vowels(), on_speech(recordings)
    return int(error > TOLERANCE or difference > PRAAT_TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
