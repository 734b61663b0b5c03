"""Rooms, noise and laughs: how they are held back, played in training, and added to test sets."""

from pathlib import Path

import numpy as np
import pytest
import torch

from hemhaw.audio.utterances import read_utterances
from hemhaw.detector.training.bank import Clip, Sounds, Source, build_bank
from hemhaw.detector.training.degrade import in_rooms, with_noise, with_quiet_turns
from hemhaw.detector.training.edits import Planner
from hemhaw.detector.training.noises import sung_vowel
from hemhaw.detector.training.render import Renderer
from hemhaw.formats.alignment import FLUENT, Alignment, Token
from hemhaw.formats.datadir import read_data_dir
from hemhaw.stages.runner import run_step
from recipe_tools import write_tone


def test_a_fifth_of_the_groups_is_held_back_whole(tmp_path):
    (tmp_path / "rooms").mkdir()
    for name in (f"house{house}_{room}.wav" for house in range(10) for room in ("hall", "bath")):
        write_tone(tmp_path / "rooms" / name, 100)
    options = ["--corpus", "sounds", "--test-share", "0.2", "--group", "^[^_]*"]
    run_step("prepare_data", [*options, str(tmp_path / "rooms"), str(tmp_path / "data")])
    train, test = (read_data_dir(tmp_path / "data" / name) for name in ("train", "test"))
    assert sorted(test.utterances) == ["house0_bath", "house0_hall", "house5_bath", "house5_hall"]
    assert len(train.utterances.keys() - test.utterances.keys()) == len(train.utterances) == 16
    assert test.labels == {"fillers": {}}


def test_vocal_sounds_are_spliced_in_as_counter_examples(speech):
    samples, words = speech
    tokens = [Token(*word[:3], "filler" if word.label in ("uh", "um") else "word") for word in words]
    random = np.random.default_rng(0)
    noise, song = (Clip.of(sound, is_speech=False) for sound in (random.normal(size=16000), sung_vowel(random)))
    source = Source(Clip.of(samples), Alignment(len(samples) / 16000, tokens), 0)
    bank = build_bank([source], Sounds([noise], [song]), ["uh", "um"])
    ((start, stop),), planner, labels = bank.vocal_sounds, Planner(bank), []
    assert stop - start == len(song.pitch)
    for plan in (planner.plan(random) for _ in range(100)):
        spliced = plan.positions[1, plan.kept[1::2]]
        labels += plan.labels[(start <= spliced) & (spliced < stop)].tolist()
    assert set(labels) == {FLUENT}


def test_a_real_room_echoes_from_its_direct_sound_on():
    response, click = np.zeros(4000, np.float32), torch.zeros(64, 16000)
    response[[500, 2500]], click[:, 100] = (1, 0.5), 1
    torch.manual_seed(0)
    renderer = Renderer(torch.zeros(1), [response])
    renderer.count = len(click)
    played = renderer._reverberate(click)
    assert played[:, 100].min() > 0.9
    assert (played[:, 200:].abs().argmax(1) + 200 == 2100).sum() > 10


def test_degrading_moves_nothing_and_reaches_the_levels_asked_for():
    random, time = np.random.default_rng(0), np.arange(50 * 16000) / 16000
    bursts = np.sin(2 * np.pi * 200 * time) * (time % 2 < 1) + random.normal(0, 1e-4, len(time))
    np.testing.assert_allclose(in_rooms(bursts, [np.array([0, 0, 3.0])], random), bursts, atol=1e-6)
    added = with_noise(bursts, [random.normal(size=999)], 10, random) - bursts
    assert 10 * np.log10(bursts.var() / added.var()) == pytest.approx(10, abs=0.3)
    gains = (with_quiet_turns(bursts, 20, random) / bursts).reshape(-1, 32000)[:, :16000]
    assert {tuple(np.unique(burst.round(3))) for burst in gains} == {(1,), (0.1,)}


def test_a_degraded_copy_is_a_data_directory_of_the_same_utterances(tones):
    Path("noise").mkdir()
    write_tone(Path("noise/hum.wav"), 1000)
    run_step("degrade_data", ["--noise-dir", "noise", "--snr-db", "20", "data", "noisy"])
    copy = read_data_dir(Path("noisy"), check_files=True)
    assert list(copy.utterances) == ["r0", "r1", "r2"]
    for number, (_, samples) in enumerate(read_utterances(copy, copy.utterances)):
        spectrum = np.abs(np.fft.rfft(samples))  # 2 Hz a bin
        assert spectrum[500] / spectrum[50 + 25 * number] == pytest.approx(0.1, rel=0.05)
