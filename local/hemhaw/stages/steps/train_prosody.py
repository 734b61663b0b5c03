"""Train the word classifiers of Medeiros et al. on each feature set, and export the training words as ARFF."""

import time
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from hemhaw.errors import HemhawError
from hemhaw.formats.alignment import AlignmentFolder
from hemhaw.formats.text import write_lines
from hemhaw.prosody import tree
from hemhaw.prosody.classifiers import Training, classifier
from hemhaw.prosody.dataset import FEATURE_SETS, Dataset, in_feature_set
from hemhaw.prosody.detector import model_file
from hemhaw.prosody.folders import PitchFolder, Trained
from hemhaw.prosody.tables import set_sizes
from hemhaw.prosody.word_features import WordFeatureSettings
from hemhaw.stages.step import Step


@dataclass(frozen=True)
class Settings(Training):
    classifiers: tuple[str, ...]


def train(step: Step, item: list[str], output: Path) -> None:
    name, feature_set = item
    with np.load(step.scratch / "words.npz") as stored:
        dataset = Dataset(stored["names"].tolist(), stored["features"], stored["is_filler"])
    started = time.process_time()
    model = classifier(name).fit(dataset.columns(feature_set), dataset.is_filler, step.settings(Training))
    with output.open("wb") as file:
        np.savez(file, allow_pickle=False, seconds=time.process_time() - started, **model)


def run(step: Step, alignment_dir: Path, pitch_dir: Path) -> None:
    names = list(dict.fromkeys(step.settings(Settings).classifiers))
    for name in names or [""]:
        classifier(name)
    alignments, pitch, features = (
        AlignmentFolder(alignment_dir),
        PitchFolder(pitch_dir),
        step.settings(WordFeatureSettings),
    )
    dataset = Dataset.of(alignments, pitch, features)
    if dataset.is_filler.sum() < 2:
        raise HemhawError(
            f"{alignment_dir} has {dataset.is_filler.sum() or 'no'} fillers to learn from, and needs two or more"
        )
    dataset.write_arff(step.out / "train.arff")
    np.savez(step.scratch / "words.npz", **vars(dataset))
    items = [[name, feature_set] for name in names for feature_set in FEATURE_SETS]
    seconds: dict[str, float] = {}
    for (name, feature_set), path in zip(items, step.map(train, items), strict=True):
        with np.load(path) as archive:
            model = dict(archive)
        seconds.setdefault(name, round(float(model.pop("seconds")), 1))
        model_path = step.out / model_file(name, feature_set)
        np.savez(model_path, **model)
        if "threshold" in model:
            write_lines(
                model_path.with_suffix(".txt"), tree.describe(model, in_feature_set(dataset.names, feature_set))
            )
    settings = {"pitch": pitch.settings, "features": asdict(features)}
    Trained(names, settings, set_sizes(alignments, dataset), seconds).write(step.out)
