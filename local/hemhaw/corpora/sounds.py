"""A folder of sounds that hold no fillers, such as rooms, noise, music or laughs, divided into train and test.

Recordings in whose names --group matches the same text stay together. Groups are sorted, and taken at even steps.
"""

from dataclasses import replace
from pathlib import Path

from hemhaw.corpora import unlabelled
from hemhaw.corpora.corpus import Prepared, Settings
from hemhaw.corpora.splitting import linked_groups
from hemhaw.errors import HemhawError


def prepare(source: Path, settings: Settings) -> Prepared:
    if not 0 < settings.test_share <= 0.5:
        raise HemhawError("--test-share must be above 0, and a half at most")
    data = replace(unlabelled.prepare(source, settings).sets["train"], labels={"fillers": {}})
    held_back = {
        key for group in linked_groups(data, settings.group)[:: round(1 / settings.test_share)] for key in group
    }
    return Prepared({"train": data.subset(data.utterances.keys() - held_back), "test": data.subset(held_back)})
