"""The tables of Medeiros et al., with their figures beside ours."""

from collections.abc import Mapping, Sequence

from hemhaw.arrays import Floats, Mask
from hemhaw.formats.alignment import Alignment
from hemhaw.formats.results import Cell, Table
from hemhaw.prosody.classifiers import Model, classifier
from hemhaw.prosody.dataset import FEATURE_SET_TITLES, Dataset, in_feature_set
from hemhaw.prosody.detector import THRESHOLD
from hemhaw.prosody.tree import leaf_count, rank_features
from hemhaw.scoring.rates import rounded
from hemhaw.scoring.slots import SLOT_COLUMNS, WordCounts, roc_area, slot_cells

SECTION = "Medeiros et al. 2013: prosodic classification of words"
DATA_DIFFER = "The paper's figures are from Portuguese lectures, so the data differ."
PAPER_COLUMNS = ["Paper's F", "Paper's SER"]
PAPER: dict[str, list[Cell]] = {
    "logistic": [47.4, 79.4],
    "mlp": [56.0, 81.4],
    "j48": [61.0, 71.6],
    "cart": [55.3, 74.5],
    "recogniser": [60.9, 78.8],
}
PAPER_TRAINING_SECONDS = {"zero_r": 0.1, "logistic": 33, "mlp": 3516, "j48": 1800, "cart": 1257}
RANKS_SHOWN = 12

Probabilities = Mapping[tuple[str, str], Floats]
"""Of each test word, by classifier and feature set."""


def paper_cells(system: str) -> list[Cell]:
    return PAPER.get(system, [None, None])


def set_sizes(alignments: Mapping[str, Alignment], dataset: Dataset) -> list[Cell]:
    """A set's column of Table 1."""
    minutes = round(sum(alignment.duration for alignment in alignments.values()) / 60)
    counts = [len(alignments), len(dataset.is_filler), int(dataset.is_filler.sum())]
    return [f"{minutes // 60}:{minutes % 60:02}", *counts, rounded(float(dataset.is_filler.mean()), 2, 100)]


def data_table(train: Sequence[Cell], test: Sequence[Cell]) -> Table:
    names = ["Time (h:min)", "Utterances (the paper: sentences)", "Words, with fillers", "Fillers", "Fillers %"]
    paper: list[list[Cell]] = [["28:00", 8291, 216435, 3998, 1.85], ["3:24", 861, 24516, 388, 1.58]]
    return Table(
        "medeiros_1",
        "Table 1: the data",
        ["", "Train", "Test", "Paper's train and dev", "Paper's test"],
        [list(row) for row in zip(names, train, test, *paper, strict=True)],
        "Counts are of aligned words; neutral sounds such as mm-hmm are left out. Other disfluencies are not marked.",
    )


def classifier_table(probabilities: Probabilities, is_filler: Mask) -> Table:
    rows: list[list[Cell]] = []
    for (name, feature_set), scores in probabilities.items():
        if feature_set == "all":
            counts = WordCounts.of(scores > THRESHOLD, is_filler)
            overall = [rounded(counts.accuracy, 2, 100), rounded(counts.kappa, 2)]
            area = rounded(roc_area(scores, is_filler), 3)
            rows.append([classifier(name).TITLE, *overall, *slot_cells(counts), area, *paper_cells(name)])
    return Table(
        "medeiros_2",
        "Table 2: predicting fillers among forced-aligned words",
        ["Classifier", "Acc", "Kappa", *SLOT_COLUMNS, "ROC", *PAPER_COLUMNS],
        rows,
        f"Test set. The transcript gives every filler's boundaries, so this is not detection from audio. {DATA_DIFFER}",
    )


def ablation_table(probabilities: Probabilities, is_filler: Mask) -> Table:
    rows: list[list[Cell]] = [
        [
            classifier(name).TITLE,
            FEATURE_SET_TITLES[feature_set],
            *slot_cells(WordCounts.of(scores > THRESHOLD, is_filler)),
        ]
        for (name, feature_set), scores in probabilities.items()
        if name != "zero_r" and feature_set != "all"
    ]
    title = "Table 2 without what the aligner knows of each word"
    return Table("medeiros_ablation", title, ["Classifier", "Features", *SLOT_COLUMNS], rows)


def ranking_table(trees: Mapping[str, Model], names: Sequence[str]) -> Table:
    """`trees` has one for each feature set."""
    columns = [
        [
            f"{use.name}: {use.information:.1%}, depth {use.depth}"
            for use in rank_features(tree, in_feature_set(names, key))
        ]
        for key, tree in trees.items()
    ]
    ranks = range(min(RANKS_SHOWN, max(map(len, columns))))
    return Table(
        "medeiros_ranking",
        "Section 5.1: the features that J48 relies on",
        [
            "Rank",
            *(f"{FEATURE_SET_TITLES[key]} ({leaf_count(tree)} leaves)".capitalize() for key, tree in trees.items()),
        ],
        [[rank + 1, *(column[rank] if rank < len(column) else None for column in columns)] for rank in ranks],
        "Each with its share of the information that the tree gains in training, and the depth of its topmost "
        "test. The paper's tree has 498 leaves and ranks confidence; one phone and longer than the next word; "
        "adjacent silences and flat pitch; energy maximum.",
    )


def timing_table(training_seconds: Mapping[str, float]) -> Table:
    return Table(
        "medeiros_timing",
        "Table 2: training time, in seconds of one core",
        ["Classifier", "Ours", "Paper's, on 216,435 words"],
        [
            [classifier(name).TITLE, seconds, PAPER_TRAINING_SECONDS.get(name)]
            for name, seconds in training_seconds.items()
        ],
        "Ours may include a second or two of loading scikit-learn.",
    )
