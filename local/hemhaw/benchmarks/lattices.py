"""Expanding lattices with the 6-gram and finding the best path of each length, against Kaldi's lattice tools."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from hemhaw.arrays import Floats
from hemhaw.benchmarks.cost import Cost, cost_of, timed
from hemhaw.benchmarks.inputs import Inputs
from hemhaw.benchmarks.records import Comparison
from hemhaw.formats.datadir import read_table
from hemhaw.formats.text import write_lines
from hemhaw.insertion.arpa import ARPA
from hemhaw.insertion.kaldi_lattice import EPSILON, lattice_lines
from hemhaw.insertion.kneser_ney import MARKS
from hemhaw.insertion.lattice import unexpanded
from hemhaw.insertion.models import load_model, open_insertion_pack
from hemhaw.insertion.search import best_of_each_count
from hemhaw.insertion.transcripts import Words, fluent_passages, read_sentences

SENTENCES, MOST_FILLERS = 3000, 4
TOLERANCE = 0.01  # on a path's cost: Kaldi's weights are float32, and determinising rounds them


def _convert_model(arpa: Path) -> dict[str, int]:
    """Write Kaldi's form of the model, and return the number of each word."""
    ids = {word: number for number, word in enumerate([EPSILON, *MARKS])}
    with arpa.open(encoding="utf-8") as source, Path("numbered.arpa").open("w", encoding="utf-8") as target:
        for line in source:
            if len(fields := line.rstrip("\n").split("\t")) > 1:
                fields[1] = " ".join([str(ids.setdefault(word, len(ids))) for word in fields[1].split()])
            target.write("\t".join(fields) + "\n")
    marks = [f"--{name}-symbol={ids[mark]}" for name, mark in zip(("bos", "eos", "unk"), MARKS, strict=True)]
    cost_of("arpa-to-const-arpa", *marks, "numbered.arpa", "G.carpa")
    return ids


def _with_kaldi(sentences: Sequence[Words], fillers: Words, ids: Mapping[str, int]) -> tuple[Floats, Cost]:
    """Rescore once; then for each length, compose with an acceptor that counts fillers and take the best path."""
    lines: list[str] = []
    for key, words in enumerate(sentences):
        initial = unexpanded(np.zeros((len(words) + 1, len(fillers) + 1)))
        lines += lattice_lines(str(key), initial, [word if word in ids else "<unk>" for word in words], fillers, ids)
    write_lines(Path("initial.txt"), lines)
    costs = [cost_of("lattice-lmrescore-const-arpa", "ark:initial.txt", "G.carpa", "ark:expanded.ark")]
    best, rest = np.full((len(sentences), MOST_FILLERS + 1), math.inf), len(ids)
    for count in range(MOST_FILLERS + 1):
        # `rest` matches any word without an arc of its own, so the last state needs arcs to nowhere for the fillers.
        arcs = [f"{at} {at} {rest} {rest}" for at in range(count + 1)]
        arcs += [f"{at} {at + 1} {ids[name]} {ids[name]}" for at in range(count + 1) for name in fillers]
        write_lines(Path("count.txt"), [*arcs, str(count)])
        cost_of("fstcompile", "count.txt", "count.fst")
        composed = f"ark:lattice-compose --rho-label={rest} --write-compact=false ark:expanded.ark count.fst ark:- |"
        costs.append(cost_of("lattice-1best", composed, "ark:best.ark"))
        cost_of("nbest-to-linear", "ark:best.ark", "ark:/dev/null", "ark:/dev/null", "ark,t:costs.txt")
        for name, cost in read_table(Path("costs.txt")).items():
            best[int(name), count] = float(cost)
    return best, Cost.total(costs)


def compare(inputs: Inputs) -> Iterator[Comparison]:
    pack = open_insertion_pack(inputs.ami / "exp/models/ngram")
    fillers, model, ids = pack.settings["fillers"], load_model(pack), _convert_model(pack.file(ARPA))
    passages = fluent_passages(read_sentences(inputs.ami / "data/test_text"), fillers)[0]
    sentences = [words for passage in passages for words in passage][:SENTENCES]
    ours, our_cost = timed(
        lambda: [best_of_each_count(lattice, MOST_FILLERS)[1] for lattice in model.lattices([sentences], fillers)]
    )
    theirs, their_cost = _with_kaldi(sentences, fillers, ids)
    same = np.isclose(ours, theirs, rtol=0, atol=TOLERANCE)
    yield Comparison(
        f"Lattices and best paths, {sum(map(len, sentences)):,} words",
        "Kaldi's lattice tools, less start-up",
        our_cost,
        their_cost.less(_with_kaldi([["yes"] * MOST_FILLERS], fillers, ids)[1]),
        2,
        f"{same.sum():,} of {same.size:,} path costs are equal",
        bool(same.all()),
    )
