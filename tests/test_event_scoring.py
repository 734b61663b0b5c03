import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from hemhaw.errors import HemhawError
from hemhaw.formats.alignment import Alignment, Token
from hemhaw.formats.spans import Span
from hemhaw.scoring.events import COLUMNS, EventScorer, sounds_between_words

TALK = Alignment(
    3600,
    [
        Token(0, 1, "so", "word"),
        Token(1.0, 1.5, "", "unexplained"),
        Token(2, 3, "um", "filler"),
        Token(4, 5, "yes", "word"),
        Token(5, 6, "uhum", "neutral"),
        Token(6, 7, "", "unexplained"),
        Token(7, 8, "no", "word"),
    ],
)


def score(reference, times, protocol, **options):
    return EventScorer({"a": reference}, {"a": [Span(*pair, "uh") for pair in times]}, protocol, **options).score()


def fillers(*times):
    return Alignment(100, [Token(*pair, "uh", "filler") for pair in times])


@pytest.mark.parametrize(
    ("protocol", "times", "hits_alarms_ignored"),
    [
        ("overlap", [(2.9, 3.5)], (1, 0, 0)),
        ("overlap", [(3, 3.5)], (0, 1, 0)),  # touching is not overlapping
        ("overlap", [(2, 2.4), (2.5, 3)], (1, 1, 0)),
        ("overlap", [(5.2, 5.5)], (0, 0, 1)),
        ("overlap", [(6.2, 6.5)], (0, 1, 0)),
        ("collar", [(2.2, 3.5)], (1, 0, 0)),
        ("collar", [(2.21, 3)], (0, 1, 0)),
        ("collar", [(2, 3.51)], (0, 1, 0)),
        ("gap", [(1.1, 1.4)], (1, 0, 0)),  # off the filler, but on sound in its gap
        ("gap", [(2.6, 3.5)], (0, 1, 0)),  # on the filler, but mostly on silence
        ("gap", [(1.1, 1.4), (2, 3)], (1, 0, 1)),
        ("gap", [(6.3, 7.3)], (0, 0, 1)),
        ("gap", [(6.4, 7.3)], (0, 1, 0)),  # a third on words
        ("gap", [(9, 10)], (0, 1, 0)),
    ],
)
def test_protocol_rules(protocol, times, hits_alarms_ignored):
    result = score(TALK, times, protocol)
    assert (result.hits, result.false_alarms, result.ignored) == hits_alarms_ignored
    assert result.misses == 1 - result.hits


def test_word_damage_and_false_alarms_per_hour():
    result = score(TALK, [(2, 3), (3.5, 4.5)], "overlap")
    assert (result.word_damage, result.false_alarms_per_hour) == (0.25, 1)
    assert score(fillers((1, 2)), [(1, 2)], "overlap").word_damage is None


def test_two_fillers_in_one_gap_need_two_detections():
    assert score(fillers((1, 2), (2, 3)), [(1, 3)], "gap").misses == 1
    assert score(fillers((1, 2), (2, 3)), [(1, 1.4), (1.5, 2)], "gap").misses == 0


def test_firing_on_every_sound_is_perfect_only_by_the_gap_protocol():
    detections = {"a": sounds_between_words(TALK)}
    assert EventScorer({"a": TALK}, detections, "gap").score().f1 == 1
    assert EventScorer({"a": TALK}, detections, "overlap").score().f1 == 0.5


def test_every_threshold_gives_a_largest_matching_and_the_best_is_found():
    random = np.random.default_rng(0)
    for _ in range(20):
        truth, found = (
            [(start, start + random.uniform(0.1, 4)) for start in random.uniform(0, 30, 25)] for _ in range(2)
        )
        spans = [Span(*pair, "uh", random.random()) for pair in found]
        scorer = EventScorer({"a": fillers(*truth)}, {"a": spans})
        for threshold in (0, 0.3, 0.6):
            edges = [[s.start < b and a < s.end for a, b in truth] for s in spans if s.confidence >= threshold]
            assert scorer.score(threshold).hits == (maximum_bipartite_matching(csr_array(edges)) >= 0).sum()
        assert scorer.score(scorer.best_threshold()).f1 == max(scorer.score(span.confidence).f1 for span in spans)


def is_hit(protocol, start, end, filler, tokens):
    """docs/scoring.md, for times in whole seconds and a collar of 1."""
    if protocol == "collar":
        return abs(start - filler.start) <= 1 and abs(end - filler.end) <= max(1, (filler.end - filler.start) / 2)
    if protocol == "overlap":
        return start < filler.end and filler.start < end
    words = [token for token in tokens if token.kind == "word"]
    opens = max((word.end for word in words if word.end <= filler.start), default=-1)
    closes = min((word.start for word in words if word.start >= filler.end), default=999)
    on_sound = sum(max(min(end, token.end) - max(start, token.start), 0) for token in tokens)
    return start < closes and opens < end and 2 * on_sound >= end - start


@pytest.mark.parametrize("protocol", ["overlap", "collar", "gap"])
def test_hits_equal_those_of_a_plain_reading_of_the_rules(protocol):
    random = np.random.default_rng(1)
    for _ in range(60):
        edges = random.integers(1, 5, 25).cumsum().tolist()
        kinds = random.choice(["word", "filler", "filler", "unexplained", "silence"], 24)
        tokens = [Token(*pair, "x", kind) for *pair, kind in zip(edges, edges[1:], kinds, strict=False)]
        tokens = [token for token in tokens if token.kind != "silence"]
        found = [(start, start + random.integers(1, 7)) for start in random.integers(0, 60, random.integers(1, 30))]
        allowed = [[one.kind == "filler" and is_hit(protocol, *pair, one, tokens) for one in tokens] for pair in found]
        largest = (maximum_bipartite_matching(csr_array(allowed)) >= 0).sum()
        assert score(Alignment(100, tokens), found, protocol, collar=1).hits == largest


def test_thousands_of_fillers_in_one_gap():
    """As when a file of fillers has one stray label. Pairing each with each would take hours."""
    times = [(second, second + 0.5) for second in range(1, 5001)]
    reference = Alignment(9000, [Token(0, 0.5, "cough", "word"), *fillers(*times).tokens])
    assert score(reference, times + times[::2], "gap").hits == 5000


def test_bootstrap_resamples_recordings_not_utterances():
    references = {str(number): fillers((1, 2)) for number in range(40)}
    detections = {str(number): [Span(1, 2, "uh")] for number in range(20)}
    low, high = EventScorer(references, detections).score().f1_interval
    assert 0.45 < low < 2 / 3 < high < 0.85
    halves = {key: str(int(key) // 20) for key in references}
    assert EventScorer(references, detections, recordings=halves).score().f1_interval == (0, 1)


@pytest.mark.parametrize("protocol", ["overlap", "collar", "gap"])
def test_nothing_to_find_and_nothing_found_gives_no_nan(protocol):
    scorer = EventScorer({"a": fillers(), "b": fillers()}, {}, protocol)
    cells = dict(zip(COLUMNS, scorer.score(scorer.best_threshold()).cells(), strict=True))
    assert (cells["Fillers"], cells["F1"], cells["F1, 95% interval"]) == (0, None, None)


def test_detections_without_a_reference_are_an_error():
    with pytest.raises(HemhawError, match="no reference, such as b"):
        EventScorer({"a": TALK}, {"b": []})
