"""A set's words as a table of features, and that table as ARFF."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hemhaw.arrays import Floats, Mask
from hemhaw.errors import HemhawError
from hemhaw.formats.alignment import Alignment
from hemhaw.prosody.word_features import WordFeatureSettings, spoken_words, word_features

# The paper's features, then with less and less of what the aligner knows. Each leaves out these prefixes.
FEATURE_SETS = {"all": (), "no_confidence": ("conf_",), "prosody_only": ("conf_", "phones_", "syl_")}
FEATURE_SET_TITLES = {
    "all": "all features",
    "no_confidence": "no confidences",
    "prosody_only": "no confidences, phone or syllable counts",
}


def in_feature_set(names: Sequence[str], feature_set: str) -> list[str]:
    return [name for name in names if not name.startswith(FEATURE_SETS[feature_set])]


@dataclass(frozen=True)
class Dataset:
    """Neutral sounds such as mm-hmm are context for their neighbours, but have no row."""

    names: list[str]
    features: Floats
    """(words, names)"""
    is_filler: Mask

    @classmethod
    def of(
        cls, alignments: Mapping[str, Alignment], frames: Mapping[str, Floats], settings: WordFeatureSettings
    ) -> "Dataset":
        names, tables, kinds = [], [], []
        for key in sorted(alignments):
            if words := spoken_words(alignments[key]):
                columns = word_features(words, frames[key], settings)
                names = list(columns)
                tables.append(np.column_stack(list(columns.values()))[[word.kind != "neutral" for word in words]])
                kinds += [word.kind for word in words if word.kind != "neutral"]
        if "word" not in kinds:
            raise HemhawError("the alignment has no timed words, and this method classifies words")
        return cls(names, np.concatenate(tables), np.array(kinds) == "filler")

    def columns(self, feature_set: str) -> Floats:
        return self.features[:, [self.names.index(name) for name in in_feature_set(self.names, feature_set)]]

    def write_arff(self, path: Path) -> None:
        header = ["@relation fillers", *(f"@attribute {name} numeric" for name in self.names)]
        header += ["@attribute is_filler {0,1}", "@data"]
        table = np.column_stack([self.features, self.is_filler])
        np.savetxt(path, table, "%.10g", ",", header="\n".join(header), comments="")


def read_arff(path: Path) -> Dataset:
    """Read back what `Dataset.write_arff` wrote."""
    with path.open(encoding="utf-8") as file:
        header = [line.split() for line in file if line.startswith("@")]
    table = np.loadtxt(path, delimiter=",", skiprows=len(header), ndmin=2)
    return Dataset([fields[1] for fields in header[1:-2]], table[:, :-1], table[:, -1] > 0)
