"""Logistic regression."""

from hemhaw.arrays import Floats, Mask
from hemhaw.prosody import network
from hemhaw.prosody.classifiers import Model, Training

TITLE = "Logistic regression"
predict = network.predict


def fit(features: Floats, is_filler: Mask, training: Training) -> Model:
    from sklearn.linear_model import LogisticRegression

    scaling = network.standardiser(features)
    # Weka's ridge is all but zero. A slight one gives the same decisions, and converges on separable data too.
    fitted = LogisticRegression(C=100, solver="newton-cholesky").fit(network.standardise(scaling, features), is_filler)
    return scaling | network.layers([fitted.coef_.T], [fitted.intercept_])
