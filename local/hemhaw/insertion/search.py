"""Exact searches of an insertion lattice. A path is a choice for each boundary, 0 for no filler."""

import math

import numpy as np

from hemhaw.arrays import Floats, Ints
from hemhaw.insertion.lattice import Lattice

REGRET_UNITS, COUNTS = 2**28, 2**20
CLOSED = 2**13  # a regret that stands for infinity; with the two above, it fits 63 bits


def n_best(lattice: Lattice, size: int) -> tuple[Ints, Floats]:
    """The `size` cheapest paths, (paths, boundaries), and their costs, cheapest first.

    An arc's regret is what taking it adds to the cost of the best way to the end. A partial path can always be finished
    without further regret, so keeping the `size` least regretful ones at each boundary loses none of the best.
    """
    to_end = _costs_to_end(lattice, np.maximum)
    with np.errstate(invalid="ignore"):  # dead ends give inf - inf, and NaN passes no test below
        regrets = (lattice.costs + to_end[lattice.targets] - to_end[:-1, None]).T.astype(np.float32, order="C")
    targets = np.ascontiguousarray(lattice.targets.T, np.intp)
    nodes, so_far, limit = np.zeros(1, np.intp), np.zeros(1, np.float32), np.finfo(np.float32).max
    steps = []
    for _ in lattice.boundaries:
        extended = regrets.take(nodes, axis=1)
        extended += so_far
        kept = np.flatnonzero(extended <= limit)
        so_far = extended.take(kept)
        if len(kept) > size:
            limit = np.partition(so_far, size - 1)[size - 1]
            better = np.flatnonzero(so_far < limit)
            better = np.concatenate([better, np.flatnonzero(so_far == limit)[: size - len(better)]])
            kept, so_far = kept.take(better), so_far.take(better)
        choices = kept // max(len(nodes), 1)
        parents = kept - choices * len(nodes)
        nodes = targets.take(choices * targets.shape[1] + nodes.take(parents))
        steps.append((choices.astype(np.int8), parents))
    ranked = order = so_far.argsort()
    columns = []
    for chosen, parents in reversed(steps):
        columns.append(chosen.take(order))
        order = parents.take(order)
    return np.array(columns[::-1]).T, to_end[0] + so_far[ranked].astype(np.float64)


def most_fillers(lattice: Lattice, list_size: int) -> int:
    """The paper's K: the most fillers on any path of the n-best list."""
    if len(lattice.costs) == len(lattice.boundaries):
        return _most_fillers_unexpanded(lattice.costs, list_size)
    return int((n_best(lattice, list_size)[0] > 0).sum(axis=1, dtype=np.int16).max())


def _most_fillers_unexpanded(costs: Floats, list_size: int) -> int:
    """With one node at each boundary, choices are independent, and the list needs no paths.

    A path is one integer: its regret, above its number of fillers. Boundaries are taken by their cheapest change, so
    the list soon holds nearly the best, and the later ones add little or nothing.
    """
    choices = costs.argsort(axis=1)
    ranked, is_filler = np.take_along_axis(costs, choices, 1), (choices > 0).astype(np.int64)
    regrets = np.minimum(ranked[:, 1:] - ranked[:, :1], CLOSED)
    changes = np.rint(regrets * REGRET_UNITS).astype(np.int64) * COUNTS + is_filler[:, 1:] - is_filler[:, :1]
    paths, limit = is_filler[:, :1].sum(axis=0), (CLOSED - 1) * REGRET_UNITS * COUNTS
    for row in sorted(changes.tolist()):
        if paths[0] + row[0] > limit:
            break
        paths = np.concatenate([paths, *(paths[: paths.searchsorted(limit - change)] + change for change in row)])
        paths.sort()
        if len(paths) >= list_size:
            paths, limit = paths[:list_size], paths[list_size - 1]
    return int((paths % COUNTS).max())


def count_for_dp(dp: float, most: int) -> int:
    """[0, 1] divided equally among the counts 0 to `most`."""
    return min(most, math.floor(dp * (most + 1) + 1e-9))


def best_at_dp(lattice: Lattice, dp: float, list_size: int) -> Ints:
    count = count_for_dp(dp, most_fillers(lattice, list_size))
    path: Ints = best_of_each_count(lattice, count)[0][count]
    return path


def best_of_each_count(lattice: Lattice, most: int) -> tuple[Ints, Floats]:
    """The best path with 0, 1, ... `most` fillers, (most + 1, boundaries), and its cost: infinite if there is none."""
    # to_end[node, k] is the best cost with k fillers still to come. Its last column, as k = -1, stays infinite.
    to_end = np.full((lattice.starts[-1] + 1, most + 2), np.inf)
    to_end[-1, 0] = 0
    counts = np.arange(most + 1)
    left = counts[:, None] - (np.arange(lattice.targets.shape[1]) > 0)
    following = lattice.targets[:, None, :] * (most + 2) + left % (most + 2)  # (nodes, counts, choices), into to_end
    for nodes in reversed(lattice.boundaries):
        to_end[nodes, :-1] = (to_end.take(following[nodes]) + lattice.costs[nodes, None]).min(axis=2)
    best_choices = (to_end.take(following) + lattice.costs[:, None]).argmin(axis=2).tolist()
    targets = lattice.targets.tolist()
    paths = []
    for count in range(most + 1):
        node, to_come = 0, count
        for _ in lattice.boundaries:
            paths.append(choice := best_choices[node][to_come])
            node, to_come = targets[node][choice], to_come - (choice > 0)
    return np.array(paths, np.int8).reshape(most + 1, -1), to_end[0, :-1]


def posteriors(lattice: Lattice) -> tuple[Floats, float]:
    """Each choice's probability given the words, (boundaries, choices), and the probability of any filler at all."""
    to_end = _costs_to_end(lattice, np.logaddexp)
    taken = np.exp(to_end[:-1, None] - lattice.costs - to_end[lattice.targets])
    reached = np.zeros(len(to_end))
    reached[0] = 1
    node, fluent = 0, 1.0
    for nodes in lattice.boundaries:
        np.add.at(reached, lattice.targets[nodes], reached[nodes, None] * taken[nodes])
        node, fluent = lattice.targets[node, 0], fluent * taken[node, 0]
    return np.add.reduceat(reached[:-1, None] * taken, lattice.starts[:-1]), 1 - float(fluent)


def total_cost(lattice: Lattice) -> float:
    """The cost of all paths together. A path's probability given the words is exp(this - its cost)."""
    return float(_costs_to_end(lattice, np.logaddexp)[0])


def _costs_to_end(lattice: Lattice, combine: np.ufunc) -> Floats:
    """From each node: of the best way with np.maximum, or of all ways with np.logaddexp."""
    scores = np.zeros(lattice.starts[-1] + 1)
    for nodes in reversed(lattice.boundaries):
        scores[nodes] = combine.reduce(scores[lattice.targets[nodes]] - lattice.costs[nodes], axis=1)
    return -scores
