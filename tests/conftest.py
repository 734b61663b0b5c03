import os
from pathlib import Path

import numpy as np
import pytest

from hemhaw.audio.decode import RATE, read_mono
from hemhaw.config import RECIPE_ROOT
from hemhaw.formats.labels import read_labels
from recipe_tools import made, run, write_tone

DEMO = RECIPE_ROOT / "egs/demo/corpus"

for name in [name for name in os.environ if name.startswith("HEMHAW_") and name != "HEMHAW_CORPORA"]:
    del os.environ[name]  # path.sh sets these, and the steps under test must not go to the user's cluster


@pytest.fixture(scope="session")
def speech():
    """The samples of a demo utterance, and its words with their true times."""
    name = "john-test01"
    return read_mono(DEMO / f"test/{name}.opus"), read_labels(DEMO / "words.ctm")[name]


@pytest.fixture(scope="session")
def talk(speech):
    """The same samples and their fillers. The voice says "uh" like "are", so the vowel of an "um" takes its place."""
    samples, (first, uh, um) = speech[0].copy(), (word for word in speech[1] if word.label in ("uh", "um"))
    vowel = samples[round(um.start * RATE) :][:3840] * np.linspace(9, 0, 3840).clip(0, 1)
    start, stop = round(uh.start * RATE), round(uh.end * RATE)
    samples[start - 200 : stop + 800] = np.resize(samples[:3000], stop - start + 1000)  # the opening silence
    samples[start : start + len(vowel)] += vowel
    return samples, [first, uh._replace(end=uh.start + len(vowel) / RATE), um]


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
