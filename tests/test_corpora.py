"""Stage 1, on small imitations of each corpus and of users' folders."""

import random
import wave

import pytest

from hemhaw import corpora
from hemhaw.config import RECIPE_ROOT
from hemhaw.corpora import ami
from hemhaw.corpora.corpus import SETS, Settings
from hemhaw.corpora.splitting import fill_sets
from hemhaw.errors import HemhawError
from hemhaw.formats.datadir import DataDir, Utterance, read_data_dir, read_table
from hemhaw.formats.labels import FORMATS, SUFFIXES, Labelled, labels_text, read_labels
from hemhaw.formats.results import read_results
from hemhaw.formats.spans import Span
from hemhaw.stages.runner import run_step

NITE = '<nite:root xmlns:nite="http://nite.sourceforge.net/">{}</nite:root>'
WORDS = [Span(0.1, 0.4, "Um,"), Span(0.5, 0.9, "hello"), Span(1.0, 1.5, "there.")]


def write(folder, files):
    """A number stands for that many seconds of audio."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, int):
            with wave.open(str(folder / name), "wb") as file:
                file.setparams((1, 2, 8000, 0, "NONE", ""))
                file.writeframes(bytes(16000 * content))
        else:
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.fixture
def prepare(tmp_path):
    def prepare(files, *options):
        write(tmp_path / "corpus", files)
        run_step("prepare_data", [*options, str(tmp_path / "corpus"), str(tmp_path / "data")])
        return {path.name: read_data_dir(path) for path in (tmp_path / "data").iterdir() if path.is_dir()}

    return prepare


def texts(data):
    return {key: " ".join(one.words) for key, one in data.utterances.items()}


def merged(sets, read):
    return {key: value for name in SETS for key, value in read(sets[name]).items()}


def labelled(format, spans, names="abc"):
    files = {f"{name}{SUFFIXES[format]}": labels_text([Labelled(name, spans)], format) for name in names}
    return files | {f"{name}.wav": 2 for name in names}


def ami_files():
    words = """<w nite:id="w0" starttime="1" endtime="1.4">Um</w>
        <w nite:id="w1" starttime="1.4" endtime="1.4" punc="true">,</w>
        <w nite:id="w2" starttime="1.5" endtime="2">T_V_</w><w nite:id="w3">sets</w>
        <w nite:id="w4" punc="true">?</w><vocalsound nite:id="w5"/>
        <w nite:id="w6" starttime="5" endtime="5.5">Uh-huh</w>"""
    segment = '<segment transcriber_start="{}" transcriber_end="{}"><nite:child href="x#{}"/></segment>'
    segments = segment.format(0.5, 9, "id(w0)..id(w4)") + segment.format(4.9, 6, "id(w5)..id(w6)")
    meetings = ("ES2002a", "ES2011a", "ES2004a")
    listing = '<meeting observation="{0}"><speaker nxt_agent="B" channel="2" global_name="F{0}"/></meeting>'
    files = {"corpusResources/meetings.xml": NITE.format("".join(map(listing.format, meetings)))}
    for meeting in meetings:
        files[f"words/{meeting}.B.words.xml"] = NITE.format(words)
        files[f"segments/{meeting}.B.segments.xml"] = NITE.format(segments)
        files[f"audio/{meeting}.Headset-2.wav"] = 3
    return files


def test_osce(prepare, tmp_path):
    transcript = "D: Uhm, it was 38.5. OK?\r\n\r\np; Yes\nindeed\n"
    files = {"t/RES0116.txt": transcript.encode("utf-16"), "t/RES0052.txt": "P: uh", "t/CAR0001.txt": "P: um"}
    files |= {f"my audio/{name}.wav": 1 for name in ("RES0116", "RES0052", "CAR0001")} | {"MSK0001.txt": "D: hi"}
    sets = prepare(files, "--corpus=osce")
    assert texts(sets["test"]) == {"RES0116": "um it was thirty eight point five ok yes indeed"}
    assert list(texts(sets["test_text"]).values()) == ["um it was 38.5", "ok", "yes", "indeed"]
    assert list(sets["train_text"].utterances) == ["CAR0001-P-00001", "MSK0001-D-00001"]
    assert list(sets["train"].utterances) == ["CAR0001"]
    assert len(read_table(tmp_path / "data/left_out")) == 31


def test_ami_text(prepare, tmp_path):
    sets = prepare(ami_files(), "--corpus=ami")
    assert sorted(sets) == ["dev_text", "test_text", "train_text"]
    assert texts(sets["test_text"]) == {"ES2004a-B-00001": "um tv sets", "ES2004a-B-00002": "uhu"}
    assert [one.text for one in ami.written_sentences(tmp_path / "corpus")["dev"]] == ["Um, TV sets?", "Uh-huh"]
    assert [len(set(ami.MEETINGS[name])) for name in SETS] == [136, 18, 16]


def test_ami_headsets(prepare, tmp_path):
    test = prepare(ami_files(), "--corpus=ami", "--subset=small")["test"]
    [(key, one)] = test.utterances.items()
    assert (one.speaker, one.recording, one.start, one.end) == ("FES2004a", "ES2004a.Headset-2", 0.5, 3)
    assert test.labels["words"][key] == [Span(0.5, 0.9, "um"), Span(1, 1.5, "tv"), Span(1.5, 1.5, "sets")]
    assert "runs past the end" in read_table(tmp_path / "data/left_out")["FES2004a-ES2004a-0004900-0006000"]


def test_ami_excerpts_keep_words_whose_middle_is_inside(prepare):
    table = "file\tmeeting\toffset_s\tagent\nx.wav\tES2004a\t1.1\tall\ny.wav\tES2004a\t1.3\tB\n"
    test = prepare(ami_files() | {"e/excerpts.tsv": table, "e/x.wav": 1, "e/y.wav": 1}, "--corpus=ami_excerpts")["test"]
    assert texts(test) == {"x": "um tv sets", "y": "tv sets"}
    assert test.labels["words"]["x"][0] == Span(0, 0.3, "um")


def test_swda_loses_its_markup_and_joins_continued_turns(prepare):
    rows = [
        'sd,A,"{C But } [ I, + {F uh, } I ] <laughter> --"',
        "b,B,#Uh-huh.# /",
        '+,A,"-- ((went)) <<very faint>> ho-, / {F Um, } *[[slash error]]"',
        "sd,A,Yes. /",
    ]
    header = "conversation_no,act_tag,caller,text\n"
    files = {f"sw_1_{n}.utt.csv": header + "".join(f"{n},{row}\n" for row in rows) for n in (2020, 2021, 2022)}
    test = prepare(files, "--corpus=swda")["test_text"]
    assert list(texts(test).values()) == ["but i uh i went ho", "um", "yes", "uhu"]
    assert {key.split("-")[0] for key in test.utterances} == {"sw2020"}


def test_earnings21(prepare):
    table = (
        "token|speaker|ts|endTs|punctuation|case\nUh|0|||,|UC\nyes|0|||.|LC\n<laugh>|0||||LC\nSo|0||||UC\nNo|1||||UC"
    )
    sets = prepare({"1.nlp": table}, "--corpus=earnings21")
    assert texts(sets["test_text"]) == {"1-0-00001": "uh yes", "1-0-00002": "so", "1-1-00003": "no"}


def test_the_demo_is_small_and_its_times_match_its_text(tmp_path):
    corpus = RECIPE_ROOT / "egs/demo/corpus"
    assert sum(path.stat().st_size for path in corpus.rglob("*")) < 4_000_000
    run_step("prepare_data", ["--corpus=demo", str(corpus), str(tmp_path / "data")])
    times = read_labels(corpus / "words.ctm")
    for name in SETS:
        spoken = texts(read_data_dir(tmp_path / "data" / name))
        assert spoken == {key: " ".join(span.label for span in times[key]) for key in spoken}
        assert min(" ".join(spoken.values()).split().count(filler) for filler in ("uh", "um")) >= 10
    written = " ".join(texts(read_data_dir(tmp_path / "data/train_text")).values()).split()
    assert {"uh", "um", "oh", "uhum", "uhu", "hm", "ah"} <= set(written)


@pytest.mark.parametrize("format", FORMATS)
def test_filler_labels_in_any_format(prepare, format):
    sets = prepare(labelled(format, WORDS[:1]) | labelled(format, [], "d"))
    assert sorted(sets) == sorted(SETS)
    assert sorted(merged(sets, lambda data: data.utterances)) == list("abcd")
    assert merged(sets, lambda data: data.labels["fillers"]) == {key: [Span(0.1, 0.4, "um")] for key in "abc"}


@pytest.mark.parametrize("format", FORMATS)
def test_word_labels_in_any_format(prepare, format):
    sets = prepare(labelled(format, WORDS))
    assert texts(sets["test"]) == {"a": "um hello there"}
    assert texts(sets["test_text"]) == {"a-00001": "um hello there"}
    assert sets["test"].labels == {
        "words": {"a": [span._replace(label=span.label.lower().strip(",.")) for span in WORDS]}
    }


def test_labels_that_are_utterances_become_segments(prepare):
    test = prepare(labelled("eaf", [Span(0.1, 1, "Uh, 2 cats."), Span(1.2, 2, "Yes they are")]))["test"]
    assert texts(test) == {"a-00001": "uh two cats", "a-00002": "yes they are"}
    assert (test.utterances["a-00002"].start, test.labels) == (1.2, {})


def test_plain_transcripts_in_speakers_folders_with_odd_names(prepare):
    files = {}
    for speaker in ("ann", "bo b", "cy"):
        for name in ("take 1", f"-JOB, 'é' {speaker}|"):
            files |= {f"wav/{speaker}/{name}.WAV": 1, f"txt/{speaker}/{name}.txt": f"A: Uhm, {speaker}.\nSpeaker 2: No"}
    sets = prepare(files | {"wav/._junk.wav": "x"})
    assert texts(sets["dev"]) == {"bo_b_take_1": "um bo b no", "-JOB,_'é'_bo_b|": "um bo b no"}
    assert len(sets["dev_text"].utterances) == 4


def test_transcripts_with_filler_labels_give_both(prepare):
    test = prepare(labelled("textgrid", [Span(0.1, 0.4, "FP")]) | {f"{name}.txt": "uh so" for name in "abc"})["test"]
    assert (texts(test), test.labels["fillers"]["a"][0].label) == ({"a": "uh so"}, "fp")
    assert "fp" in test.fillers.targets


def test_recordings_with_only_kaldis_text(prepare):
    sets = prepare({"a.wav": 1, "b.wav": 1, "c.wav": 1, "text": "a UH ONE\nb TWO\nc THREE\n"})
    assert texts(sets["test"]) == {"a": "uh one"}


def test_transcripts_alone_give_text_sets(prepare):
    sets = prepare({f"{name}.txt": "Um, one. Two" for name in "abc"})
    assert sorted(sets) == ["dev_text", "test_text", "train_text"]
    assert texts(sets["train_text"]) == {"c-00001": "um one", "c-00002": "two"}


def test_nothing_is_dropped_silently(prepare, tmp_path):
    files = labelled("audacity", [WORDS[0], Span(1, 1.2, "cough")], "abcde") | labelled(
        "audacity", [Span(8, 9, "uh")], "f"
    )
    prepare(files | {"d.wav": "not audio", "unlabelled.wav": 1, "orphan.txt": "1\t2\tuh\n", "notes.csv": "x,y"})
    left_out = read_table(tmp_path / "data/left_out")
    assert "'cough' is not in the filler list" in left_out["a@1.000"]
    assert "not audio" in left_out["d"]
    assert left_out["f"] == "has labels up to 9.0 s but lasts 2.0 s"
    assert {"unlabelled", "orphan.txt:orphan", "notes.csv"} < left_out.keys()
    assert f"Left out {len(left_out)}" in read_results(tmp_path / "data").notes[-1]


def test_a_set_without_fillers_is_reported(prepare, tmp_path):
    prepare(labelled("ctm", [], "a") | labelled("ctm", WORDS[:1], "bc"))
    assert [note.split(" (")[0] for note in read_results(tmp_path / "data").notes] == ["test has no fillers"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (labelled("eaf", [Span(0, 1, "eee")]), "commonest are 'eee'.*language=es or hr"),
        (labelled("eaf", WORDS[:1], "ab"), "too few to take test and dev"),
        (labelled("eaf", WORDS[:1]) | labelled("ctm", WORDS[:1]), "keep one of them"),
        (labelled("eaf", WORDS[:1]) | {"a.eaf": "x", "b.eaf": "y"}, r"(?s)2 faults.*a\.eaf.*b\.eaf"),
        ({"a.wav": 1}, "a has no labels or transcript"),
    ],
)
def test_unusable_folders_say_why(prepare, files, message):
    with pytest.raises(HemhawError, match=message):
        prepare(files)


def test_a_kaldi_corpus_keeps_its_own_test_set(prepare):
    files = {"audio/x.wav": 1, "audio/y.wav": 1, "audio/z.wav": 1}
    files |= {"train/wav.scp": "x audio/x.wav\ny audio/y.wav\n", "train/text": "x [UH] A\ny UHM B\n"}
    sets = prepare(files | {"test/wav.scp": "z audio/z.wav\n", "test/text": "z %UH 2\n"})
    assert [texts(sets[name]) for name in SETS] == [{"y": "um b"}, {"x": "uh a"}, {"z": "uh two"}]


def test_sittings_are_split_modulo_four(prepare):
    names = [f"day{day}.u{clip}" for day in range(9) for clip in (1, 2)]
    conf = str(RECIPE_ROOT / "egs/parlaspeech_hr/conf/prepare_data.conf")
    sets = prepare(labelled("eaf", [Span(0, 1, "eee")], names), "--config", conf)
    days = {name: {one.speaker[-1] for one in sets[name].utterances.values()} for name in SETS}
    assert days == {"test": set("048"), "dev": set("15"), "train": set("2367")}


def test_no_split_leaks_a_speaker_or_recording():
    rng = random.Random(3)
    for _ in range(50):
        pairs = [(f"s{rng.randrange(30)}", f"r{rng.randrange(30)}") for _ in range(20)]
        utterances = {str(n): Utterance(str(n), *pair) for n, pair in enumerate(pairs)}
        data = DataDir(utterances, {recording: f"{recording}.wav" for _, recording in pairs})
        settings = Settings("custom", "", "en", "", "", rng.uniform(0.01, 0.49), rng.uniform(0.01, 0.49))
        sets = fill_sets({"train": data}, settings).values()
        used = [{name for one in part.utterances.values() for name in (one.speaker, one.recording)} for part in sets]
        assert all(used) and sum(map(len, used)) == len(set.union(*used))
        assert sorted(key for part in sets for key in part.utterances) == sorted(utterances)


def test_a_language_without_a_list(prepare):
    files = labelled("eaf", [Span(0.5, 1.0, "えーと")])
    with pytest.raises(HemhawError, match="put a file filler_list"):
        prepare(files)
    sets = prepare(files | {"filler_list": "eto filler えーと\n"})
    assert sets["train"].labels["fillers"] == {"c": [Span(0.5, 1.0, "eto")]}


def test_the_language_that_knows_the_labels_is_suggested(prepare):
    with pytest.raises(HemhawError, match=r"--prepare-data\.language=fr or nl,"):
        prepare(labelled("textgrid", [Span(0.5, 1.0, "Euh")]))


def test_recordings_of_one_name_get_the_labels_of_their_own_folder(prepare):
    files = {f"audio/{who}/take.wav": 2 for who in "abc"}
    files |= {f"labels/{who}/take.txt": f"0.{n}\t1\tum\n" for n, who in enumerate("abc")}
    labels = merged(prepare(files), lambda data: data.labels["fillers"])
    assert {key: spans[0].start for key, spans in labels.items()} == {"a_take": 0, "b_take": 0.1, "c_take": 0.2}


@pytest.mark.parametrize("text", ["My labels\n0.5\t1.0\tum\n", "0,5;1,0;um\n", '"0.5","1.0","um"\n'])
def test_a_spoilt_label_track_is_not_taken_for_a_transcript(prepare, text):
    with pytest.raises(HemhawError, match=r"a\.txt:1: expected an Audacity label"):
        prepare({f"{name}.{suffix}": content for name in "abc" for suffix, content in (("wav", 2), ("txt", text))})


def test_a_files_name_cannot_add_a_line_to_wav_scp(prepare):
    with pytest.raises(HemhawError, match="line break"):
        prepare({"a\nb echo |\n.wav": 1}, "--corpus", "unlabelled")


def test_the_corpus_in_the_docs_works_as_one_new_file(prepare, tmp_path, monkeypatch):
    page = (RECIPE_ROOT / "docs/corpora.md").read_text(encoding="utf-8").partition("## Adding a corpus")[2]
    write(tmp_path / "package", {"from_the_docs.py": page.split("```")[1].removeprefix("python")})
    monkeypatch.setattr("hemhaw.corpora.__path__", [*corpora.__path__, str(tmp_path / "package")])
    sets = prepare({f"{name}/talk.txt": "Uhm, hello.\nBye!\n" for name in SETS}, "--corpus", "from_the_docs")
    assert texts(sets["dev_text"]) == {"talk-A-00001": "um hello", "talk-A-00002": "bye"}
