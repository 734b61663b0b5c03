import os
from pathlib import Path

import pytest

from hemhaw.audio.decode import read_mono
from hemhaw.config import RECIPE_ROOT
from hemhaw.formats.labels import read_labels
from recipe_tools import made, run, write_tone

DEMO = RECIPE_ROOT / "egs/demo/corpus"

for name in [name for name in os.environ if name.startswith("HEMHAW_")]:
    del os.environ[name]  # path.sh sets these, and the steps under test must not go to the user's cluster


@pytest.fixture(scope="session")
def speech():
    """The samples of a demo utterance, and its words with their true times."""
    name = "john-test01"
    return read_mono(DEMO / f"test/{name}.opus"), read_labels(DEMO / "words.ctm")[name]


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """The work directory of a whole run of the demo, and what it printed."""
    work = tmp_path_factory.mktemp("demo") / "a folder"
    made(result := run(work))
    return work, result.stdout


@pytest.fixture
def tones(tmp_path, monkeypatch):
    """The current folder, with a data directory of three short recordings."""
    folder = tmp_path / "a JOB folder"
    (folder / "data").mkdir(parents=True)
    monkeypatch.chdir(folder)
    for number in range(3):
        write_tone(folder / f"{number}.wav", 100 + 50 * number)
    Path("data/wav.scp").write_text("".join(f"r{n} {folder}/{n}.wav\n" for n in range(3)))
    Path("data/utt2spk").write_text("".join(f"r{n} r{n}\n" for n in range(3)))
    return folder
