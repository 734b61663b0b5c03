"""CART as Weka's SimpleCart runs it: Gini splits, and cost-complexity pruning chosen by five-fold cross-validation.

scikit-learn grows the trees. It would prune by impurity and regrow a tree for each cost, so pruning is done here.
"""

from typing import Any

import numpy as np

from hemhaw.arrays import Floats, Mask
from hemhaw.prosody import tree
from hemhaw.prosody.classifiers import Model, Training

TITLE = "CART"
FOLDS = 5
# In training errors; the dearest first, so that a tie goes to the smaller tree.
LEAF_COSTS = np.geomspace(1024, 0.25, 49)


def predict(model: Model, features: Floats) -> Floats:
    return tree.predict(model, features.astype(np.float32))  # the precision at which scikit-learn chose thresholds


def fit(features: Floats, is_filler: Mask, training: Training) -> Model:
    features = features.astype(np.float32)
    shuffled = np.random.default_rng(training.seed).permutation(len(features))
    fold = np.empty(len(features), int)
    fold[shuffled[np.argsort(is_filler[shuffled], kind="stable")]] = np.arange(len(features)) % FOLDS
    errors = np.zeros(len(LEAF_COSTS))
    for held_out in (fold == number for number in np.unique(fold)):
        grown, model = _grow(features[~held_out], is_filler[~held_out], training)
        words, fillers = _counts(grown, features[held_out], is_filler[held_out])
        wrong = np.where(2 * model["fillers"] > model["words"], words - fillers, fillers)
        errors += _prune(model, LEAF_COSTS * (1 - held_out.mean()), wrong)[1]
    _, model = _grow(features, is_filler, training)
    is_leaf = _prune(model, LEAF_COSTS, np.zeros(len(model["words"])))[0][:, errors.argmin()]
    return model | {"feature": np.where(is_leaf, -1, model["feature"])}


def _grow(features: Floats, is_filler: Mask, training: Training) -> tuple[Any, Model]:
    from sklearn.tree import DecisionTreeClassifier

    grown = DecisionTreeClassifier(min_samples_leaf=training.min_leaf, random_state=training.seed)
    nodes = grown.fit(features, is_filler).tree_
    return grown, {
        "feature": np.maximum(nodes.feature, -1),
        "threshold": nodes.threshold,
        "left": nodes.children_left,
        "right": nodes.children_right,
        "words": nodes.n_node_samples,
        "fillers": np.rint(nodes.value[:, 0] @ grown.classes_ * nodes.n_node_samples).astype(int),
    }


def _counts(grown: Any, features: Floats, is_filler: Mask) -> tuple[Floats, Floats]:
    """How many of these words, and how many fillers, pass through each node."""
    paths = grown.decision_path(features).T
    return paths @ np.ones(len(features)), paths @ is_filler.astype(float)


def _prune(model: Model, leaf_costs: Floats, held_out_errors: Floats) -> tuple[Mask, Floats]:
    """For each cost: which nodes become leaves (nodes, costs), and the pruned tree's held-out errors."""
    cost = np.minimum(model["fillers"], model["words"] - model["fillers"])[:, None] + leaf_costs
    errors = np.tile(held_out_errors[:, None], len(leaf_costs))
    is_leaf = np.ones(cost.shape, bool)
    for node in np.flatnonzero(model["feature"] >= 0)[::-1]:
        left, right = model["left"][node], model["right"][node]
        is_leaf[node] = cost[node] <= cost[left] + cost[right]
        cost[node] = np.minimum(cost[node], cost[left] + cost[right])
        errors[node] = np.where(is_leaf[node], errors[node], errors[left] + errors[right])
    return is_leaf, errors[0]
