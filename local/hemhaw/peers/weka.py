"""Train our classifiers and Weka's on the same ARFF files, and compare their counts.

Usage, in a work directory: python -m hemhaw.peers.weka exp/prosody/train.arff exp/score_prosody/test.arff
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from hemhaw.config import default_options, parse_settings
from hemhaw.prosody.classifiers import Training, classifier
from hemhaw.prosody.dataset import Dataset, read_arff
from hemhaw.prosody.detector import THRESHOLD
from hemhaw.prosody.tree import leaf_count
from hemhaw.scoring.rates import Counts
from hemhaw.scoring.slots import SLOT_COLUMNS, WordCounts, slot_cells

WEKA_CLASSES = {
    "zero_r": "rules.ZeroR",
    "logistic": "functions.Logistic",
    "mlp": "functions.MultilayerPerceptron",
    "j48": "trees.J48",
    "cart": "trees.SimpleCart",
}
DEBIAN_JAR = Path("/usr/share/java/weka.jar")
TOLERANCE = 0.015  # on J48's F


class Tested(NamedTuple):
    counts: Counts
    leaves: str

    @property
    def f1(self) -> float:
        return self.counts.f1 or 0


def command(jar: Path, name: str, train: Path, test: Path) -> list[str | Path]:
    java: list[str | Path] = ["java", "-Xmx4g", "-XX:+UseSerialGC", "-cp", jar]
    return [*java, f"weka.classifiers.{WEKA_CLASSES[name]}", "-v", "-t", train, "-T", test]


def parse(output: str) -> Tested:
    (_, false_alarms), (misses, hits) = re.findall(r"(\d+) +(\d+) \|", output.rpartition("Confusion Matrix")[2])
    leaves = re.search(r"Number of Lea[\w ]+:\s*(\d+)", output)
    return Tested(Counts(int(hits), int(false_alarms), int(misses)), leaves[1] if leaves else "-")


def with_hemhaw(name: str, train: Dataset, test: Dataset) -> Tested:
    ours = classifier(name)
    model = ours.fit(train.features, train.is_filler, parse_settings(Training, default_options("train_prosody")))
    counts = WordCounts.of(ours.predict(model, test.features) > THRESHOLD, test.is_filler)
    return Tested(counts, str(leaf_count(model)) if "threshold" in model else "-")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--jar", type=Path, default=DEBIAN_JAR)
    parser.add_argument("--classifiers", nargs="+", choices=WEKA_CLASSES, default=["j48"])
    args = parser.parse_args()
    train, test, difference = read_arff(args.train), read_arff(args.test), 0.0
    print("", "", *SLOT_COLUMNS, "leaves", sep="\t")
    for name in args.classifiers:
        output = subprocess.check_output(command(args.jar, name, args.train, args.test), text=True)
        ours, theirs = with_hemhaw(name, train, test), parse(output)
        for system, tested in (("hemhaw", ours), ("Weka", theirs)):
            print(name, system, *slot_cells(tested.counts), tested.leaves, sep="\t", flush=True)
        if name == "j48":
            difference = abs(ours.f1 - theirs.f1)
    return int(difference > TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
