"""The large detector. But for the slow test, a Whisper of three narrow, random layers stands in for the real one."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import hemhaw
from hemhaw.config import RECIPE_ROOT
from hemhaw.detector.large import frozen
from hemhaw.detector.large.frozen import FrozenEncoder, Whisper, audible
from hemhaw.detector.large.head import PAUSE_LOGIT, Head
from hemhaw.detector.loading import load_neural
from hemhaw.detector.spectra import HOP, OVERHANG, power_spectra
from hemhaw.formats.alignment import Alignment, Token, read_alignments, write_alignments
from hemhaw.packs import SHIPPED
from hemhaw.stages.runner import run_step

RECORDING = RECIPE_ROOT / "egs/demo/corpus/test/john-test01.opus"


@pytest.fixture(scope="module")
def whisper(tmp_path_factory):
    """Its folder, and Hugging Face's own encoder."""
    from transformers import WhisperConfig, WhisperForConditionalGeneration

    sizes = {
        f"{side}_{name}": size
        for side in ("encoder", "decoder")
        for name, size in {"layers": 3, "attention_heads": 2, "ffn_dim": 512}.items()
    }
    torch.manual_seed(0)
    model = WhisperForConditionalGeneration(WhisperConfig(d_model=128, num_mel_bins=128, init_std=0.1, **sizes))
    model.save_pretrained(folder := tmp_path_factory.mktemp("whisper"))
    return str(folder), model.model.encoder.eval()


@pytest.fixture(scope="module")
def power(speech):
    return power_spectra(np.pad(speech[0][: 400 * HOP], OVERHANG))


@pytest.fixture(scope="module")
def work(whisper, speech, tmp_path_factory):
    """A work directory in which the recipe's steps have made a pack that listens to its head alone."""
    samples, words = speech
    tokens = [Token(*word[:3], "filler" if word.label in ("uh", "um") else "word") for word in words]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("large"))
        for name in ("data", "ali"):
            Path(name).mkdir()
        Path("data/wav.scp").write_text(f"john {RECORDING}\n")
        Path("data/utt2spk").write_text("john john\n")
        write_alignments(Path("ali"), {"john": Alignment(len(samples) / 16000, tokens)})
        encoding = ["--whisper", whisper[0], "--layers", "2,3", "--edited", "16"]
        run_step("encode_examples", [*encoding, "data", "ali", "examples"])
        run_step("train_large_head", ["--epochs", "60", "--width", "32", "--learning-rate", "0.01", "examples", "head"])
        run_step("pack_large", ["--large-share", "1", "--examples", "16", "head", "data", "ali", "pack"])
    return folder


def with_settings(pack, folder, **changes):
    manifest = shutil.copytree(pack, folder / "changed") / "pack.json"
    stored = json.loads(manifest.read_text())
    manifest.write_text(json.dumps(stored | {"settings": stored["settings"] | changes}))
    return manifest.parent


def test_the_frozen_encoder_is_whispers_with_neighbouring_steps_averaged(whisper):
    from transformers import WhisperFeatureExtractor

    power = power_spectra(np.random.default_rng(0).normal(size=100 * HOP + 2 * OVERHANG).astype(np.float32))
    filters, theirs = WhisperFeatureExtractor(feature_size=128).mel_filters, whisper[1]
    logs = torch.tensor(power[:, 2:] @ filters[2:], dtype=torch.float32).log10().T[None]
    with torch.no_grad():
        gelu, bands = torch.nn.functional.gelu, (logs - logs.max()).clamp(min=-8) / 4 + 1.2
        hidden = gelu(theirs.conv2(gelu(theirs.conv1(bands)))).mT + theirs.embed_positions.weight[:50]
        hidden = theirs.layers[1](theirs.layers[0](hidden, None), None)
        hidden = theirs.layers[2]((hidden[:, ::2] + hidden[:, 1::2]) / 2, None)
    ours = FrozenEncoder(Whisper(whisper[0], "", (3,)), eight_bits=False).states(power)
    np.testing.assert_allclose(ours, torch.nn.functional.layer_norm(hidden[0], (128,)), atol=0.1)


def test_eight_bits_give_nearly_the_same_states(whisper, power):
    model = Whisper(whisper[0], "", (2, 3))
    exact, rounded = (FrozenEncoder(model, eight_bits=choice).states(power) for choice in (False, True))
    assert 0.99 < np.corrcoef(exact.ravel(), rounded.ravel())[0, 1] < 1


def test_a_long_pause_is_skipped_and_a_quiet_speaker_is_not(whisper):
    levels_db = np.repeat([0, -60, -40, -60], [100, 160, 40, 100])
    power = np.ones((400, 201), np.float32) * 10 ** (levels_db[:, None] / 10).astype(np.float32)
    expected = np.repeat([True, False, True, False], [25 + 4, 40 - 8, 10 + 8, 25 - 4])
    np.testing.assert_array_equal(audible(power), expected)
    states = FrozenEncoder(Whisper(whisper[0], "", (3,))).states(power)
    logits = Head(128, 8, 2)(torch.from_numpy(states)[None])[0, ::2, 0]
    np.testing.assert_array_equal(logits != PAUSE_LOGIT, expected)


def test_the_head_learns_the_fillers_that_it_is_shown(work, speech):
    true = [word for word in speech[1] if word.label in ("uh", "um")]
    found = hemhaw.detect(RECORDING, model=work / "pack")
    assert [filler.type for filler in found] == [word.label for word in true]
    np.testing.assert_allclose([one[:2] for one in found], [one[:2] for one in true], atol=0.1)


@pytest.mark.parametrize("length", [1, 320, 700, 1000, 54400, 55000])
def test_any_length_gives_a_score_for_each_step(work, speech, length, tmp_path):
    network = load_neural(with_settings(work / "pack", tmp_path, gate_logit=-99)).network
    assert sum(map(len, network.scores([speech[0][None, :length]]))) == length // 320


def test_threads_and_streaming_change_nothing(work, speech, monkeypatch):
    found = [list(hemhaw.detect_stream(np.array_split(speech[0], 50), model=work / "pack"))]
    for threads in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.append(hemhaw.detect(speech[0], model=work / "pack"))
    assert found[0] == found[1] == found[2] != []


def test_the_two_networks_are_mixed_unless_the_small_one_hears_nothing(work, power, tmp_path):
    small, large = load_neural("shipped").network.run(power), load_neural(work / "pack").network.run(power)
    mixed = load_neural(with_settings(work / "pack", tmp_path / "a", large_share=0.25)).network.run(power)
    np.testing.assert_allclose(mixed, 0.75 * small + 0.25 * large, atol=1e-4)
    assert np.abs(large - small).max() > 1
    gated = load_neural(with_settings(work / "pack", tmp_path / "b", gate_logit=99)).network
    gated.encoder = None
    np.testing.assert_array_equal(gated.run(power), small)


def test_a_detector_labels_unexplained_sound(work, speech, tmp_path):
    duration = len(speech[0]) / 16000
    write_alignments(tmp_path, {"john": Alignment(duration, [Token(0, duration, "", "unexplained")])})
    run_step("label_with_detector", list(map(str, ["--model", work / "pack", work / "data", tmp_path, work / "new"])))
    found, true = (read_alignments(work / name)["john"].spans("filler") for name in ("new", "ali"))
    np.testing.assert_allclose([one[:2] for one in found], [one[:2] for one in true], atol=0.1)


def test_a_missing_or_damaged_encoder_is_named(work, tmp_path, monkeypatch):
    (tmp_path / frozen.WEIGHTS_FILE).write_bytes(b"cut short")
    with pytest.raises(hemhaw.HemhawError, match=r"model\.safetensors: damaged"):
        load_neural(with_settings(work / "pack", tmp_path / "a", whisper=str(tmp_path)))

    def offline(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr(frozen, "hf_hub_download", offline)
    with pytest.raises(hemhaw.HemhawError, match=r"can't download some/whisper.*no route"):
        load_neural(with_settings(work / "pack", tmp_path / "b", whisper="some/whisper"))


def test_without_the_extra_the_error_names_it():
    program = "import sys; sys.modules['torch'] = None; from hemhaw.cli.main import main; main()"
    command = [sys.executable, "-c", program, "detect", "--model", "large", RECORDING]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "needs torch, which comes with hemhaw's `large` extra" in result.stderr


def test_the_packaged_head_fits_the_shipped_detector():
    large, small = (json.loads((SHIPPED / name / "pack.json").read_text()) for name in ("large", "detector"))
    assert large["settings"]["types"] == small["settings"]["types"]
    assert len(large["settings"]["revision"]) == 40


@pytest.mark.slow
def test_the_real_encoder_finds_the_ums_and_no_words(speech):
    found = hemhaw.detect(RECORDING, model="large")
    heard = [next(word for word in speech[1] if word.start < (one.start + one.end) / 2 < word.end) for one in found]
    assert [word.label for word in heard if word.label != "uh"] == ["um", "um"]
