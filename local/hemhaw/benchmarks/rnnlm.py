"""Rescoring lattices with the RNNLM, against rescoring each sentence's 10,000-best list in batches."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from hemhaw.arrays import Ints
from hemhaw.benchmarks.cost import timed
from hemhaw.benchmarks.inputs import Inputs
from hemhaw.benchmarks.records import Comparison
from hemhaw.insertion.inserter import LIST_SIZE
from hemhaw.insertion.lattice import Lattice, mix
from hemhaw.insertion.models import Interpolated, LanguageModel, load_model, open_insertion_pack
from hemhaw.insertion.search import best_at_dp, count_for_dp, n_best
from hemhaw.insertion.transcripts import Words, fluent_passages, read_sentences, with_fillers
from hemhaw.scoring.insertions import Reference

SENTENCES, DP = 50, 0.5


def _from_list(model: Interpolated, lattice: Lattice, words: Words, fillers: Words) -> Ints:
    """The path that DP chooses among the 6-gram's best, once each is scored whole with both models."""
    paths = n_best(lattice, LIST_SIZE)[0]
    spoken = [with_fillers(words, path, fillers) for path in paths.tolist()]
    first, second = (cast(LanguageModel, one).word_costs(spoken) for one in (model.first, model.second))
    counts = (paths > 0).sum(axis=1)
    sizes = len(words) + 1 + counts
    costs = np.add.reduceat(mix(first, second, model.weight), sizes.cumsum() - sizes)
    path: Ints = paths[np.where(counts == count_for_dp(DP, counts.max()), costs, np.inf).argmin()]
    return path


def compare(inputs: Inputs) -> Iterator[Comparison]:
    pack = open_insertion_pack(inputs.ami / "exp/models/tomalin")
    fillers, model = pack.settings["fillers"], cast(Interpolated, load_model(pack))
    # As in the paper, sentences with a word and a filler; here spread evenly over the test set.
    usable = [one for one in read_sentences(inputs.ami / "data/test_text") if all(one.split(fillers))]
    passages, spoken = fluent_passages(usable[:: len(usable) // SENTENCES][:SENTENCES], fillers)
    sentences = [words for passage in passages for words in passage]
    ours, our_cost = timed(lambda: [best_at_dp(one, DP, LIST_SIZE) for one in model.lattices(passages, fillers)])
    expanded = zip(model.first.lattices(passages, fillers), sentences, strict=True)
    theirs, their_cost = timed(lambda: [_from_list(model, lattice, words, fillers) for lattice, words in expanded])
    reference = Reference(spoken, np.array([len(words) for words in sentences]))
    our_f, their_f = (reference.mean_f(np.concatenate(paths)) for paths in (ours, theirs))
    yield Comparison(
        f"RNNLM rescoring, {len(sentences)} sentences",
        "The 10,000-best list, in batches",
        our_cost,
        their_cost,
        20,
        f"mean F {our_f:.3f} against {their_f:.3f}; {sum(map(np.array_equal, ours, theirs))} outputs are the same",
        our_f >= their_f,
    )
