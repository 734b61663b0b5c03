"""The music meter, on made signals and, if HEMHAW_CORPORA names the corpora's folder, on real ones."""

import os
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from hemhaw.audio.decode import RATE, read_mono
from hemhaw.audio.music import MusicMeter
from hemhaw.peers.music import LEVELS_DB, drums, every_two_seconds, held_back, metered, mixed, osce

EGS = Path(__file__).parents[1] / "egs"
CORPORA = os.environ.get("HEMHAW_CORPORA")
SECONDS = 30
TIME = np.arange(SECONDS * RATE) / RATE


def sines(*hertz):
    return sum(np.sin(2 * np.pi * one * TIME) for one in hertz).astype(np.float32) / 10


def stepping(pitches, note_seconds):
    hertz = np.resize(np.repeat(pitches, round(note_seconds * RATE)), len(TIME))
    return np.sin(2 * np.pi * np.cumsum(hertz) / RATE).astype(np.float32) / 10


def hiss(seed=0):
    return np.random.default_rng(seed).normal(0, 0.001, len(TIME)).astype(np.float32)


def bursts(hertz, on_seconds, period_seconds, delay_seconds=0):
    phase = (TIME - delay_seconds) % period_seconds
    return 3 * sines(hertz) * np.clip(np.minimum(phase, on_seconds - phase) / 0.01, 0, 1).astype(np.float32)


MUSIC = {
    "one chord": lambda: sines(220, 277.2, 329.6),
    "a chord with a note on a harmonic of the mains": lambda: sines(349.2, 440, 523.3),
    "changing chords": lambda: sum(stepping(np.array([196, 261.6, 220, 293.7]) * step, 2) for step in (1, 1.26, 1.498)),
    "a melody": lambda: stepping([440, 493.9, 523.3, 587.3, 659.3, 523.3, 392], 0.4),
    "a melody at another tuning": lambda: stepping(np.array([440, 493.9, 523.3, 587.3, 659.3, 392]) * 1.03, 0.5),
}
NOT_MUSIC = {
    "noise": hiss,
    "50 Hz hum": lambda: sines(*range(50, 1000, 50)),
    "60 Hz hum": lambda: sines(*(59.9 * np.arange(1, 12, 2))),
    "a whine": lambda: sines(733),
}


@pytest.fixture(scope="module")
def speech():
    paths = sorted((EGS / "demo/corpus/test").glob("*.opus"))[:4]
    return np.concatenate([read_mono(path) for path in paths])[: len(TIME)]


def flags(samples):
    meter = metered(samples)
    return np.array([meter.sounds(*stretch)[0] for stretch in every_two_seconds(samples)])


@pytest.mark.parametrize("name", MUSIC)
def test_music_is_found_alone_and_under_speech(name, speech):
    assert flags(MUSIC[name]()).all()
    assert flags(mixed(speech, MUSIC[name](), -18)).all()


@pytest.mark.parametrize("seed", range(3))
def test_drums_are_music(seed):
    assert flags(np.resize(drums(np.random.default_rng(seed)), len(TIME)) + hiss()).all()


@pytest.mark.parametrize("name", NOT_MUSIC)
def test_steady_noises_are_not_music(name, speech):
    assert not flags(NOT_MUSIC[name]()).any()
    assert not flags(mixed(speech, NOT_MUSIC[name](), -18)).any()


def test_hum_does_not_hide_music(speech):
    assert flags(mixed(mixed(speech, MUSIC["a melody"](), -18), sines(50, 100, 150, 250), -18)).all()


@pytest.mark.parametrize(("on_seconds", "period_seconds"), [(0.3, 0.5), (0.5, 1), (1, 1.5), (2, 2.3), (2, 5)])
def test_regular_bursts_of_one_or_two_tones_are_not_music(on_seconds, period_seconds):
    low, high = bursts(143, on_seconds, period_seconds), bursts(220, on_seconds, period_seconds, 0.7)
    for samples in (low, high, low + high, low + 0.1 * high, np.clip(low + 0.1, -0.15, 0.15)):
        assert not flags(samples + hiss()).any()
        assert not flags(samples[: 6 * RATE]).any()


@pytest.mark.parametrize("name", MUSIC)
def test_an_intro_and_an_outro_do_not_reach_into_the_talk(name, speech):
    music = MUSIC[name]()[: 15 * RATE]
    music *= speech.std() / music.std()
    meter = metered(np.concatenate([music, speech[: 20 * RATE], music]))
    found = [bool(meter.sounds(start, start + 0.4)[0]) for start in (5, 12, 19, 22, 25, 30, 38, 45)]
    assert found == [True, True, False, False, False, False, True, True]


@pytest.mark.parametrize(("gain", "offset"), [(1e-4, 0), (1000, 0), (-1, 0.5), (0.01, -0.2)])
def test_gain_and_offset_do_not_matter(speech, gain, offset):
    samples = np.concatenate([mixed(speech, MUSIC["a melody"](), -20), speech])
    expected = flags(samples)
    assert expected.any() and not expected.all()
    assert np.array_equal(flags(gain * samples + offset), expected)


@pytest.mark.parametrize("count", [0, 1, 80, 6143, 6144, RATE, 20 * RATE])
@pytest.mark.parametrize("offset", [0, 0.3])
def test_digital_silence_is_not_music(count, offset):
    meter = MusicMeter(2)
    meter.add(np.full((2, count), offset, np.float32))
    for stretch in ((0, 0), (-1, 0.2), (0.5, 1), (10, 11), (500, 501)):
        assert meter.sounds(*stretch).tolist() == [False, False]


def test_a_tiny_clip_is_not_music():
    assert not metered(MUSIC["one chord"]()[: RATE // 2]).sounds(0, 0.5)[0]


def test_each_channel_has_its_own_answer(speech):
    melody, meter = MUSIC["a melody"](), MusicMeter(5)
    meter.add(np.stack([speech, speech, melody, melody, 0 * melody]))
    assert meter.sounds(10, 10.4).tolist() == [False, False, True, True, False]


@pytest.mark.parametrize("block_samples", [777, RATE, 10 * RATE + 1])
def test_block_sizes_and_later_sound_do_not_change_the_evidence(speech, block_samples):
    samples = mixed(np.tile(speech, 2), MUSIC["a melody"](), -20)
    whole, meter, waiting = metered(samples), MusicMeter(1), every_two_seconds(samples)
    for first in range(0, len(samples), block_samples):
        meter.add(samples[None, first : first + block_samples])
        added_seconds = (first + block_samples) / RATE
        while waiting and (waiting[0][1] + 15 <= added_seconds or first + block_samples >= len(samples)):
            stretch = waiting.pop(0)
            (early,), (late,) = meter.evidence(*stretch), whole.evidence(*stretch)
            assert early.notes is not None and np.array_equal(early.notes, late.notes) and early[1:] == late[1:]
    assert not waiting


def test_memory_grows_by_a_few_bytes_for_each_10_ms(speech):
    meter = metered(speech)
    tracemalloc.start()
    try:
        for _ in range(10):
            meter.add(speech[None])
        kept_bytes = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert kept_bytes < 8 * 10 * SECONDS * 100


@pytest.mark.skipif(not CORPORA, reason="HEMHAW_CORPORA is not set")
def test_fillers_of_real_speech_over_real_music():
    pieces = [read_mono(path) for path in held_back(Path(CORPORA) / "sounds/music")[1]]
    with_music, without = [], []
    for number, talk in enumerate(osce(Path(CORPORA), EGS, "test")):
        meter = metered(talk.samples)
        without += [meter.sounds(*filler)[0] for filler in talk.fillers]
        for index, piece in enumerate(pieces):
            meter = metered(mixed(talk.samples, piece, LEVELS_DB[(number + index) % len(LEVELS_DB)]))
            with_music += [meter.sounds(*filler)[0] for filler in talk.fillers]
    assert len(without) > 100
    assert np.mean(without) <= 0.02
    assert np.mean(with_music) >= 0.95
