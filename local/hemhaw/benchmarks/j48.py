"""J48 against Weka's, on as many words as Medeiros et al. had."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hemhaw.benchmarks.cost import cost_of, run, timed
from hemhaw.benchmarks.inputs import Inputs
from hemhaw.benchmarks.records import Comparison
from hemhaw.peers import weka
from hemhaw.prosody.dataset import Dataset, read_arff
from hemhaw.prosody.word_features import DECIMALS

WORDS = 216_000


def _enlarged(dataset: Dataset) -> Dataset:
    """Words drawn again and again, with noise on what is not a count or a flag, so that none repeats exactly."""
    random = np.random.default_rng(0)
    rows = random.integers(len(dataset.is_filler), size=WORDS)
    spread = dataset.features.std(axis=0) * (dataset.features % 1).any(axis=0)
    features = dataset.features[rows] + random.normal(size=(WORDS, len(spread))) * spread / 10
    return Dataset(dataset.names, features.round(DECIMALS), dataset.is_filler[rows])


def compare(inputs: Inputs) -> Iterator[Comparison]:
    train, test = (
        _enlarged(read_arff(inputs.osce / "exp/prosody/train.arff")),
        inputs.osce / "exp/score_prosody/test.arff",
    )
    train.write_arff(arff := Path("train.arff"))
    test_words = read_arff(test)
    ours, our_cost = timed(lambda: weka.with_hemhaw("j48", train, test_words))
    output, their_cost = run(*weka.command(inputs.weka, "j48", arff, test))
    theirs, reading = weka.parse(output), cost_of(*weka.command(inputs.weka, "zero_r", arff, test))
    yield Comparison(
        f"J48, {WORDS:,} words",
        "Weka, less start-up and reading",
        our_cost,
        their_cost.less(reading),
        2,
        f"F {ours.f1:.3f} against {theirs.f1:.3f}; {ours.leaves} leaves against {theirs.leaves}",
        abs(ours.f1 - theirs.f1) <= weka.TOLERANCE,
    )
