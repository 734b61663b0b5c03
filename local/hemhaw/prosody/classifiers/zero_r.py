"""The baseline that ignores the features, and so always picks the commoner class."""

import numpy as np

from hemhaw.arrays import Floats, Mask
from hemhaw.prosody.classifiers import Model, Training

TITLE = "ZeroR"


def fit(features: Floats, is_filler: Mask, training: Training) -> Model:
    return {"prior": np.array(is_filler.mean())}


def predict(model: Model, features: Floats) -> Floats:
    return np.full(len(features), model["prior"])
