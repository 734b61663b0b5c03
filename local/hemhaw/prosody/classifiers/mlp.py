"""A perceptron with Weka's default shape: one layer of sigmoid units, half as many as features and classes."""

import warnings

import numpy as np

from hemhaw.arrays import Floats, Mask
from hemhaw.prosody import network
from hemhaw.prosody.classifiers import Model, Training

TITLE = "Multilayer perceptron"
predict = network.predict


def fit(features: Floats, is_filler: Mask, training: Training) -> Model:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    scaling = network.standardiser(features)
    perceptron = MLPClassifier(
        [(features.shape[1] + 2) // 2],
        activation="logistic",
        learning_rate_init=0.01,
        alpha=0.003,
        batch_size=min(256, len(features) // 32 + 1),
        max_iter=training.mlp_epochs,
        random_state=training.seed,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is the intent
        perceptron.fit(network.standardise(scaling, features).astype(np.float32), is_filler)
    return scaling | network.layers(perceptron.coefs_, perceptron.intercepts_)
