"""Compare our mel cepstra and their deltas with torchaudio's Kaldi implementation.

Usage: python -m hemhaw.peers.mfcc AUDIO...
"""

import argparse
import importlib
import sys
from pathlib import Path

import numpy as np
import torch

from hemhaw.audio.decode import read_mono
from hemhaw.features.analysis import FULL_SCALE
from hemhaw.features.extraction import default_extractor

TOLERANCE = 0.02  # both sides work in float32, and cepstra run to about 100


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audio", type=Path, nargs="+")
    paths = parser.parse_args().audio
    kaldi, functional = (importlib.import_module(f"torchaudio.{name}") for name in ("compliance.kaldi", "functional"))
    extractor, parts = default_extractor(groups="mfcc,delta"), []
    for samples in map(read_mono, paths):
        cepstra = kaldi.mfcc(torch.from_numpy(samples * FULL_SCALE)[None], dither=0.0)[:, 1:]
        theirs = torch.hstack([cepstra, functional.compute_deltas(cepstra.T).T]).numpy()
        parts.append(np.abs(extractor.extract(samples) - theirs))
    errors = np.concatenate(parts)
    print(f"{len(errors)} frames: the difference is {errors.mean():.6f} on average and {errors.max():.6f} at most")
    return int(errors.max() > TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
