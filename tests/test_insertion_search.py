"""The estimator against its definition, and every search against brute force."""

import collections
import itertools
import random

import kenlm
import numpy as np
import pytest

from hemhaw.errors import HemhawError
from hemhaw.insertion import rnnlm_training, search, selection
from hemhaw.insertion.arpa import ARPA, write_arpa
from hemhaw.insertion.kneser_ney import estimate, number_words
from hemhaw.insertion.lattice import interpolate, mix, unexpanded
from hemhaw.insertion.ngram import NgramModel
from hemhaw.insertion.rnnlm import RecurrentModel
from hemhaw.insertion.transcripts import with_fillers
from hemhaw.packs import Pack
from hemhaw.scoring.insertions import Reference
from hemhaw.scoring.rates import Counts

FILLERS = ["uh", "um"]
WORDS = ["we", "need", "umbrellas", "now"]
PATHS = np.array(list(itertools.product(range(3), repeat=len(WORDS) + 1)))


@pytest.fixture(scope="module")
def text():
    draw = random.Random(0)
    vocabulary = [*FILLERS, *WORDS, *(f"w{number}" for number in range(300))]
    weights = [rank**-1.5 for rank in range(1, len(vocabulary) + 1)]
    return [draw.choices(vocabulary, weights, k=draw.randint(1, 9)) for _ in range(500)]


def write_ngram(folder, text, order):
    vocabulary, tokens = number_words(text)
    write_arpa(folder / ARPA, vocabulary, estimate(tokens, len(vocabulary), order))
    return vocabulary


@pytest.fixture(scope="module")
def pack(text, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    write_ngram(folder, text, 6)
    schedule = {"dropout": 0.0, "epochs": 2, "batch_tokens": 256, "learning_rate": 0.03, "weight_decay": 0.0}
    settings = rnnlm_training.Settings(pieces=40, units=16, bfloat16=False, seed=0, **schedule)
    rnnlm_training.train(text, text[:20], FILLERS, settings, folder)
    return Pack(folder, "ngram+rnnlm", {"fillers": FILLERS, "bfloat16": False})


def lattice_of(model):
    """From among sentences of other lengths, since the RNNLM takes them together."""
    return list(model.lattices([[["now"], WORDS], [[*WORDS, "w1", "unseen"]]], FILLERS))[1]


@pytest.fixture(scope="module", params=["ngram", "rnnlm", "linear", "log-linear"])
def lattice_and_costs(request, pack):
    """A lattice, and the cost of each of PATHS from scoring its sentence whole."""
    models = NgramModel(pack), RecurrentModel(pack, history=len(WORDS) + 1, beam=len(PATHS))
    first, second = map(lattice_of, models)
    by_word = [[model.word_costs([with_fillers(WORDS, path, FILLERS)]) for path in PATHS] for model in models]
    ngram, rnnlm = (np.array([costs.sum() for costs in sentences]) for sentences in by_word)
    linear = [-np.log(0.7 * np.exp(-a) + 0.3 * np.exp(-b)).sum() for a, b in zip(*by_word, strict=True)]
    local = np.random.default_rng(0).random((len(WORDS) + 1, 3))
    local_costs = local[np.arange(len(local)), PATHS].sum(axis=1)
    return {
        "ngram": (first, ngram),
        "rnnlm": (second, rnnlm),
        "linear": (next(interpolate(first, second, [0.3])), np.array(linear)),
        "log-linear": (next(interpolate(first, unexpanded(local), [0.3])), 0.7 * ngram + 0.3 * local_costs),
    }[request.param]


def costs_of(paths, costs):
    return costs[np.ravel_multi_index(tuple(paths.T), [3] * paths.shape[1])]


def test_n_best_equals_brute_force(lattice_and_costs):
    lattice, costs = lattice_and_costs
    for size in (1, 7, 50, 1000):
        paths, found = search.n_best(lattice, size)
        assert found == pytest.approx(np.sort(costs)[:size], abs=1e-3)
        assert costs_of(paths, costs) == pytest.approx(found, abs=1e-3)
        assert len(np.unique(paths, axis=0)) == len(paths)
    assert search.most_fillers(lattice, 7) == (PATHS[costs.argsort()[:7]] > 0).sum(axis=1).max()


def test_each_count_equals_brute_force(lattice_and_costs):
    lattice, costs = lattice_and_costs
    counts = (PATHS > 0).sum(axis=1)
    paths, found = search.best_of_each_count(lattice, 5)
    assert (paths > 0).sum(axis=1).tolist() == [0, 1, 2, 3, 4, 5]
    assert found == pytest.approx([costs[counts == count].min() for count in range(6)], abs=1e-3)
    assert costs_of(paths, costs) == pytest.approx(found, abs=1e-3)
    assert search.n_best(lattice.with_count(2), 1000)[1] == pytest.approx(np.sort(costs[counts == 2]), abs=1e-3)


def test_posteriors_equal_brute_force_with_a_boundary_closed(lattice_and_costs):
    lattice, costs = lattice_and_costs
    weights = np.exp(-costs) * (PATHS[:, 2] == 0)
    weights /= weights.sum()
    probabilities, any_filler = search.posteriors(lattice.closed_at(np.arange(5) == 2))
    assert probabilities == pytest.approx(np.array([np.bincount(column, weights) for column in PATHS.T]), abs=1e-4)
    assert any_filler == pytest.approx(1 - weights[0], abs=1e-4)


def test_merging_histories_keeps_every_path_and_stays_close(pack):
    exact, merged = (lattice_of(RecurrentModel(pack, *limits)) for limits in ((5, len(PATHS)), (2, 5)))
    assert np.diff(merged.starts).max() == 5
    assert len(search.n_best(merged, 1000)[0]) == len(PATHS)
    assert search.posteriors(merged)[0] == pytest.approx(search.posteriors(exact)[0], abs=0.03)


def test_equal_costs_still_give_a_list_of_the_right_size():
    assert len(np.unique(search.n_best(unexpanded(np.zeros((9, 3))), 100)[0], axis=0)) == 100


def test_dp_gives_the_counts_of_the_papers_table_1():
    assert [search.count_for_dp(dp, 5) for dp in (0, 0.25, 0.5, 0.75, 1)] == [0, 1, 3, 4, 5]


def test_mixing_is_linear_in_probability():
    assert np.exp(-mix(-np.log([0.2]), -np.log([0.6]), 0.25)) == pytest.approx([0.3])


def test_the_bigram_follows_chen_and_goodman(text, tmp_path):
    vocabulary = write_ngram(tmp_path, text, 2)
    pairs = collections.Counter(pair for words in text for pair in itertools.pairwise(["<s>", *words, "</s>"]))
    preceding = collections.Counter(word for _, word in pairs)

    def smoothed(counts, all_counts, word, lower):
        n = collections.Counter(all_counts.values())
        discount = [0, *(k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3))]
        freed = sum(discount[min(count, 3)] for count in counts.values())
        return (counts[word] - discount[min(counts[word], 3)] + freed * lower) / counts.total()

    after_we = collections.Counter({word: count for (first, word), count in pairs.items() if first == "we"})
    model = kenlm.Model(str(tmp_path / ARPA))
    for word in vocabulary[2:]:
        expected = smoothed(after_we, pairs, word, smoothed(preceding, preceding, word, 1 / (len(vocabulary) - 1)))
        assert 10 ** list(model.full_scores(f"we {word}"))[1][0] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("sentences", [1, 500])
def test_the_6_gram_sums_to_one_after_any_history(text, sentences, tmp_path):
    vocabulary = write_ngram(tmp_path, text[:sentences], 6)
    model = kenlm.Model(str(tmp_path / ARPA))
    for history in ([], text[0], text[0][:1], ["uh"] * 7, ["unseen"]):
        scores = [list(model.full_scores(" ".join([*history, word])))[-2][0] for word in vocabulary[1:]]
        assert sum(10**score for score in scores) == pytest.approx(1, abs=1e-4)


def test_sentence_marks_in_the_text_are_refused():
    with pytest.raises(HemhawError, match="</s>"):
        number_words([["a", "</s>", "b"]])


def test_sampling_meets_its_total_and_prefers_likely_places():
    chance = np.tile([0.9, 0.05, 0.05, 0.0], 500)
    probabilities = np.column_stack([1 - chance, 0.25 * chance, 0.75 * chance])
    for expected in (100, 700):
        choices = selection.sample(probabilities, np.ones(2000), expected, np.random.default_rng(0))
        assert abs((choices > 0).sum() - expected) <= 1
        assert (choices[::4] > 0).sum() > 0.7 * min(expected, 500)
        assert not choices[3::4].any()
        assert 0.6 < (choices == 2).sum() / expected < 0.9


def test_the_three_matches():
    # "uh um a b", "a" and "a uh", against "um a uh b", "uh a" and "a um"
    spoken = np.array([[1, 1], [0, 0], [0, 0], [0, 0], [0, 0], [0, 0], [1, 0]])
    reference, choices = Reference(spoken, np.array([2, 1, 1])), np.array([2, 1, 0, 1, 0, 0, 2])
    assert reference.score(choices, "position and type") == Counts(1, 3, 2)
    assert reference.score(choices, "position") == Counts(2, 2, 1)
    assert reference.score(choices, "type") == Counts(2, 2, 1)
    assert reference.score(choices, "type", filler=0) == Counts(1, 1, 1)
    disfluent, among = reference.disfluent()
    assert disfluent.score(choices[among], "position") == Counts(2, 1, 1)
    assert disfluent.score(disfluent.trivial_rule(), "position") == Counts(1, 1, 2)


@pytest.mark.parametrize("size", [1, 7, 300, 10_000])
def test_the_shortcut_for_unexpanded_lattices_finds_the_same_most_fillers(size):
    random = np.random.default_rng(size)
    for length in range(1, 40):
        costs = random.exponential([1, 4, 6], (length, 3))
        lattice = unexpanded(costs).closed_at(random.random(length) < 0.2)
        assert search.most_fillers(lattice, size) == (search.n_best(lattice, size)[0] > 0).sum(axis=1).max()
