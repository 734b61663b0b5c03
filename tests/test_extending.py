"""Following the docs, a feature or a classifier takes one new file and one changed line."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from hemhaw.config import RECIPE_ROOT
from hemhaw.formats.alignment import Alignment, Token, write_alignments
from hemhaw.formats.datadir import DataDir, Utterance, write_data_dir
from hemhaw.formats.kaldi import read_matrix
from hemhaw.formats.results import read_results


@pytest.fixture
def clone(tmp_path, speech):
    """A copy of the package and its settings, with one aligned utterance."""
    for part in ("local", "conf"):
        shutil.copytree(RECIPE_ROOT / part, tmp_path / part, ignore=shutil.ignore_patterns("*.onnx", "*.safetensors"))
    audio = str(RECIPE_ROOT / "egs/demo/corpus/test/john-test01.opus")
    write_data_dir(tmp_path / "data", DataDir({"a": Utterance("a", "a", "a")}, {"a": audio}))
    tokens = [Token(*word[:3], "filler" if word.label in ("uh", "um") else "word") for word in speech[1]]
    (tmp_path / "ali").mkdir()
    write_alignments(tmp_path / "ali", {"a": Alignment(len(speech[0]) / 16000, tokens)})
    return tmp_path


def follow(clone, page, option, *steps):
    """Do as `page` says for a module named `added`, and run the steps."""
    instructions = r"one file in `(.+?)` and add its name to `(.+?)` in\s`(.+?)`.*?```python\n(.*?)```"
    folder, named, conf, code = re.search(instructions, (RECIPE_ROOT / "docs" / page).read_text(), re.S).groups()
    assert named == option
    (clone / folder / "added.py").write_text(code)
    (clone / conf).write_text(re.sub(f"({option}=)", r"\1added,", (clone / conf).read_text()))
    for step in steps:
        command = [sys.executable, "-c", "from hemhaw.stages.runner import main; main()", *step.split()]
        subprocess.run(command, cwd=clone, env={**os.environ, "PYTHONPATH": str(clone / "local")}, check=True)


def test_a_feature_reaches_the_projection(clone):
    steps = "make_feats data feats", "label_frames feats ali frames", "train_klt frames klt"
    follow(clone, "wu-yan.md", "--groups", *steps)
    assert (clone / "feats/feature_names").read_text().startswith("log energy\n")
    assert read_matrix(clone / "klt/final.mat").shape == (26, 48 + 1 + 1)


def test_a_classifier_reaches_the_table(clone):
    steps = "make_pitch data pitch", "train_prosody ali pitch model", "score_prosody model ali pitch score"
    follow(clone, "medeiros.md", "--classifiers", *steps)
    table = next(table for table in read_results(clone / "score").tables if table.name == "medeiros_2")
    row = dict(zip(table.columns, table.rows[0], strict=True))
    assert table.rows[0][0] == "Nearest mean"
    assert row["ROC"] > 0.5
