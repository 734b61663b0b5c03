"""Training and scoring a mixture, against the faster of scikit-learn and Kaldi."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from hemhaw.arrays import Floats
from hemhaw.benchmarks.cost import Cost, cost_of, run, timed
from hemhaw.benchmarks.inputs import Inputs
from hemhaw.benchmarks.records import Comparison
from hemhaw.formats.kaldi import read_matrix, write_ark
from hemhaw.gmm.frame_set import Frames, FrameSet
from hemhaw.gmm.mixture import Mixture
from hemhaw.gmm.projection import project

FRAMES, COMPONENTS, ITERATIONS = 1_000_000, 16, 20
TOLERANCE = 0.15  # in log likelihood per frame: each starts its own way, and ends in its own local optimum


class Fit(NamedTuple):
    log_likelihood: float
    costs: dict[str, Cost]


def _with_hemhaw(frames: Floats) -> Fit:
    mixture, training = timed(lambda: Mixture.fit(frames, COMPONENTS, ITERATIONS))
    scores, scoring = timed(lambda: mixture.log_likelihood(frames))
    return Fit(float(scores.mean(dtype=np.float64)), {"training": training, "scoring": scoring})


def _with_sklearn(frames: Floats) -> Fit:
    # Its quickest sound start: a full k-means would cost it more than we spend.
    peer = GaussianMixture(
        COMPONENTS, covariance_type="diag", max_iter=ITERATIONS, tol=0, init_params="k-means++", random_state=0
    )
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        _, training = timed(lambda: peer.fit(frames))
    scores, scoring = timed(lambda: peer.score_samples(frames))
    return Fit(float(scores.mean(dtype=np.float64)), {"training": training, "scoring": scoring})


def _with_kaldi(frames: Floats) -> Fit:
    write_ark(Path("feats.ark"), [("all", frames)])
    sizes = [f"--num-gauss={COMPONENTS}", f"--num-iters={ITERATIONS}", f"--num-frames={len(frames)}"]
    training = cost_of("gmm-global-init-from-feats", "--num-threads=1", *sizes, "ark:feats.ark", "gmm")
    output, scoring = run("gmm-global-get-frame-likes", "--average=true", "gmm", "ark:feats.ark", "ark,t:-")
    return Fit(float(output.split()[1]), {"training": training, "scoring": scoring})


def compare(inputs: Inputs) -> Iterator[Comparison]:
    shards = (shard for name in ("train", "dev", "test") for shard in FrameSet(inputs.osce / f"exp/frames_{name}"))
    frames = project(Frames.join(shards).features[:FRAMES], read_matrix(inputs.osce / "exp/lda/final.mat"))
    ours, peers = _with_hemhaw(frames), {"scikit-learn": _with_sklearn(frames), "Kaldi": _with_kaldi(frames)}
    for work, cost in ours.costs.items():
        (_, faster), (other_seconds, other) = sorted((fit.costs[work].cpu, name) for name, fit in peers.items())
        yield Comparison(
            f"GMM {work}, {len(frames):,} frames",
            f"{faster} ({other}: {other_seconds:.1f} s)",
            cost,
            peers[faster].costs[work],
            2,
            f"log likelihood {ours.log_likelihood:.2f} against {peers[faster].log_likelihood:.2f}",
            ours.log_likelihood >= max(fit.log_likelihood for fit in peers.values()) - TOLERANCE,
        )
