import random
import subprocess
import sys
from pathlib import Path

import pympi
import pytest
from praatio import textgrid

from hemhaw.errors import HemhawError
from hemhaw.formats.labels import FORMATS, ONE_RECORDING, SUFFIXES, Labelled, labels_text, read_labels, unique_names
from hemhaw.formats.spans import Span

SPANS = [Span(1.0, 1.5, "uh", 0.5), Span(2.25, 3.0, "ähm", 0.875)]
PLAIN = [span._replace(confidence=1.0) for span in SPANS]
SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf16": lambda text: text.encode("utf-16"),
    "utf16be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "blank lines": lambda text: text.replace("\n", "\n\n").encode(),
}


def save(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def written(folder, format, spans=SPANS):
    return save(folder, f"a{SUFFIXES[format]}", labels_text([Labelled("a", spans, 4.0, Path("a b.wav"))], format))


def praat_file(folder, form, **tiers):
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.PointTier("tones", [(1.0, "H*")], 0, 3))
    for name, spans in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, [span[:3] for span in spans], 0, 3))
    grid.save(str(folder / "a.TextGrid"), form, includeBlankSpaces=True)
    return folder / "a.TextGrid"


@pytest.mark.parametrize("format", FORMATS)
def test_random_labels_round_trip(format, tmp_path):
    rng = random.Random(1)
    for _ in range(25):
        spans = []
        for start in rng.sample(range(20_000), rng.randrange(8)):  # these may overlap
            label = rng.choice(["uh", "呃", 'a"b', "=1+1", "<&>", "007", "x,y", "'-"])
            confidence = 1.0 if format == "audacity" else rng.randrange(1001) / 1000
            spans.append(Span(start / 1000, (start + rng.randrange(1, 3000)) / 1000, label, confidence))
        assert read_labels(written(tmp_path, format, spans)) == {"a": sorted(spans)}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("format", FORMATS)
def test_files_as_people_save_them(format, saved_as, tmp_path):
    path = written(tmp_path, format)
    path.write_bytes(SAVED_AS[saved_as](path.read_text(encoding="utf-8")))
    assert read_labels(path) == {"a": PLAIN if format == "audacity" else SPANS}


@pytest.mark.parametrize("format", FORMATS)
def test_recordings_without_fillers_are_kept_or_several_refused(format, tmp_path):
    recordings = [Labelled("007", []), Labelled("b", SPANS)]
    if format in ONE_RECORDING:
        with pytest.raises(HemhawError, match="holds one recording"):
            labels_text(recordings, format)
    else:
        assert read_labels(save(tmp_path, f"x.{format}", labels_text(recordings, format))) == {"007": [], "b": SPANS}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ctm", ";; comment\na A 2.25 0.75 ähm\na\tA\t1,0\t0,5\tuh NA lex spk\n"),
        ("a.rttm", "SPEAKER a 1 1 0.5 <NA> <NA> uh <NA>\nSPEAKER a 1 2.25 .75 <NA> <NA> ähm <NA> <NA>\n"),
        ("a.rttm", "SPEAKER a 1 0 9 <NA> <NA> s <NA>\nLEXEME a 1 1 .5 uh fp s <NA>\nLEXEME a 1 2.25 .75 ähm fp s <NA>"),
        ("a.txt", "1,000000\t1,500000\tuh\n\\\t100,0\t900,0\n2,250000\t3,000000\tähm\n"),
        ("a.csv", "sep=;\nMy labels\n\nFile;Start (s);End (s);Label;\na;1;1,5;uh;\n;;;;\na;2,25;3;ähm;\n"),
        ("a.tsv", "onset\tduration\tword\n0:01.0\t0.5\tuh\n00:00:02.25\t0.75\tähm\n"),
    ],
)
def test_other_tools_files_give_the_same_labels(name, text, tmp_path):
    assert read_labels(save(tmp_path, name, text)) == {"a": PLAIN}


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_praatios_textgrids_without_a_final_newline(form, tmp_path):
    path = praat_file(tmp_path, form, mine=SPANS)
    path.write_bytes(path.read_text(encoding="utf-8").rstrip().encode("utf-16"))
    assert read_labels(path) == {"a": PLAIN}


def test_an_ambiguous_tier_lists_the_tiers(tmp_path):
    path = praat_file(tmp_path, "long_textgrid", anna=SPANS[:1], ben=SPANS[1:])
    for tier in ("", "carl"):
        with pytest.raises(HemhawError, match="'anna', 'ben'"):
            read_labels(path, tier)
    assert read_labels(path, "ben") == {"a": PLAIN[1:]}
    assert read_labels(path, "ben, anna") == {"a": PLAIN}
    assert read_labels(praat_file(tmp_path, "long_textgrid", phones=SPANS[:1], words=SPANS)) == {"a": PLAIN}


def test_pympis_elan_file(tmp_path):
    document = pympi.Eaf()
    document.add_tier("mine")
    for start, end, label, _ in SPANS:
        document.add_annotation("mine", round(start * 1000), round(end * 1000), label)
    document.to_file(str(tmp_path / "a.eaf"))
    assert read_labels(tmp_path / "a.eaf") == {"a": PLAIN}


def test_elans_media_offset_is_added(tmp_path):
    path = written(tmp_path, "eaf")
    text = path.read_text(encoding="utf-8").replace("MIME_TYPE=", 'TIME_ORIGIN="1500" MIME_TYPE=')
    assert [span[:2] for span in read_labels(save(tmp_path, "a.eaf", text))["a"]] == [(2.5, 3.0), (3.75, 4.5)]
    with pytest.raises(HemhawError, match="different offsets"):
        read_labels(
            save(tmp_path, "a.eaf", text.replace("</HEADER>", '<MEDIA_DESCRIPTOR MEDIA_URL="v.mp4"/></HEADER>'))
        )


def test_files_from_several_systems_joined_with_cat(tmp_path):
    text = "\ufeffcafé 1 1 0.5 uh\r\n\ufeffcafe\u0301 1 2.25 0.75 a\u0308hm\n"
    assert read_labels(save(tmp_path, "a.ctm", text)) == {"café": PLAIN}
    assert read_labels(praat_file(tmp_path, "long_textgrid", Zoë=SPANS, ben=[]), "Zoe\u0308") == {"a": PLAIN}


def test_an_unknown_column_of_names_is_pointed_out(tmp_path, caplog):
    read_labels(save(tmp_path, "a.csv", "clip,start,end,type\nx,1,2,uh\ny,1,2,uh\n"))
    assert "all rows are one recording's; 'clip' is not read" in caplog.text


def test_other_libraries_open_our_files(tmp_path):
    grid = textgrid.openTextgrid(str(written(tmp_path, "textgrid")), includeEmptyIntervals=False)
    assert ([tuple(one) for one in grid.getTier("fillers").entries], grid.maxTimestamp) == ([s[:3] for s in SPANS], 4)
    document = pympi.Eaf(str(written(tmp_path, "eaf")))
    assert document.get_annotation_data_for_tier("fillers confidence")[0] == (1000, 1500, "0.500", "uh")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ctm", "a 1 1 1 uh\na 1 x 1 uh\n", r"a\.ctm:2: the start should be a number"),
        ("a.ctm", "a 1 1 -1 uh\n", "ends before it starts"),
        ("a.ctm", "a 1 nan 1 uh\n", "should be a number"),
        ("a.ctm", "a 1 1e999 1 uh\n", "at most"),
        ("a.rttm", "SPEAKER a 1 1 1\n", "9 or 10 fields"),
        ("a.txt", "Hello there\n", "expected an Audacity label"),
        ("a.csv", "a,1,2,uh\n", "no header"),
        ("a.csv", "file,start,end,type\na,1,5,2,0,uh\n", r"a\.csv:2: more cells"),
        ("a.csv", "file,start,end,type\na,1,2,uh\nTotal,1,2,\n", "row of totals"),
        ("a.csv", "file,start,end,type\nthe end\n", "expected a row"),
        ("a.txt", "1\u00a0234,5\t1\u00a0235,0\tuh\n", "the start should be a number"),
        ("a.csv", "start,end,category\n1,2,hello\n", "no column is called type; if one of 'category'"),
        ("a.json", '{"recordings": [{"name": null, "fillers": []}]}', "name is missing"),
        ("a.json", "[1]", "expected JSON of the form"),
        ("a.eaf", "<html/>", "not an ELAN file"),
        ("a.doc", "", "can't tell the label format"),
    ],
)
def test_bad_files_name_the_place_and_cause(name, text, message, tmp_path):
    with pytest.raises(HemhawError, match=message):
        read_labels(save(tmp_path, name, text))


@pytest.mark.parametrize("format", ["textgrid", "eaf", "json"])
def test_a_file_cut_short_is_refused(format, tmp_path):
    path = written(tmp_path, format)
    whole = path.read_text(encoding="utf-8")
    for length in range(0, len(whole) - 20, 37):
        with pytest.raises(HemhawError):
            read_labels(save(tmp_path, path.name, whole[:length]))


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    names = ["=1+1", "-v", "@x", "'+y", 'a, "b"']
    text = labels_text([Labelled(name, []) for name in names], "csv")
    assert [line[:2] for line in text.splitlines()[1:5]] == ["'=", "'-", "'@", "''"]
    assert list(read_labels(save(tmp_path, "a.csv", text))) == names


def test_ids_are_single_words_and_unique():
    paths = ["x/a.wav", "y/a.wav", "y/a.mp3", "x_a.wav", "my talk.wav", ";;b.wav"]
    assert unique_names([Path(path) for path in paths]) == ["x_a_2", "y_a", "y_a_2", "x_a", "my_talk", "_;b"]


def test_formats_are_imported_only_when_needed():
    code = "import sys, hemhaw.formats.labels; print(sorted({'praatio', 'xml.etree'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
