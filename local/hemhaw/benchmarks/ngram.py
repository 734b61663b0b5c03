"""Estimating a 6-gram of 20 million words, against KenLM's lmplz."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hemhaw.arrays import Ints
from hemhaw.benchmarks.cost import cost_of, run
from hemhaw.benchmarks.inputs import Inputs
from hemhaw.benchmarks.records import Comparison
from hemhaw.formats.text import write_lines
from hemhaw.insertion.arpa import ARPA
from hemhaw.insertion.kneser_ney import END, START, number_words
from hemhaw.insertion.transcripts import spoken_sentences
from hemhaw.peers.lmplz import lmplz_command

WORDS = 20_000_000
ORDER_WEIGHTS = (0.1, 0.3, 0.6)  # of the unigram, bigram and trigram
SENTENCES_AT_ONCE = 100_000
CHECKED_WORD = "maybe"  # every n-gram that starts with it is compared
TOLERANCE = 1e-4  # in log10


def sampled_sentences(tokens: Ints, words: int) -> Iterator[list[int]]:
    """About `words` words from an interpolated trigram of `tokens`. Repeating a text would break the discounts.

    To draw from an order is to copy the word after a random place in the text that has the same context.
    """
    random, size = np.random.default_rng(0), int(tokens.max()) + 1
    places = np.flatnonzero(tokens != START)
    pairs = tokens[places - 1].astype(np.int64) * size + tokens[places - 2]
    successors, pairs = tokens[places[pairs.argsort(kind="stable")]], np.sort(pairs)
    while words > 0:
        sentences: list[list[int]] = [[] for _ in range(min(SENTENCES_AT_ONCE, words // 10 + 1))]
        going, last = np.arange(len(sentences)), np.full(len(sentences), START, np.int64)
        before = np.full(len(sentences), END)
        while len(going):
            bigram = pairs.searchsorted([last * size, (last + 1) * size])
            trigram = pairs.searchsorted([last * size + before, last * size + before + 1])
            order = random.choice(3, len(going), p=ORDER_WEIGHTS)
            span = np.where((order == 2) & (trigram[1] > trigram[0]), trigram, bigram)
            drawn = successors[random.integers(*np.where(order == 0, [[0], [len(pairs)]], span))]
            going, before, last = (part[drawn != END] for part in (going, last, drawn.astype(np.int64)))
            for number, word in zip(going.tolist(), last.tolist(), strict=True):
                sentences[number].append(word)
            words -= len(going)
        yield from filter(None, sentences)


def _sizes(arpa: Path) -> list[int]:
    return [int(line.partition("=")[2]) for line in run("grep", "-m", 6, "^ngram ", arpa)[0].splitlines()]


def _checked_entries(arpa: Path) -> dict[str, float]:
    lines = run("grep", "-F", f"\t{CHECKED_WORD} ", arpa)[0].splitlines()
    return {words: float(probability) for probability, words, *_ in (line.split("\t") for line in lines)}


def compare(inputs: Inputs) -> Iterator[Comparison]:
    vocabulary, tokens = number_words(spoken_sentences(inputs.ami / "data/train_text"))
    lines = [" ".join([vocabulary[word] for word in sentence]) for sentence in sampled_sentences(tokens, WORDS)]
    Path("data").mkdir()
    write_lines(Path("data/text"), (f"s{number:08d} {line}" for number, line in enumerate(lines)))
    write_lines(text := Path("plain.txt"), lines)
    ours, theirs = Path("ours", ARPA), Path("theirs.arpa")
    our_cost = cost_of("hemhaw-step", "train_ngram", "--order", 6, "data", ours.parent)
    their_cost = cost_of(*lmplz_command(text, theirs))
    found, expected = _checked_entries(ours), _checked_entries(theirs)
    difference = max(abs(found.get(words, 0) - value) for words, value in expected.items())
    yield Comparison(
        f"6-gram, {sum(line.count(' ') + 1 for line in lines) / 1e6:.0f}M words",
        "lmplz",
        our_cost,
        their_cost,
        0.5,
        f"{sum(_sizes(ours)):,} n-grams against {sum(_sizes(theirs)):,}; "
        f"{len(expected):,} checked, within {difference:.0e}",
        _sizes(ours) == _sizes(theirs) and difference <= TOLERANCE,
    )
