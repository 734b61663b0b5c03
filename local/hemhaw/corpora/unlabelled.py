"""A folder of recordings without transcripts or labels, for label_with_teacher.sh. All of it is training data."""

from pathlib import Path

from hemhaw.corpora.archives import visible_files
from hemhaw.corpora.corpus import Prepared, Settings
from hemhaw.corpora.recordings import MEDIA_SUFFIXES
from hemhaw.formats.datadir import DataDir, Utterance
from hemhaw.formats.labels import unique_names


def prepare(source: Path, settings: Settings) -> Prepared:
    paths = [path for path in visible_files(source.resolve()) if path.suffix.lower() in MEDIA_SUFFIXES]
    recordings = {name: str(path) for name, path in zip(unique_names(paths), paths, strict=True)}
    return Prepared(
        {"train": DataDir({name: Utterance(name, name, name) for name in recordings}, recordings, settings.fillers)}
    )
