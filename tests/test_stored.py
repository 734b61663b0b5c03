"""The work directories and packs of earlier releases, which tests/stored/make.sh stored, must keep opening."""

from pathlib import Path

import pytest

import hemhaw
from hemhaw.corpora.archives import unpack
from hemhaw.formats.labels import read_labels
from hemhaw.stages.runner import run_step

ARCHIVES = sorted(Path(__file__).with_name("stored").glob("*.tar.xz"))


@pytest.fixture(autouse=True, params=ARCHIVES, ids=lambda path: path.name)
def stored(request, tmp_path, monkeypatch):
    unpack(request.param, tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("pack", "options"), [("wu_yan", {}), ("neural", {}), ("medeiros", {"transcript": "exp/ali/words.ctm"})]
)
def test_a_detector_finds_what_it_found(pack, options):
    (before,) = read_labels(Path("answers") / pack, format="ctm").values()
    now = hemhaw.detect("one.opus", model=f"exp/packs/{pack}", **options)
    assert before
    for edge in ("start", "end"):
        assert [getattr(one, edge) for one in now] == pytest.approx([getattr(one, edge) for one in before], abs=0.03)


@pytest.mark.parametrize("pack", ["ngram", "rnnlm", "tomalin", "inserter"])
def test_an_inserter_says_what_it_said(pack):
    assert (
        hemhaw.insert("We grew some radishes.\n", count=1, model=f"exp/packs/{pack}")
        == Path("answers", pack).read_text()
    )


def test_a_stored_detector_can_be_fine_tuned():
    run_step("train_detector", ["--start-from", "exp/packs/neural", "--steps", "1", "data/one", "exp/ali", "new"])
    assert Path("new/network.onnx").exists()


def test_finished_work_is_not_redone(capsys):
    run_step("label_frames", ["data/feats", "exp/ali", "exp/frames"])
    assert "up to date" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "inputs", "written"),
    [
        ("label_frames", "data/feats exp/ali", "*.npy"),
        ("train_gmm", "exp/frames exp/klt exp/lda", "*.npz"),
        ("score_wu_yan", "exp/frames exp/frames exp/frames exp/klt exp/gmm exp/weights", "results.json"),
        ("score_prosody", "exp/prosody exp/ali exp/pitch", "results.json"),
        ("score_tomalin", "data/text data/text data/text exp/lat exp/lat", "results.json"),
        ("make_report", "exp/ali exp/score_prosody", "RESULTS.md"),
    ],
)
def test_a_later_step_carries_on_from_the_stored_ones(name, inputs, written):
    run_step(name, [*inputs.split(), "new"])
    assert list(Path("new").glob(written))
