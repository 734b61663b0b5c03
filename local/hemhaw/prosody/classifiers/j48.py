"""C4.5 release 8 (Quinlan 1993, 1996) for numeric features and two classes, which Weka calls J48.

Splits are chosen by gain ratio. The grown tree is pruned by pessimistic error estimates, with subtree raising.
Trees can be deeper than Python's stack, so nothing here recurses.
"""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np

from hemhaw.arrays import Floats, Ints, Mask
from hemhaw.prosody import tree
from hemhaw.prosody.classifiers import Model, Training

TITLE = "J48"
predict = tree.predict

TIE = 1e-6  # gains closer than this are equal, and the earlier candidate wins
GAIN_SLACK = 1e-3  # bits by which a split may fall short of the average gain
PRUNING_SLACK = 0.1  # estimated errors that a simpler tree may cost
SMALLEST_SIDE_CAP = 25  # a side must hold a twentieth of its node's words, but never need hold more than this


@dataclass
class Node:
    words: int = 0
    fillers: int = 0
    feature: int = -1
    threshold: float = 0.0
    children: list["Node"] = field(default_factory=list)
    errors: float = 0.0
    """Of the subtree: those made on the training words, and then, while pruning, those estimated."""

    def divide(self, features: Floats, rows: Ints) -> list[tuple["Node", Ints]]:
        goes_left = features[rows, self.feature] <= self.threshold
        return list(zip(self.children, (rows[goes_left], rows[~goes_left]), strict=True))

    def become(self, other: "Node") -> None:
        self.feature, self.threshold, self.children = other.feature, other.threshold, other.children


def fit(features: Floats, is_filler: Mask, training: Training) -> Model:
    features = np.asfortranarray(features)
    root = _grow(features, is_filler, training.min_leaf)
    _collapse(root)
    _prune(root, features, is_filler, training.pruning_confidence)
    nodes = _nodes(root)
    numbers = {id(node): number for number, node in enumerate(nodes)}
    left, right = np.array([[numbers[id(child)] for child in node.children] or [-1, -1] for node in nodes]).T
    columns = ("feature", "threshold", "words", "fillers")
    return {"left": left, "right": right} | {
        name: np.array([getattr(node, name) for node in nodes]) for name in columns
    }


def _nodes(root: Node) -> list[Node]:
    """Parents before their children."""
    nodes = [root]
    for node in nodes:
        nodes.extend(node.children)
    return nodes


def _grow(features: Floats, is_filler: Mask, min_leaf: int) -> Node:
    # A key is a value's rank with the class in its last bit, so one integer sort orders a node's words and labels.
    keys, levels = np.empty(features.shape[::-1], np.int32), []
    for feature, column in enumerate(features.T):
        values, ranks = np.unique(column, return_inverse=True)
        keys[feature] = 2 * ranks + is_filler
        levels.append(values)
    x_log_x = tree.x_log_x(np.arange(len(features) + 1))
    root = Node()
    stack: list[tuple[Node, Ints]] = [(root, np.arange(len(features)))]
    while stack:
        node, rows = stack.pop()
        node.words, node.fillers = len(rows), int(is_filler[rows].sum())
        if 0 < node.fillers < node.words and (split := _best_split(keys.take(rows, axis=1), min_leaf, x_log_x)):
            node.feature, below, above = split
            values = levels[node.feature]
            # C4.5's threshold is the greatest training value that doesn't pass the middle of the gap.
            node.threshold = values[np.searchsorted(values[:above], values[[below, above]].mean() + TIE) - 1]
            node.children = [Node(), Node()]
            stack += node.divide(features, rows)
    return root


def _best_split(keys: Ints, min_leaf: int, x_log_x: Floats) -> tuple[int, int, int] | None:
    """The feature to split on, and the ranks of the values on either side of the cut. `keys` is (features, words)."""
    words, fillers = keys.shape[1], int((keys[0] & 1).sum())
    smallest = max(min_leaf, min(math.ceil(words / 20), SMALLEST_SIDE_CAP))
    if words < 2 * smallest:
        return None
    keys.sort(axis=1)
    ranks = keys[:, smallest - 1 : words - smallest + 1] >> 1
    cuts = np.flatnonzero(ranks[:, 1:] != ranks[:, :-1])
    if not len(cuts):
        return None
    feature, left = np.divmod(cuts, ranks.shape[1] - 1)
    left += smallest
    on_left = (keys & 1).cumsum(axis=1, dtype=np.int32).ravel()[feature * words + left - 1]

    def bits(total: Ints | int, of_one_class: Ints | int) -> Floats:
        return np.asarray(x_log_x[total] - x_log_x[of_one_class] - x_log_x[total - of_one_class])

    gains = (bits(words, fillers) - bits(left, on_left) - bits(words - left, fillers - on_left)) / words
    starts = np.flatnonzero(np.diff(feature, prepend=-1))
    choices = np.diff(starts, append=len(gains))
    near_best = np.flatnonzero(gains >= np.repeat(np.maximum.reduceat(gains, starts), choices) - TIE)
    best = near_best[np.searchsorted(near_best, starts)]
    # Release 8 charges each feature for naming one of its thresholds.
    gain = gains[best] - np.log2(choices) / words
    best, gain = best[gain > TIE], gain[gain > TIE]
    if not len(best):
        return None
    gain_ratio = np.where(gain >= gain.mean() - GAIN_SLACK, gain * words / bits(words, left[best]), 0)
    cut = best[np.argmax(gain_ratio >= gain_ratio.max() - TIE)]
    below, above = keys[feature[cut], left[cut] - 1 : left[cut] + 1] >> 1
    return int(feature[cut]), int(below), int(above)


def _collapse(root: Node) -> None:
    """Remove subtrees that make no fewer training errors than a leaf would."""
    for node in reversed(_nodes(root)):
        as_leaf = min(node.fillers, node.words - node.fillers)
        node.errors = sum(child.errors for child in node.children) if node.children else as_leaf
        if node.errors >= as_leaf:
            node.become(Node())


def _prune(root: Node, features: Floats, is_filler: Mask, confidence: float) -> None:
    """From the leaves up, replace a subtree by a leaf or by its largest branch, where that seems no worse."""

    def as_leaf(rows: Ints) -> float:
        return estimated_errors(len(rows), int(is_filler[rows].sum()), confidence)

    stack: list[tuple[Node, Ints, bool]] = [(root, np.arange(len(features)), False)]
    while stack:
        node, rows, children_done = stack.pop()
        node.words, node.fillers, node.errors = len(rows), int(is_filler[rows].sum()), as_leaf(rows)
        if node.children and not children_done:
            stack += [(node, rows, True), *((*part, False) for part in node.divide(features, rows))]
        elif node.children:
            largest = max(reversed(node.children), key=lambda child: child.words)
            as_it_is = sum(child.errors for child in node.children)
            if_raised = sum(map(as_leaf, _leaf_rows(largest, features, rows)))
            if node.errors <= min(as_it_is, if_raised) + PRUNING_SLACK:
                node.become(Node())
            elif if_raised <= as_it_is + PRUNING_SLACK:
                node.become(largest)
                stack.append((node, rows, False))
            else:
                node.errors = as_it_is


def _leaf_rows(root: Node, features: Floats, rows: Ints) -> Iterator[Ints]:
    """The rows that would reach each leaf of a subtree."""
    stack = [(root, rows)]
    while stack:
        node, rows = stack.pop()
        if node.children:
            stack += node.divide(features, rows)
        else:
            yield rows


@functools.lru_cache(maxsize=2**16)
def estimated_errors(words: int, fillers: int, confidence: float) -> float:
    """The errors of a leaf, at the upper confidence limit of its error rate."""
    wrong = min(fillers, words - fillers)
    if not wrong:
        return float(words * (1 - confidence ** (1 / words)))
    z, rate = NormalDist().inv_cdf(1 - confidence), (wrong + 0.5) / words
    spread = z * math.sqrt(rate * (1 - rate) / words + (z / words) ** 2 / 4)
    return words * (rate + z**2 / (2 * words) + spread) / (1 + z**2 / words)
