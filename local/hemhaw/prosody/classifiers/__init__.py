"""The classifiers of Medeiros et al., Table 2.

To add one, write a module here with what `Classifier` lists, and name it in --classifiers. A model is a
few named arrays, so it is stored without pickles; import scikit-learn inside `fit`, so that a pack runs without it.
"""

import importlib
import pkgutil
from dataclasses import dataclass
from typing import Any, Protocol, cast

from numpy.typing import NDArray

from hemhaw.arrays import Floats, Mask
from hemhaw.errors import HemhawError

Model = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Training:
    min_leaf: int
    pruning_confidence: float
    mlp_epochs: int
    seed: int

    def __post_init__(self) -> None:
        if min(self.min_leaf, self.mlp_epochs) < 1 or self.seed < 0:
            raise HemhawError("--min-leaf and --mlp-epochs must be 1 or more, and --seed 0 or more")
        if not 0 < self.pruning_confidence <= 0.5:
            raise HemhawError("--pruning-confidence must be above 0 and at most 0.5")


class Classifier(Protocol):
    TITLE: str
    """Its name in tables."""

    def fit(self, features: Floats, is_filler: Mask, training: Training) -> Model:
        """`features` is (words, features), and both classes are present."""

    def predict(self, model: Model, features: Floats) -> Floats:
        """The probability that each word is a filler."""


def classifier(name: str) -> Classifier:
    known = [module.name for module in pkgutil.iter_modules(__path__)]
    if name not in known:
        raise HemhawError(f"there is no classifier {name!r} (known: {', '.join(known)})")
    return cast(Classifier, importlib.import_module(f"{__name__}.{name}"))
