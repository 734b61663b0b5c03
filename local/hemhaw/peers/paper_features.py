"""Do the papers' features and scores add anything to the neural detector?

Usage, in a work directory after stage 6: python -m hemhaw.peers.paper_features [PACK]

A second stage (boosted trees) is trained on dev frames, with the network's logit alone and with each addition, and is
scored on test. The network has seen the training set, so that can't be used.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.ndimage import uniform_filter1d
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import average_precision_score

from hemhaw.arrays import Floats, Mask
from hemhaw.audio.utterances import read_utterances
from hemhaw.config import default_options, parse_settings
from hemhaw.detector.frames import FrameScorer
from hemhaw.detector.runtime import detector_pack
from hemhaw.features.framing import Framing
from hemhaw.features.pitch import PitchSettings, pitch_and_energy
from hemhaw.formats.alignment import UNLABELLED, read_alignments
from hemhaw.formats.datadir import read_data_dir
from hemhaw.formats.kaldi import read_scp_entry
from hemhaw.scoring.frames import FrameScores

SMOOTHING = 25  # frames: about half a filler
LOGIT = "the network's logit"


def _prosody(samples: Floats) -> Floats:
    """Voicing, and the slopes and steadiness of pitch and energy: what Medeiros et al. measure without words."""
    pitch, energy = pitch_and_energy(samples, parse_settings(PitchSettings, default_options("make_pitch"))).T
    changes = np.column_stack([np.diff(np.log2(pitch + 1), prepend=0).clip(-0.1, 0.1), np.diff(energy, prepend=0)])
    return np.column_stack([pitch > 0, changes, abs(changes)]).astype(np.float32)


def frames_of(name: str, network: FrameScorer, gmm: FrameScorer) -> tuple[dict[str, Floats], Mask]:
    """Each group of inputs for the labelled speech frames of a set, and which of them are fillers."""
    data, alignments = read_data_dir(Path(f"data/{name}_feats")), read_alignments(Path(f"exp/ali_{name}"))
    groups: dict[str, list[Floats]] = {}
    targets = []
    for utterance, samples in read_utterances(data, data.utterances):
        features = read_scp_entry(data.feats[utterance.id])
        centres = Framing().centres(len(features))
        labels = alignments[utterance.id].frame_labels(centres, data.fillers.targets)
        added = {
            "Wu and Yan's verification score": gmm.scores(samples)[1][:, None],
            "their 48 features": features,
            "pitch and energy, after Medeiros et al.": _prosody(samples),
        }
        columns = {LOGIT: np.interp(centres, *network.scores(samples)[:2])[:, None]}
        columns |= {title: uniform_filter1d(values, SMOOTHING, axis=0) for title, values in added.items()}
        for title, values in columns.items():
            groups.setdefault(title, []).append(values[labels != UNLABELLED])
        targets.append(labels[labels != UNLABELLED] >= 0)
    return {title: np.concatenate(parts) for title, parts in groups.items()}, np.concatenate(targets)


def main(pack: str = "shipped") -> None:
    network, gmm = (FrameScorer.load(detector_pack(name)) for name in (pack, "exp/models/wu_yan"))
    assert network
    assert gmm
    (dev, dev_targets), (test, test_targets) = (frames_of(name, network, gmm) for name in ("dev", "test"))
    for title in dev:
        dev_inputs, test_inputs = (
            np.hstack([groups[key] for key in dict.fromkeys([LOGIT, title])]) for groups in (dev, test)
        )
        trees = HistGradientBoostingClassifier(max_depth=3, max_iter=60, min_samples_leaf=200, early_stopping=False)
        scores = trees.fit(dev_inputs, dev_targets).decision_function(test_inputs)
        print(
            f"{title}: best detection rate {FrameScores.of(scores, test_targets).best().percent}, "
            f"average precision {average_precision_score(test_targets, scores):.3f}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
