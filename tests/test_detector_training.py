"""The examples that the neural detector learns from, its loop, and the teacher's labels."""

import numpy as np
import pytest
import torch

from hemhaw.detector import runtime
from hemhaw.detector.spectra import HOP, OVERHANG, power_spectra
from hemhaw.detector.training import loop
from hemhaw.detector.training.bank import MARGIN, Clip, Sounds, Source, build_bank
from hemhaw.detector.training.edits import Planner
from hemhaw.detector.training.network import Network, Outputs
from hemhaw.detector.training.noises import synthetic_noise
from hemhaw.detector.training.relabel import opinions, relabel
from hemhaw.detector.training.render import Renderer, spectra
from hemhaw.detector.training.weights import load_network, save_network
from hemhaw.detector.training.whisper import FIRST_POSITION, from_whisper
from hemhaw.errors import HemhawError
from hemhaw.formats.alignment import FLUENT, UNLABELLED, Alignment, Token
from hemhaw.formats.spans import Span
from hemhaw.networks.devices import DEVICE

NO_SOUNDS = Sounds([Clip.of(np.ones(160))])


@pytest.fixture(scope="module")
def bank(speech):
    samples, words = speech
    tokens = [Token(*word[:3], "filler" if word.label in ("uh", "um") else "word", phones=3) for word in words]
    tokens[0] = tokens[0]._replace(kind="unexplained")
    source = Source(Clip.of(samples), Alignment(len(samples) / 16000, tokens), 0)
    return build_bank([source], Sounds([Clip.of(synthetic_noise(5, 0))]), ["uh", "um"])


def test_training_and_running_see_the_same_network(speech, tmp_path):
    shipped, samples = runtime.detector_pack("shipped").file(runtime.NETWORK_FILE), speech[0][: 400 * HOP]
    network = load_network(shipped, 2, 1).eval()
    trained = network(spectra(torch.from_numpy(samples)[None])).filler[0].detach().numpy()
    save_network(network, tmp_path / "again.onnx")
    for path in (shipped, tmp_path / "again.onnx"):
        running = runtime.Network(path).run(power_spectra(np.pad(samples, OVERHANG)))[:, 0]
        assert np.ptp(running) > 10
        assert np.abs(running - trained).mean() < 0.2  # running, the layers' inputs have 8 bits too


@pytest.mark.parametrize("content", [b"", b"not a network"])
def test_only_a_detector_can_be_fine_tuned(tmp_path, content):
    (tmp_path / "network.onnx").write_bytes(content)
    with pytest.raises(HemhawError, match="not the network of a hemhaw detector"):
        load_network(tmp_path / "network.onnx", 2, 1)


def test_a_plan_without_edits_plays_the_audio_back(bank):
    positions = torch.arange(MARGIN, MARGIN + 200, dtype=torch.float64)[None, None]
    played = Renderer(torch.from_numpy(bank.samples))._play(positions, *[torch.ones(1, 1, 200)] * 2)[0]
    np.testing.assert_allclose(played[HOP:], bank.samples[(MARGIN + 1) * HOP : (MARGIN + 200) * HOP], atol=1e-3)


def test_labels_follow_the_sound_through_every_edit(bank):
    planner, random, spliced = Planner(bank), np.random.default_rng(0), []
    for _ in range(300):
        plan = planner.plan(random)
        steps = plan.kept[1::2]
        inserted = plan.gains[1, steps] > 0
        heard = np.where(inserted, plan.positions[1, steps], plan.positions[0, steps]).astype(int)
        assert (bank.labels[heard[plan.labels >= 0]] >= 0).all()
        plain = ~inserted & (plan.positions[1, steps] == 0) & (plan.gains[0, steps] > 0)
        assert (plan.labels[plain] == bank.labels[heard[plain]]).all()
        spliced += plan.labels[inserted].tolist()
    assert {0, 1, FLUENT} <= set(spliced)


def test_unlabelled_frames_give_no_gradient():
    outputs = Outputs(torch.zeros(1, 3, requires_grad=True), torch.zeros(1, 3, 2), torch.zeros(1, 3, 2))
    loop.loss_of(outputs, torch.tensor([[0, FLUENT, UNLABELLED]]), torch.zeros(1, 3, dtype=torch.long)).sum().backward()
    assert outputs.filler.grad.sign().tolist() == [[-1, 1, 0]]


def test_training_resumes_to_the_same_weights(bank, tmp_path, monkeypatch):
    def train(name):
        torch.manual_seed(0)
        network = Network(64, 1, 2, 1)
        loop.train(network, bank, loop.Schedule(4, 2, 1e-3, 0), tmp_path / name)
        return network.heads.filler.weight.detach().cpu()

    monkeypatch.setattr(loop, "DEVICE", "cpu")
    monkeypatch.setattr(loop, "REPORT_SECONDS", -1)
    unbroken, examples = train("a"), loop.examples
    with monkeypatch.context() as patch:
        patch.setattr(loop, "examples", lambda bank, numbers, *rest: examples(bank, numbers[:2], *rest))
        assert not torch.equal(train("b"), unbroken)
    assert torch.equal(train("b"), unbroken)


def test_the_network_starts_as_whispers_encoder(tmp_path):
    from transformers import WhisperConfig, WhisperForConditionalGeneration

    sizes = {
        f"{side}_{name}": size
        for side in ("encoder", "decoder")
        for name, size in {"layers": 2, "attention_heads": 2, "ffn_dim": 512}.items()
    }
    torch.manual_seed(0)
    whisper = WhisperForConditionalGeneration(WhisperConfig(d_model=128, init_std=0.1, **sizes)).eval()
    whisper.save_pretrained(tmp_path)
    network, encoder, bands = from_whisper(str(tmp_path), 2, 1), whisper.model.encoder, torch.randn(1, 80, 400)
    gelu = torch.nn.functional.gelu
    theirs = gelu(encoder.conv2(gelu(encoder.conv1(bands)))).mT + encoder.embed_positions.weight[FIRST_POSITION:][:200]
    for layer in encoder.layers:
        theirs = layer(theirs, None)
    torch.testing.assert_close(network.layers(network.stem(bands.mT) + network.positions), theirs, atol=1e-3, rtol=0)


def test_the_teacher_gives_an_opinion_on_every_frame(bank):
    assert (opinions(Network(64, 1, 2, 1).to(DEVICE), bank)[0][slice(*bank.utterances[0])] > 0).all()


def test_the_teacher_labels_only_where_it_is_sure(bank):
    kinds = ["unexplained", "unexplained", "unexplained", "word", "filler"]
    given = Alignment(10, [Token(2 * n, 2 * n + 1, "uh", kind) for n, kind in enumerate(kinds)])
    probability = np.repeat([0.9, 0, 0.4, 0, 0.01, 0, 0.9, 0, 0.9, 0], 100)
    found = relabel(given, probability, np.ones(1000, int), np.ones(1000, bool), bank.types)
    assert [span[:3] for span in found.spans("filler")] == [(0, 1, "um"), (8, 9, "uh")]
    labels = build_bank([Source(Clip.of(np.ones(160000)), found, 0)], NO_SOUNDS, bank.types).labels
    assert labels[MARGIN + 50 :: 200][:5].tolist() == [1, UNLABELLED, FLUENT, UNLABELLED, 0]


def test_a_held_vowel_keeps_its_pitch_and_is_a_filler():
    time = np.arange(32000) / 16000
    tone = Clip.of(sum(np.sin(2 * np.pi * 130 * n * time) / n for n in range(1, 9)).astype(np.float32))
    tokens = [Token(0.2, 0.8, "but", "word"), Token(1.4, 1.7, "uh", "filler")]
    bank = build_bank(
        [Source(tone, Alignment(2, tokens, [Span(0.4, 0.5, "AH")]), 0)], NO_SOUNDS, ["uh"], held_share=0.5
    )
    planner, random = Planner(bank), np.random.default_rng(0)
    pieces = [piece for _ in range(20) if (piece := planner._held_sound(random, MARGIN + 80, 1.0))]
    assert {piece.label for piece in pieces} == {0}
    for piece in pieces:
        assert MARGIN + 40 <= piece.positions.min() < piece.positions.max() <= MARGIN + 48
        periods = (np.diff(piece.positions) - piece.speed) * 130 / 100
        np.testing.assert_allclose(periods, periods.round(), atol=0.1)
