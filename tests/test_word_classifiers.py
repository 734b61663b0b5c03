import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from hemhaw.config import default_options
from hemhaw.features.pitch import FRAMING
from hemhaw.formats.alignment import Token
from hemhaw.prosody import tree
from hemhaw.prosody.classifiers import Training, classifier, j48
from hemhaw.prosody.word_features import BRACKETED, WordFeatureSettings, word_features
from hemhaw.scoring.slots import WordCounts, roc_area, slot_cells

TRAINING = Training(min_leaf=2, pruning_confidence=0.25, mlp_epochs=20, seed=0)
FEATURES = WordFeatureSettings(bracketed_features=True, flat_pitch=5, flat_energy=15)


@pytest.mark.parametrize(
    ("counts", "accuracy", "kappa", "rates"),
    [
        ((0, 0, 388), 98.42, 0.00, [None, 0, 0, 100]),
        ((139, 59, 249), 98.74, 0.47, [70.2, 35.8, 47.4, 79.4]),
        ((201, 129, 187), 98.71, 0.55, [60.9, 51.8, 56.0, 81.4]),
        ((217, 107, 171), 98.87, 0.60, [67.0, 55.9, 61.0, 71.6]),
        ((179, 80, 209), 98.82, 0.55, [69.1, 46.1, 55.3, 74.5]),
    ],
)
def test_the_papers_table_2_follows_from_its_counts(counts, accuracy, kappa, rates):
    scored = WordCounts(*counts, words=24516)
    assert (round(100 * scored.accuracy, 2), round(scored.kappa, 2)) == (accuracy, kappa)
    assert slot_cells(scored) == [*counts, *rates]


def test_roc_area_with_ties_is_scikit_learns():
    random = np.random.default_rng(0)
    is_filler = random.random(300) < 0.2
    scores = random.integers(5, size=300) + is_filler
    assert roc_area(scores, is_filler) == pytest.approx(roc_auc_score(is_filler, scores))
    assert roc_area(scores, np.zeros(300, bool)) is None


def three_words():
    """A word that rises 12 semitones a second, a flat one that fades by 20 dB a second, and a whispered one."""
    words = [
        Token(0.2, 0.7, "so", "word", 0.9, 2, 1),
        Token(1, 2, "um", "filler", 0.4, 2, 1),
        Token(2, 2.5, "um", "filler"),
    ]
    times = FRAMING.centres(300)
    pitch = np.select([times < 0.8, times < 2], [200 * 2 ** (times - 0.45), 100], 0)
    return words, np.column_stack([pitch, np.where((times > 1) & (times < 2), -20 * times, -30)])


def test_word_features():
    features = word_features(*three_words(), FEATURES)
    expected = {
        "conf_fw": [0.4, 1, 0],
        "dur_cw": [0.5, 1, 0.5],
        "bsil_cw": [0.2, 0.3, 0],
        "bsil_fw": [0.3, 0, 0],
        "pslope_cw": [12, 0, 0],
        "eslope_fw": [-20, 0, 0],
        "pmed_cw": [24, 12, 0],
        "emax_cw": [0, 10, 0],
        "emin_cw": [0, -10, 0],
        "pdiff_pw_cw": [0, -12, 0],
        "pdiff_cw_fw": [-12, 0, 0],
        "equals_pw_cw": [0, 0, 1],
        "equals_cw_fw": [0, 1, 0],
        "dur.cmp_lt": [1, 0, 0],
        "sil.cmp_gt": [0, 1, 0],
        "pslopes_R-": [1, 0, 0],
        "eslopes_-F": [1, 0, 0],
        "eslopes_F-": [0, 1, 0],
        "dur.ratio": [2 / 3, 1 / 3, 0.5],
        "bsil.ratio": [0.6, 0, 0.5],
        "pmed.ratio": [1 / 3, 0.5, 0.5],
    }
    for name, values in expected.items():
        assert features[name] == pytest.approx(values, rel=0.02, abs=0.06), name
    without = word_features(*three_words(), WordFeatureSettings(False, 5, 15))
    assert (len(without), features.keys() - without.keys()) == (50, set(BRACKETED))


def test_features_know_neither_the_word_nor_the_gain():
    words, frames = three_words()
    renamed = [word._replace(text=word.text[::-1], kind="word") for word in words]
    np.testing.assert_equal(word_features(renamed, frames - [0, 25], FEATURES), word_features(words, frames, FEATURES))


def test_words_without_frames_have_finite_features():
    features = word_features(three_words()[0], np.empty((0, 0)), FEATURES)
    assert np.isfinite(list(features.values())).all()


def noisy_problem(seed, noise=0.4, words=2000):
    random = np.random.default_rng(seed)
    features = random.normal(size=(words, 6)).round(2)
    return features, features[:, 0] + features[:, 1] + random.normal(0, noise, words) > 1.2


@pytest.mark.parametrize("name", default_options("train_prosody")["classifiers"].split(","))
def test_each_classifier_learns_but_zero_r(name):
    model = classifier(name).fit(*noisy_problem(0), TRAINING)
    features, is_filler = noisy_problem(1)
    f1 = WordCounts.of(classifier(name).predict(model, features) > 0.5, is_filler).f1
    assert f1 == 0 if name == "zero_r" else f1 > 0.72


@pytest.mark.parametrize("name", ["j48", "cart"])
def test_trees_prune_pure_noise_away(name):
    features, _ = noisy_problem(0)
    model = classifier(name).fit(features, np.random.default_rng(1).random(len(features)) < 0.05, TRAINING)
    assert tree.leaf_count(model) == 1


def test_j48_thresholds_are_training_values():
    features = np.array([[1, 2, 3, 10, 11, 12.0]]).T
    model = j48.fit(features, features[:, 0] > 5, TRAINING)
    assert list(tree.describe(model, ["x"])) == ["x <= 3: word (3/0)", "x > 3: filler (3/0)"]
    assert tree.rank_features(model, ["x"]) == [("x", 1, 1)]


@pytest.mark.parametrize(
    ("seed", "noise", "leaves", "counts"),
    [(0, 0.4, 27, (373, 23, 66)), (1, 1.0, 18, (242, 33, 247)), (2, 0.8, 20, (341, 94, 138))],
)
def test_j48_builds_wekas_trees(seed, noise, leaves, counts):
    """The figures are Weka 3.6.14's on these words. Without subtree raising it has 28, 18 and 16 leaves."""
    features, is_filler = noisy_problem(seed, noise)
    model = j48.fit(features, is_filler, TRAINING)
    assert tree.leaf_count(model) == leaves
    assert WordCounts.of(j48.predict(model, features) > 0.5, is_filler) == WordCounts(*counts, len(features))
