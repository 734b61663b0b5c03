"""Excerpts of AMI meetings with their word times, as one test set.

The folder holds AMI's annotations, the audio, and excerpts.tsv with the columns file, meeting, offset_s and agent
(a letter for one headset, or `all`). Where people talk at once, their words overlap in words.ctm.
"""

import csv
import io
from pathlib import Path

from hemhaw.corpora.ami_annotations import read_participants
from hemhaw.corpora.archives import visible_files
from hemhaw.corpora.corpus import Prepared, Settings
from hemhaw.corpora.recordings import media_duration
from hemhaw.corpora.transcripts import normalise_spans
from hemhaw.errors import HemhawError
from hemhaw.formats.datadir import DataDir, Utterance
from hemhaw.formats.spans import Span, excerpts
from hemhaw.formats.text import read_text


def prepare(source: Path, settings: Settings) -> Prepared:
    table = next((path for path in visible_files(source) if path.name == "excerpts.tsv"), None)
    if table is None:
        raise HemhawError(f"{source}: there is no excerpts.tsv")
    participants = read_participants(source)
    times: dict[str, list[Span]] = {}
    data = DataDir({}, {}, settings.fillers, {"words": times})
    rows = csv.DictReader(io.StringIO(read_text(table)), delimiter="\t", restval="")
    for row in rows:
        try:
            path, offset = table.parent / row["file"], float(row["offset_s"])
            heard = [
                one for one in participants if one.meeting == row["meeting"] and row["agent"] in ("all", one.agent)
            ]
        except (KeyError, ValueError):
            raise HemhawError(f"{table}:{rows.line_num}: expected file, meeting, offset_s and agent") from None
        if not heard:
            raise HemhawError(f"{table}:{rows.line_num}: no words for agent {row['agent']} of {row['meeting']}")
        key = "_".join(path.stem.split())
        [words] = excerpts((word for one in heard for word in one.words()), [(offset, offset + media_duration(path))])
        times[key] = normalise_spans(words, data.fillers)
        data.recordings[key] = str(path.resolve())
        data.utterances[key] = Utterance(key, key, key, words=tuple(word.label for word in times[key]))
    return Prepared({"test": data})
