"""The benchmarks' own logic. Nothing here depends on how long anything takes."""

import sys
from collections import Counter

import numpy as np
import pytest

from hemhaw.audio.decode import read_mono
from hemhaw.benchmarks import __main__ as command
from hemhaw.benchmarks import gmm, recipe
from hemhaw.benchmarks.cost import Cost, run
from hemhaw.benchmarks.inputs import Recording, write_joined
from hemhaw.benchmarks.ngram import sampled_sentences
from hemhaw.benchmarks.records import Comparison, Kept, Timing
from hemhaw.errors import HemhawError
from hemhaw.formats.alignment import Alignment, Token, read_alignments
from hemhaw.insertion.kneser_ney import number_words

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks read /proc")


def test_a_commands_memory_is_its_own():
    held = b"x" * 300_000_000
    output, cost = run(sys.executable, "-c", "print(len(b'x' * 100_000_000))")
    assert output == "100000000\n"
    assert 95 < cost.megabytes < len(held) / 2e6


def test_a_missing_peer_is_named():
    with pytest.raises(HemhawError, match="no-such-peer"):
        run("no-such-peer")


def test_one_benchmark_runs_alone_and_shortfalls_show(tmp_path, monkeypatch, capsys):
    Kept("older", [Timing("Commands", "detect", "Tiny", Cost(0.5, 9, 80))]).write(tmp_path / "commands.json")
    monkeypatch.setattr(gmm, "compare", lambda _: [Comparison("GMM", "it", Cost(2, 9), Cost(3, 9), 2, "far", False)])
    monkeypatch.setattr(sys, "argv", ["", "--out", str(tmp_path), "gmm", "j48", "--osce", str(tmp_path)])
    assert command.main() == 1
    printed = capsys.readouterr()
    assert "| 2.0 s | 3.0 s | 1.5x | 2x, missed | FAILS: far |" in " ".join(printed.out.split())
    assert "0.50 s, 80 MB" in printed.out
    assert "j48: error:" in printed.err
    assert {path.name for path in tmp_path.iterdir()} == {"commands.json", "gmm.json"}


def test_metering_a_work_directory_leaves_the_recipes_own_steps_alone(tmp_path, monkeypatch):
    (steps := tmp_path / "recipe/steps").mkdir(parents=True)
    (steps / "align.sh").write_text("mine")
    (tmp_path / "steps").symlink_to(steps)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(recipe, "RECIPE_ROOT", steps.parent)
    monkeypatch.setattr(recipe, "_run_sh", lambda _: (tmp_path / "steps/align.sh").read_text())
    assert "meter.py" in recipe._metered_run("demo")
    assert (steps / "align.sh").read_text() == "mine"


def test_sampled_text_is_new_but_like_its_source():
    vocabulary, tokens = number_words([["a", "b", "c"], ["a", "d"]] * 50)
    sentences = Counter(" ".join(vocabulary[word] for word in one) for one in sampled_sentences(tokens, 5000))
    assert {text for text, _ in sentences.most_common(2)} == {"a b c", "a d"}
    assert len(sentences) > 20
    assert 5000 <= sum(len(text.split()) * count for text, count in sentences.items()) < 5500


def test_labels_follow_the_audio_that_is_cut_and_joined(tmp_path):
    whole = Recording(
        "a", np.arange(48000) // 16000 / 4, Alignment(3, [Token(n, n + 1, str(n), "word") for n in range(3)])
    )
    write_joined(tmp_path / "data", [whole.part("b", 2, 3), whole.part("c", 1, 2)], tmp_path / "ali")
    assert [token[:3] for token in read_alignments(tmp_path / "ali")["joined"].tokens] == [(0, 1, "2"), (1, 2, "1")]
    assert read_mono(tmp_path / "data/joined.wav")[[8000, 24000]].tolist() == [0.5, 0.25]
