"""hemhaw restore. All but the last test stand a fixed list of fillers in for the detector."""

import codecs
import json
import random
import re
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import pytest
from praatio import textgrid

import hemhaw
from hemhaw import HemhawError
from hemhaw.detector.loading import Detector
from hemhaw.formats.labels import read_labels
from hemhaw.formats.spans import Span
from hemhaw.peers.restore import hits

DEMO = Path(__file__).parents[1] / "egs/demo/corpus"
WORDS = [
    (0.5, 0.7, "We"), (0.7, 1.1, "bought"), (1.1, 1.3, "the"), (2.1, 2.7, "orchids."),
    (4.0, 4.2, "They"), (4.2, 4.4, "were"), (4.4, 4.9, "cheap."),
]  # fmt: skip
FILLERS = [Span(1.5, 1.9, "uh", 0.9), Span(3.4, 3.8, "um", 0.8)]
RESTORED = "We bought the uh orchids. Um. They were cheap."
SRT = "1\n00:00:00,500 --> 00:00:02,700\nWe bought the orchids.\n\n2\n00:00:03,400 --> 00:00:04,900\nThey were cheap.\n"
CTM = "".join(f"talk 1 {start:.2f} {end - start:.2f} {word.lower().strip('.')} 1.00\n" for start, end, word in WORDS)


def with_fillers(text):
    return text.replace("orchids", "uh orchids").replace("They", "Um. They")


def write_wav(path, spans, seconds):
    samples = np.random.default_rng(0).normal(0, 3, int(16000 * seconds))
    for start, end, word, *_ in spans:  # a hum that swells once for each syllable
        frames = np.arange(int(start * 16000), int(end * 16000))
        swells = np.sin(np.linspace(0, np.pi * (1 + (word == "orchids.")), len(frames))) ** 2
        samples[frames] += 5000 * (0.3 + swells) * np.sin(frames / 17)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(samples.astype("<i2").tobytes())


@pytest.fixture
def restore(tmp_path, monkeypatch):
    def run(name, content, fillers=FILLERS, words=WORDS, seconds=6, **options):
        detector = Detector("fixed", 0.5, lambda blocks, _: fillers)
        monkeypatch.setattr("hemhaw.api.restore.chosen_detector", lambda *_: detector)
        write_wav(tmp_path / "talk.wav", [*words, *fillers], seconds)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return hemhaw.restore(tmp_path / "talk.wav", tmp_path / name, **options)

    return run


def whisper_json(words=WORDS, **layout):
    segments = [
        {
            "id": number,
            "start": part[0][0],
            "end": part[-1][1],
            "text": "".join(f" {word}" for *_, word in part),
            "words": [{"word": f" {word}", "start": a, "end": b, "probability": 0.5} for a, b, word in part],
        }
        for number, part in enumerate((words[:4], words[4:]))
    ]
    return json.dumps({"text": "".join(one["text"] for one in segments), "segments": segments}, **layout)


def grid(tmp_path, tiers, form="long_textgrid", seconds=6):
    document = textgrid.Textgrid(0, seconds)
    for name, entries in tiers.items():
        document.addTier(textgrid.IntervalTier(name, entries, 0, seconds))
    document.addTier(textgrid.PointTier("tones", [(1.0, "H*")], 0, seconds))
    document.save(str(tmp_path / "made.TextGrid"), form, includeBlankSpaces=True)
    return (tmp_path / "made.TextGrid").read_text()


def intervals(tmp_path, text, tier="words"):
    """As praatio reads them, after a check that they tile the tier."""
    (tmp_path / "out.TextGrid").write_text(text)
    read = textgrid.openTextgrid(str(tmp_path / "out.TextGrid"), includeEmptyIntervals=True).getTier(tier)
    edges = [time for entry in read.entries for time in entry[:2]]
    assert edges[0] == 0 and edges[-1] == read.maxTimestamp and edges[1:-1:2] == edges[2::2]
    return [tuple(entry) for entry in read.entries if entry.label]


@pytest.mark.parametrize(
    "encode",
    [
        str.encode,
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: text.replace("\n\n", "\n").encode(),
        lambda text: "\n".join(reversed(re.split(r"(?<=\.\n)\n", text))).encode(),
        lambda text: text.replace("We bought", "We\u00a0bought  ").encode(),
    ],
)
def test_subtitles_come_back_byte_for_byte_apart_from_the_fillers(restore, encode):
    assert restore("a.srt", encode(SRT)).data == encode(with_fillers(SRT))


def test_webvtt_keeps_its_comments_names_and_markup(restore):
    text = (
        "WEBVTT - cheap talk\n\nSTYLE\n::cue { color: red }\n\nopening line\n00:00.500 --> 00:02.700 align:start\n"
        "<v Ann Lee>We bought\nthe <i>orchids.</i>\n\nNOTE many words that nobody\nsaid at all\n\n"
        "second cue\n00:03.400 --> 00:04.900\n- [door slams] BOB: They were cheap.\n"
    )
    assert restore("a.vtt", text).text == with_fillers(text)


@pytest.mark.parametrize("layout", [{}, {"indent": 2}, {"indent": "\t"}, {"separators": (",", ":")}])
def test_json_gains_words_in_its_own_layout(restore, layout):
    expected = json.loads(with_fillers(whisper_json()).replace('" uh orchids."', '" orchids."'))
    first, second = (segment["words"] for segment in expected["segments"])
    first.insert(3, {"word": " uh", "start": 1.5, "end": 1.9, "probability": 0.9})
    second[0]["word"] = " They"
    second.insert(0, {"word": " Um.", "start": 3.4, "end": 3.8, "probability": 0.8})
    assert restore("a.json", whisper_json(**layout)).text == json.dumps(expected, **layout)


@pytest.mark.parametrize("swallower", [(2, (1.1, 1.9, "the")), (3, (1.3, 2.7, "orchids."))])
def test_a_word_that_swallowed_the_filler_stays_on_its_side(restore, swallower):
    words = [swallower[1] if number == swallower[0] else word for number, word in enumerate(WORDS)]
    result = json.loads(restore("a.json", whisper_json(words)).text)
    timed = [(one["start"], one["end"], one["word"].strip()) for part in result["segments"] for one in part["words"]]
    assert result["text"].strip() == RESTORED == " ".join(word for *_, word in timed)
    assert [one for one in timed if one[2] not in ("uh", "Um.")] == words
    assert sorted(timed, key=lambda one: one[0]) == timed


CUES = [(0.5, 2.7, " We bought the orchids."), (3.4, 4.9, " They were cheap.")]
PLAIN = [{"start": start, "end": end, "text": text} for start, end, text in CUES]


@pytest.mark.parametrize(
    "document",
    [
        {"text": 'Café "😀"\n' + CUES[0][2] + CUES[1][2], "segments": PLAIN},
        PLAIN,
        {"transcription": [{"offsets": {"from": a * 1000, "to": b * 1000}, "text": text} for a, b, text in CUES]},
        {"chunks": [{"timestamp": [start, end], "text": text} for start, end, text in CUES]},
    ],
)
def test_json_without_word_times(restore, document):
    assert restore("a.json", json.dumps(document)).text == with_fillers(json.dumps(document))


def test_every_list_of_words_gains_the_filler(restore):
    words = [{"word": word, "start": start, "end": end, "score": 0.5, "speaker": "A"} for start, end, word in WORDS]
    words[1] = {"word": "bought"}
    segments = [{**PLAIN[0], "words": words[:4]}, {**PLAIN[1], "words": words[4:]}]
    whisperx = json.loads(restore("a.json", json.dumps({"segments": segments, "word_segments": words})).text)
    assert whisperx["word_segments"] == [word for segment in whisperx["segments"] for word in segment["words"]]
    assert whisperx["word_segments"][3] == {"word": "uh", "start": 1.5, "end": 1.9, "score": 0.9, "speaker": "A"}
    api = json.loads(restore("a.json", json.dumps({"text": CUES[0][2] + CUES[1][2], "words": words})).text)
    assert api["text"].strip() == RESTORED == " ".join(word["word"] for word in api["words"])


def test_a_word_in_two_parts_is_not_split(restore):
    text = whisper_json().replace('" orchids."', '"-orchids."').replace("the orchids", "the-orchids")
    assert "the-orchids." in "".join(
        one["word"] for one in json.loads(restore("a.json", text).text)["segments"][0]["words"]
    )


def test_ctm_gains_lines_for_its_own_recording(restore):
    other = CTM.replace("talk", "other")
    expected = CTM.replace("talk 1 2.10", "talk 1 1.50 0.40 uh 0.90\ntalk 1 2.10")
    expected = expected.replace("talk 1 4.00", "talk 1 3.40 0.40 um 0.80\ntalk 1 4.00")
    assert restore("a.ctm", f";; note\n{other}{CTM}").text == f";; note\n{other}{expected}"

    def windows(text):
        return text.upper().replace(" ", "\t").replace("\n", "\r\n").rstrip()

    assert restore("a.ctm", windows(CTM)).text == windows(expected)


def test_each_filler_goes_to_one_speaker(restore, tmp_path):
    ctm = CTM.replace("1 4.", "B 4.").replace("talk 1", "talk A")
    assert re.findall(r"talk (.) \S+ \S+ (u[hm])", restore("a.ctm", ctm).text) == [("A", "uh"), ("B", "um")]
    text = restore("a.TextGrid", grid(tmp_path, {"Ann - words": WORDS[:4], "Bob - words": WORDS[4:]})).text
    both = intervals(tmp_path, text, "Ann - words") + intervals(tmp_path, text, "Bob - words")
    assert " ".join(label for *_, label in both) == RESTORED


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_textgrid_gains_intervals_and_keeps_its_other_tiers(restore, tmp_path, form):
    phones = [(0.5, 0.6, 'a "quoted" W')]
    words = sorted([*WORDS, (1.5, 1.9, "uh"), (3.4, 3.8, "Um.")])
    expected = grid(tmp_path, {"phones": phones, "words": words}, form)
    assert restore("a.TextGrid", grid(tmp_path, {"phones": phones, "words": WORDS}, form)).text == expected


def test_textgrid_of_utterances(restore, tmp_path):
    cues = [(0.5, 2.7, 'We "bought" the orchids.'), (4.0, 4.9, "They were cheap.")]
    text = restore("a.TextGrid", grid(tmp_path, {"Ann": cues})).text
    assert intervals(tmp_path, text, "Ann") == [(0.5, 2.7, 'We "bought" the uh orchids.'), (3.4, 3.8, "Um."), cues[1]]


@pytest.mark.parametrize("seed", range(15))
def test_wherever_fillers_fall_no_word_is_lost_and_none_is_added_twice(restore, tmp_path, seed):
    chance = random.Random(seed)
    edges = [0, *sorted(tick / 50 for tick in chance.sample(range(1, 300), 14)), 6]
    words = [(edges[n], edges[n + 1], f"word{'s' * n}") for n in range(15) if chance.random() < 0.8]
    times = sorted(chance.sample(range(61), 12))
    fillers = [Span(start / 10, end / 10, "uh", 0.9) for start, end in zip(times[::2], times[1::2], strict=True)]
    text = restore("a.TextGrid", grid(tmp_path, {"words": words}), fillers, words).text
    labels = [label for *_, label in intervals(tmp_path, text)]
    assert [label for label in labels if label != "uh"] == [label for *_, label in words]
    assert labels.count("uh") == len(fillers)
    assert restore("a.TextGrid", text, fillers, words).text == text


@pytest.mark.parametrize("written", ["uh", "Um.", "UHM", "uhh", "[UH]", "%uh", "&-um", "erm", "er"])
def test_a_filler_that_is_there_is_not_doubled(restore, written):
    text = SRT.replace("orchids", f"{written} orchids")
    result = restore("a.srt", text)
    assert result.text == text.replace("They", "Um. They")
    assert [filler.start for filler in result.present] == [1.5]


@pytest.mark.parametrize(("name", "text"), [("a.srt", SRT), ("a.json", whisper_json()), ("a.ctm", CTM)])
def test_a_second_pass_changes_nothing(restore, name, text):
    once = restore(name, text)
    assert len(once.added) == 2 and restore(name, once.data).data == once.data
    assert restore(name, text, fillers=[]).text == text


def test_other_languages(restore):
    german = SRT.replace("We bought the orchids", "Wir bitten um Orchideen")
    assert "Wir bitten um äh Orchideen" in restore("a.srt", german, language="de").text
    stated = json.dumps({"segments": PLAIN, "language": "german"})
    assert " \\u00c4hm. They" in restore("a.json", stated).text
    chinese = SRT.replace("We bought the orchids.", "我们买了兰花。").replace("They were cheap.", "很便宜。")
    assert restore("a.srt", chinese, language="zh").text == chinese.replace("兰", "呃兰").replace("很", "唔很")


def test_fillers_far_from_any_word_are_reported(restore, caplog):
    result = restore("a.srt", SRT, [*FILLERS, Span(15, 15.5, "um", 0.9)], seconds=16)
    assert result.text == with_fillers(SRT) and [filler.start for filler in result.left_out] == [15]
    assert "left out (at 15.0 s)" in caplog.text
    assert len(restore("a.json", '{"text": "", "segments": []}').left_out) == 2


ROLLING = "".join(f"00:0{n}.000 --> 00:0{n + 1}.000\nline of {n}\nline of {n + 1}\n\n" for n in range(5))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "We bought", "needs times"),
        ("a.srt", "We bought", "found no subtitles"),
        ("a.srt", SRT.replace("400 -->", "400 ->"), r"a.srt:6: expected times"),
        ("a.srt", SRT.replace("00:00:0", "00:10:0"), "other audio"),
        ("a.srt", SRT.replace("We", "Wé").encode("latin-1"), "save it as UTF-8"),
        ("a.vtt", f"WEBVTT\n\n{ROLLING}", "repeat a line"),
        ("a.json", whisper_json()[:-9], "not valid JSON"),
        ("a.json", '{"text": "We bought"}', "no timed segments"),
        ("a.json", '{"segments": [{"text": "We"}]}', "segment 1 needs"),
        ("a.json", '{"segments": [{"text": "We", "start": NaN, "end": 1}]}', "should be numbers"),
        ("a.ctm", "one 1 0 1 we\ntwo 1 0 1 we\n", "no recording talk"),
        ("a.ctm", "talk 1 0.5 we\n", "a.ctm:1"),
        ("a.TextGrid", 'File type = "ooTextFile"', "cut short"),
    ],
)
def test_bad_transcripts(restore, name, text, message):
    with pytest.raises(HemhawError, match=message):
        restore(name, text)


def test_the_word_s_is_not_taken_for_silence(restore, tmp_path):
    words = [(0.5, 1.1, "idem"), (1.4, 2.0, "s"), (2.1, 2.7, "tobom")]
    restored = restore("a.TextGrid", grid(tmp_path, {"words": words}), [Span(1.3, 2.05, "uh")], words)
    assert sorted(label for *_, label in intervals(tmp_path, restored.text)) == ["idem", "s", "tobom", "uh"]


def test_an_opening_filler_takes_a_comma_only_before_i(restore):
    assert "Um, I've were" in restore("a.srt", SRT.replace("They", "I've")).text


def test_a_text_corrected_in_many_places_gains_its_fillers_beside_the_same_words(restore, monkeypatch):
    monkeypatch.setattr("hemhaw.formats.transcripts.whisper.WINDOW", 30)
    words = [(n, n + 0.4, f"w{n}") for n in range(120)]
    document = json.loads(whisper_json(words))
    document["text"] = re.sub(r" w\d*3\b", " and two", re.sub(r" w\d*[12]\b", "", document["text"]))
    fillers = [Span(n + 0.5, n + 0.9, "uh") for n in range(6, 120, 10)]
    text = json.loads(restore("a.json", json.dumps(document), fillers, words, 121).text)["text"]
    assert text == re.sub(r" w\d*6\b", r"\g<0> uh", document["text"])


def test_an_unclear_tier_must_be_named(restore, tmp_path):
    text = grid(tmp_path, {"Ann": WORDS, "notes": [(1, 2, "noisy")]})
    with pytest.raises(HemhawError, match="'Ann', 'notes'"):
        restore("a.TextGrid", text)
    assert len(intervals(tmp_path, restore("a.TextGrid", text, tier="Ann").text, "Ann")) == len(WORDS) + 2


def test_the_transcript_is_overwritten_only_by_force(restore, tmp_path):
    with pytest.raises(HemhawError, match="is an input"):
        restore("a.srt", SRT, output=tmp_path / "a.srt")
    with pytest.raises(HemhawError, match=r"should end in \.srt"):
        restore("a.srt", SRT, output=tmp_path / "talk.wav", force=True)
    restore("a.srt", SRT, output=tmp_path / "a.srt", force=True)
    assert (tmp_path / "a.srt").read_text() == with_fillers(SRT)


def test_the_benchmark_counts_a_filler_only_between_the_same_words():
    reference = ["we", "bought", "the", "uh", "the", "orchids", "um", "today"]
    assert hits(reference, ["we", "brought", "the", "um", "orchids", "today", "uh"]) == [True, False]
    assert hits(reference, ["we", "bought", "the", "the", "orchids", "um", "um", "today"]) == [True, False]
    assert hits(reference, ["we", "bought", "the", "the", "orchids", "today", "uh"], slack=1) == [True]


def test_the_command_with_the_shipped_detector(tmp_path):
    spoken = read_labels(DEMO / "words.ctm")["john-test02"]
    lines = [f"john-test02 1 {word.start:.2f} {word.duration:.2f} {word.label}\n" for word in spoken]
    (tmp_path / "a.ctm").write_text("".join(fluent := [line for line in lines if line.split()[4] not in ("uh", "um")]))
    command = [Path(sys.executable).with_name("hemhaw"), "restore", DEMO / "test/john-test02.opus", tmp_path / "a.ctm"]
    restored = subprocess.check_output(command, text=True).splitlines(keepends=True)
    assert [line for line in restored if line.split()[4] not in ("uh", "um")] == fluent
    found = hits([word.label for word in spoken], [line.split()[4] for line in restored])
    assert sum(found) >= (len(lines) - len(fluent)) / 2 > 0
