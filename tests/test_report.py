"""hemhaw report. Fillers come from label files, so that nothing here depends on the detector's accuracy."""

import base64
import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import pytest

import hemhaw
from hemhaw import HemhawError
from hemhaw.audio.decode import decode_blocks
from hemhaw.formats.labels import Labelled, labels_text, read_labels
from hemhaw.formats.spans import Span

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
# Each 12 s: silences of 0.5 s and 1 s, one too short to count, and a filler between two more of 0.3 s and 0.4 s.
SOUNDS = [(1, 2), (2.5, 4), (5, 6), (6.15, 7), (7.3, 7.8), (8.2, 11)]
FILLERS = [Span(3.6, 4.0, "uh", 0.6), Span(7.3, 7.8, "um", 0.9)]
MARKUP = '=1+1 <img src=x onerror="alert(1)">, é'
BROWSER_FLAGS = "gpu quic background-networking component-update sync"


def write_wav(path, repeats=1, sounds=SOUNDS, gains=(1,)):
    """Noise for speech, with a tone for the second filler."""
    samples = np.random.default_rng(0).normal(0, 3, 12 * 16000)
    for start, end in sounds:
        frames = np.arange(round(start * 16000), round(end * 16000))
        samples[frames] = 20000 * np.sin(frames / 5) if start == 7.3 else samples[frames] * 500
    with wave.open(str(path), "wb") as file:
        file.setparams((len(gains), 2, 16000, 0, "NONE", ""))
        file.writeframes(np.outer(samples, gains).astype("<i2").tobytes() * repeats)
    return path


def write_labels(folder, **recordings):
    (folder / "given.csv").write_text(labels_text([Labelled(*item) for item in recordings.items()], "csv"), "utf-8")
    return folder / "given.csv"


def page_data(path):
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', path.read_text("utf-8"))[1])


def data_dir(folder, speakers):
    write_wav(folder / "talk.wav")
    (data := folder / "data").mkdir()
    (data / "wav.scp").write_text(f"rec {folder}/talk.wav\n")
    (data / "segments").write_text("one rec 0 4.5\ntwo rec 4.5 -1\n")
    (data / "text").write_text("one </script><b>bold</b> uh\ntwo so um yes\n")
    if speakers:
        (data / "utt2spk").write_text("one =ann\ntwo bob\n")
    return data


@pytest.mark.parametrize("gains", [(1,), (1, -1), (0.25,)])
def test_silent_pauses_are_counted_apart_from_filled_ones(tmp_path, gains):
    audio, labels = write_wav(tmp_path / "talk.wav", gains=gains), write_labels(tmp_path, talk=FILLERS)
    (row,) = hemhaw.report(audio, labels=labels).rows
    assert row == ("talk", 12, 2, 10, 0.9, 0.45, 4, 20, 2.2, 0.45, {"uh": 1, "um": 1})
    assert hemhaw.report(audio, labels=labels, shortest_pause=0.5).rows[0].silent_pauses == 2


def test_a_quiet_filler_is_no_silent_pause(tmp_path):
    labels = write_labels(tmp_path, talk=[Span(4.0, 5.0, "Um,")])
    (row,) = hemhaw.report(write_wav(tmp_path / "talk.wav"), labels=labels).rows
    assert (row.silent_pauses, row.types) == (3, {"uh": 0, "um": 1})


def test_rows_are_speakers_if_the_data_directory_has_them(tmp_path):
    result = hemhaw.report(data_dir(tmp_path, speakers=True), labels=write_labels(tmp_path, talk=FILLERS))
    columns = ("speaker", "seconds", "count_uh", "count_um", "silent_pauses")
    rows = [[row[name] for name in columns] for row in csv.DictReader(io.StringIO(result.csv))]
    assert rows == [["'=ann", "4.5", "1", "0", "1"], ["bob", "7.5", "0", "1", "2"]]


def test_segments_without_speakers_make_one_row_and_labels_may_go_by_utterance(tmp_path):
    labels = write_labels(tmp_path, one=[], two=[Span(2.8, 3.3, "um")])
    result = hemhaw.report(data_dir(tmp_path, speakers=False), tmp_path / "a.html", labels=labels)
    assert [(row.name, row.seconds, row.fillers, row.silent_pauses) for row in result.rows] == [("rec", 12, 1, 4)]
    assert page_data(tmp_path / "a.html")["fillers"][0]["line"] == "talk,7.300,7.800,um,1.000\n"


def test_each_clip_holds_its_filler_in_context(tmp_path):
    fillers = [Span(0, 0.2, "uh"), *(Span(7.3 + 12 * n, 7.8 + 12 * n, "um") for n in range(4)), Span(47.9, 48, "uh")]
    audio, labels = write_wav(tmp_path / "talk.wav", 4), write_labels(tmp_path, talk=fillers)
    hemhaw.report(audio, tmp_path / "a.html", labels=labels)
    mp3s = (io.BytesIO(base64.b64decode(one["clip"])) for one in page_data(tmp_path / "a.html")["fillers"])
    clips = [np.concatenate(list(decode_blocks(mp3, "clip")), axis=1)[0] for mp3 in mp3s]
    assert [len(clip) / 16000 for clip in clips] == pytest.approx([1.2, 3, 3, 3, 3, 1.6], abs=0.08)
    for clip in clips[1:-1]:
        assert np.flatnonzero(clip > 0.5)[[0, -1]] / 16000 == pytest.approx([1.5, 2.0], abs=0.02)
    assert str(tmp_path) not in (tmp_path / "a.html").read_text("utf-8")


def test_clips_can_be_left_out_and_have_a_limit(tmp_path, monkeypatch, caplog):
    audio, labels = write_wav(tmp_path / "talk.wav"), write_labels(tmp_path, talk=FILLERS)
    monkeypatch.setattr("hemhaw.api.report.MOST_CLIPS", 1)
    for clips, expected in ((False, [False, False]), (True, [True, False])):
        hemhaw.report(audio, tmp_path / "a.html", labels=labels, clips=clips, force=True)
        assert ["clip" in one for one in page_data(tmp_path / "a.html")["fillers"]] == expected
    assert "least sure" in caplog.text


def test_the_command_reports_a_bad_file_and_finishes_the_rest(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        write_wav(tmp_path / folder / "same.wav", sounds=[])
    write_wav(tmp_path / f"{MARKUP}.wav", sounds=[])
    (tmp_path / "<b>empty.wav").touch()
    command = [BIN / "hemhaw", "report", tmp_path, "-o", tmp_path / "a.html", "--csv", tmp_path / "a.csv"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "empty.wav: empty" in done.stderr
    rows = list(csv.reader(io.StringIO((tmp_path / "a.csv").read_text("utf-8"))))[1:]
    assert [row[0] for row in rows] == ["'" + MARKUP.replace(" ", "_"), "a_same", "b_same"]
    assert rows[1][1:] == ["12.0", "0", "0.0", "0.0", "", "0", "0.0", "0.0", "", "0", "0"]
    text = (tmp_path / "a.html").read_text("utf-8")
    assert "<img" not in text and "&lt;b&gt;empty.wav" in text and "http" not in text.replace("http-equiv", "")


@pytest.mark.parametrize(
    ("options", "fillers", "message"),
    [
        ({"output": "given.csv"}, FILLERS, "is an input"),
        ({"output": "talk.wav", "force": True}, FILLERS, r"should end in \.html"),
        ({"csv": "talk.wav"}, FILLERS, "is an input"),
        ({"shortest_pause": 0}, FILLERS, "0.1 s or more"),
        ({"threshold": 0.5}, FILLERS, "don't apply"),
        ({"channel": 2}, FILLERS, "no channel 2"),
        ({}, [Span(20, 21, "uh")], "lasts 12.0 s"),
    ],
)
def test_refusals(tmp_path, monkeypatch, options, fillers, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(HemhawError, match=message):
        hemhaw.report(write_wav(tmp_path / "talk.wav"), labels=write_labels(tmp_path, talk=fillers), **options)


def test_labels_must_cover_every_recording(tmp_path):
    audio = [write_wav(tmp_path / f"{name}.wav") for name in ("talk", "other")]
    with pytest.raises(HemhawError, match="says nothing of other"):
        hemhaw.report(audio, labels=write_labels(tmp_path, talk=FILLERS))


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    with playwright.sync_playwright() as driver:
        flags = ["--no-first-run", *(f"--disable-{name}" for name in BROWSER_FLAGS.split())]
        yield driver.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def open_page(browser, tmp_path_factory):
    """Opens a copy of a page in a folder of its own, offline, as someone who was mailed it would."""
    page, faults = browser.new_context(offline=True).new_page(), []
    page.set_default_timeout(120_000)
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.endswith("/a.html") or faults.append(request.url))

    def opened(path):
        page.goto(Path(shutil.copy(path, tmp_path_factory.mktemp("inbox"))).as_uri())
        return page

    yield opened
    page.context.close()
    assert not faults


def figures(page):
    return page.locator("#tiles b").all_inner_texts()


def save(page, path):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(path)
    return path


def plays(page):
    page.wait_for_selector("#wave rect >> nth=150")
    while not (played := page.evaluate("audio.error ? -1 : audio.currentTime")):
        page.wait_for_timeout(50)
    return played > 0


def test_hearing_unticking_and_saving(tmp_path, open_page):
    audio = write_wav(tmp_path / f"{MARKUP}.wav")
    name = MARKUP.replace(" ", "_")
    hemhaw.report(audio, tmp_path / "a.html", labels=write_labels(tmp_path, **{name: FILLERS}))
    audio.unlink()
    page = open_page(tmp_path / "a.html")
    assert page.inner_text("h1") == f"Fillers in {name}"
    assert figures(page) == ["10.0", "2", "0.9 s", "4"]
    page.click("ol button >> nth=0")
    assert plays(page) and page.evaluate("audio.duration") == pytest.approx(2.9, abs=0.1)
    page.click("ol input >> nth=0")
    page.reload()
    assert figures(page) == ["5.0", "1", "0.5 s", "4"]
    assert read_labels(save(page, tmp_path / "saved.csv")) == {name: FILLERS[1:]}
    page.click("#timeline", position={"x": 700, "y": 110})
    assert page.inner_text("#playing b") == "“um” at 0:07"
    page.keyboard.press("x")
    assert read_labels(save(page, tmp_path / "saved.csv")) == {name: []}


def test_speakers_and_transcripts_stay_text(tmp_path, open_page):
    hemhaw.report(data_dir(tmp_path, speakers=True), tmp_path / "a.html", labels=write_labels(tmp_path, talk=FILLERS))
    page = open_page(tmp_path / "a.html")
    assert page.locator("#speakers td").all_inner_texts()[:4] == ["=ann", "0:04", "1", "13.3"]
    page.keyboard.press("n")
    assert page.inner_text("#playing small") == "</script><b>bold</b> uh"


def test_a_page_without_fillers(tmp_path, open_page):
    hemhaw.report(
        write_wav(tmp_path / "talk.wav", sounds=[]), tmp_path / "a.html", labels=write_labels(tmp_path, talk=[])
    )
    page = open_page(tmp_path / "a.html")
    page.click("#timeline")
    page.keyboard.press("n")
    assert figures(page) == ["0.0", "0", "0.0 s", "0"] and "NaN" not in page.inner_html("main")


@pytest.mark.slow
def test_two_thousand_fillers_fit_a_mail_and_can_all_be_reached(tmp_path, open_page):
    fillers = [Span(n * 0.9, n * 0.9 + 0.45, "um", 0.5 + n % 2 * 0.4) for n in range(2000)]
    audio, labels = write_wav(tmp_path / "talk.wav", 150), write_labels(tmp_path, talk=fillers)
    hemhaw.report(audio, tmp_path / "a.html", labels=labels)
    assert (tmp_path / "a.html").stat().st_size * 1.37 < 25e6  # as an attachment
    page = open_page(tmp_path / "a.html")
    assert page.locator("*").count() < 1500
    right = page.locator("#timeline").bounding_box()["width"] - 1
    for height in (40, 110):  # move the close-up to the end, and play its last filler
        page.click("#timeline", position={"x": right, "y": height})
    assert plays(page) and page.inner_text("#playing b") == "“um” at 29:59"
    assert "1,969–2,000 of 2,000" in page.inner_text("#fillers nav")
    page.fill("#least", "60")
    page.keyboard.press("Enter")
    assert {span.confidence for span in read_labels(save(page, tmp_path / "saved.csv"))["talk"]} == {0.9}
    assert figures(page)[1] == "1,000"


@pytest.mark.slow
def test_saved_labels_are_a_cut_list_and_training_data(tmp_path, open_page):
    demo, corpus = ROOT / "egs/demo/corpus", tmp_path / "corpus"
    shutil.copytree(demo / "test", corpus)
    words = read_labels(demo / "words.ctm")
    given = {path.stem: [one for one in words[path.stem] if one.label in ("uh", "um")] for path in corpus.iterdir()}
    hemhaw.report(corpus, tmp_path / "a.html", labels=write_labels(tmp_path, **given))
    page = open_page(tmp_path / "a.html")
    first = min(name for name, spans in given.items() if len(spans) > 1)
    page.locator("ol li", has_text=first).first.get_by_role("checkbox").click()
    saved = save(page, corpus / "fillers.csv")
    kept = given | {first: given[first][1:]}

    result = hemhaw.cut(corpus / f"{first}.opus", tmp_path / "cut.wav", cuts=saved)
    assert len(result.edits) == len(kept[first]) > 0 and result.new_duration < result.duration
    assert all(edit.start > given[first][0].end for edit in result.edits)

    command = [ROOT / "run.sh", "--corpus", "custom", "--corpus-dir", corpus, "--work-dir", tmp_path / "run"]
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    subprocess.run([*command, "--stop-stage", "5", "--nj", "1"], check=True, env={**os.environ, "PATH": path})
    used = {
        key: spans for file in tmp_path.glob("run/exp/ali_*/fillers.ctm") for key, spans in read_labels(file).items()
    }
    assert {key: len(spans) for key, spans in used.items()} == {key: len(spans) for key, spans in kept.items() if spans}
    assert (tmp_path / "run/exp/gmm").is_dir()


def test_a_page_without_clips_holds_no_words_and_no_file_names(tmp_path):
    labels = write_labels(tmp_path, talk=FILLERS)
    hemhaw.report(data_dir(tmp_path, speakers=True), tmp_path / "a.html", labels=labels, clips=False)
    data = json.dumps(page_data(tmp_path / "a.html"))
    assert not [secret for secret in ("bold", "so um yes", "talk") if secret in data]


def test_clips_stay_inside_their_segments(tmp_path):
    (data := data_dir(tmp_path, speakers=False)).joinpath("segments").write_text("one rec 3.7 4.2\ntwo rec 7.2 8\n")
    hemhaw.report(data, tmp_path / "a.html", labels=write_labels(tmp_path, talk=FILLERS))
    fillers = page_data(tmp_path / "a.html")["fillers"]
    clips = [next(decode_blocks(io.BytesIO(base64.b64decode(one["clip"])), "clip")) for one in fillers]
    assert [one["clipStart"] for one in fillers] == [3.7, 7.2]
    assert [clip.shape[1] / 16000 for clip in clips] == pytest.approx([0.5, 0.8], abs=0.08)


def test_a_page_names_what_could_not_be_read_without_its_path_or_command(tmp_path):
    data = data_dir(tmp_path, speakers=False)
    (data / "wav.scp").write_text(f"rec {tmp_path}/talk.wav\nlost fetch --password hunter2 |\n")
    (data / "segments").write_text("one rec 0 4.5\ntwo lost 0 1\n")
    (tmp_path / "empty.wav").touch()
    result = hemhaw.report([data, tmp_path / "empty.wav"], tmp_path / "a.html", run_commands=True)
    text = (tmp_path / "a.html").read_text("utf-8")
    assert "hunter2" in result.errors[0]
    assert "<li>lost</li><li>empty.wav</li>" in text and "hunter2" not in text and tmp_path.name not in text
