"""Compare our pitch with Praat's autocorrelation method.

Usage: python -m hemhaw.peers.pitch AUDIO...   (needs praat-parselmouth)
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from hemhaw.audio.decode import RATE, read_mono
from hemhaw.config import default_options, parse_settings
from hemhaw.features.pitch import FRAMING, PitchSettings, pitch_and_energy
from hemhaw.peers.formants import praat_sound

GROSS_ERROR = 0.2  # a relative difference that points to another octave
TOLERANCE = 0.05  # on the share of gross errors


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audio", type=Path, nargs="+")
    recordings = map(read_mono, parser.parse_args().audio)
    settings, tracks = parse_settings(PitchSettings, default_options("make_pitch")), []
    for samples in recordings:
        ours = pitch_and_energy(samples, settings)[:, 0]
        track = praat_sound(samples).to_pitch_ac(
            FRAMING.shift / RATE, settings.min_pitch, pitch_ceiling=settings.max_pitch
        )
        nearest = np.rint((FRAMING.centres(len(ours)) - track.x1) / track.dx).clip(0, track.nx - 1).astype(int)
        tracks.append([ours, track.selected_array["frequency"][nearest]])
    ours, theirs = np.hstack(tracks)
    both = (ours > 0) & (theirs > 0)
    difference = abs(ours[both] / theirs[both] - 1)
    gross = (difference > GROSS_ERROR).mean()
    print(f"{len(ours)} frames: {(ours > 0).mean():.1%} voiced here, {(theirs > 0).mean():.1%} in Praat")
    print(f"voicing agrees on {((ours > 0) == (theirs > 0)).mean():.1%}")
    print(f"where both are voiced: median difference {np.median(difference):.2%}, over 20% on {gross:.1%}")
    return int(gross > TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
