"""Cut lists as people edit them: what they spare, whose they are, and what spreadsheets make of their times."""

import json

import pytest

import hemhaw
from hemhaw import Edit, HemhawError
from hemhaw.formats.labels import SUFFIXES, Labelled, labels_text, read_labels
from hemhaw.formats.spans import Span
from media_tools import voice, write

WORDS, FILLERS = [(0.5, 1.5), (3.0, 3.5), (5, 5.5)], [Span(2.0, 2.5, "uh"), Span(4.0, 4.5, "um")]


@pytest.fixture
def talk(tmp_path):
    return write(tmp_path / "talk.wav", voice([*WORDS, *FILLERS]))


def saved(talk, text, name="list.csv"):
    talk.with_name(name).write_text(text, encoding="utf-8")
    return talk.with_name(name)


def with_column(talk, column, first, second, label="uh"):
    return saved(talk, f"file,start,end,type,{column}\ntalk,2,2.5,{label},{first}\ntalk,4,4.5,um,{second}\n")


def spares_only_the_first(talk, listed):
    (removed,) = (edit for edit in hemhaw.cut(talk, cuts=listed).edits if edit.action != "keep")
    return removed.start > 3.5 and hemhaw.report(talk, labels=listed).rows[0].types == {"uh": 0, "um": 1}


@pytest.mark.parametrize("label", ["uh", "cut uh"])
@pytest.mark.parametrize(
    ("column", "first", "second"),
    [
        ("action", "keep", ""),
        ("Action", "KEEP", "cut"),
        ("Aktion", "keep", "cut"),
        ("", "keep", ""),
        ("keep", "x", ""),
        ("keep?", "TRUE", "FALSE"),
        ("cut", "no", "yes"),
        ("notes", "keep: it is a joke", "a long one"),
    ],
)
def test_a_row_that_a_column_spares_is_neither_cut_nor_counted_nor_scored(talk, column, first, second, label):
    listed = with_column(talk, column, first, second, label)
    assert spares_only_the_first(talk, listed)
    assert read_labels(listed) == {"talk": FILLERS[1:]}


@pytest.mark.parametrize("mark", [{"action": "keep"}, {"keep": True}, {"cut": False}, {"type": "keep uh"}])
def test_marks_in_json(talk, mark):
    document = json.loads(labels_text([Labelled("talk", FILLERS, 6)], "json"))
    document["recordings"][0]["fillers"][0] |= mark
    assert spares_only_the_first(talk, saved(talk, json.dumps(document), "list.json"))


def test_marks_after_a_ctms_fields_on_another_tier_and_on_a_row_of_their_own(talk):
    assert spares_only_the_first(talk, saved(talk, "talk 1 2 0.5 uh 0.9 keep\ntalk 1 4 0.5 um 0.9\n", "a.ctm"))
    assert spares_only_the_first(talk, saved(talk, "2\t2.5\tcut uh\n1\t3\tkeep\n4\t4.5\tum\n", "a.txt"))
    grid = labels_text([Labelled("talk", [*FILLERS, Span(2.0, 2.6, "keep")], 6)], "textgrid")
    assert spares_only_the_first(talk, saved(talk, grid.replace('"fillers 2"', '"checked"'), "a.TextGrid"))


def test_a_filler_that_hemhaw_only_listed_does_not_break_a_wider_cut(talk):
    listed = saved(talk, "2\t2.5\tkeep uh (runs into the words on both sides)\n1\t3\tcut\n", "a.txt")
    assert hemhaw.cut(talk, cuts=listed).new_duration == pytest.approx(4)


@pytest.mark.parametrize(
    ("label", "column", "cell"),
    [
        *((label, "notes", "") for label in ("no", "skip", "I", "uh-huh", "cut uh - no", "cut?", "don't cut")),
        ("uh", "action", "no"),
        ("uh", "ok", "x"),
        ("uh", "cut", ""),
        ("uh", "comment", "please leave this in"),
    ],
)
def test_what_is_not_clearly_a_filler_or_an_order_stops_the_run(talk, label, column, cell):
    listed = with_column(talk, column, cell, "", label)
    for attempt in (lambda: hemhaw.cut(talk, cuts=listed), lambda: hemhaw.report(talk, labels=listed)):
        with pytest.raises(HemhawError, match=r"list\.csv:2: "):
            attempt()


@pytest.mark.parametrize("label", ["", "Um,", "ähm", "euh", "eee", "er", "[UH]", "filled pause", "呃", "ano"])
def test_fillers_of_any_language_and_of_ones_own(talk, label):
    listed = saved(talk, f'file,start,end,type,speaker\ntalk,2,2.5,"{label}",Ann\n')
    assert [edit.action for edit in hemhaw.cut(talk, cuts=listed, filler_labels=["ano"]).edits] == ["cut"]


@pytest.mark.parametrize("suffix", SUFFIXES.values())
def test_another_recordings_list_is_refused(talk, suffix):
    guest = write(talk.with_name("guest.wav"), voice(WORDS))
    hemhaw.cut(guest, listed := guest.with_suffix(suffix), cuts=[Edit(1, 2, "cut")])
    with pytest.raises(HemhawError, match=r"only for guest.*--together"):
        hemhaw.cut(talk, cuts=listed)
    with pytest.raises(HemhawError, match="guest"):
        hemhaw.report(talk, labels=listed)


@pytest.mark.parametrize("suffix", [".json", ".TextGrid"])
def test_a_list_for_a_recording_of_the_same_name_and_another_length_is_refused(talk, suffix):
    hemhaw.cut(talk, listed := talk.with_suffix(suffix), cuts=[Edit(1, 2, "cut")])
    write(talk, voice(WORDS, seconds=9))
    for attempt in (lambda: hemhaw.cut(talk, cuts=listed), lambda: hemhaw.report(talk, labels=listed)):
        with pytest.raises(HemhawError, match=r"another recording: that lasts 6\.00 s"):
            attempt()


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("01:05:00;01:07:00;cut", "typed 1:05"),
        ("01:04,5;01:05:00;cut", "typed 1:05"),
        ("01:05:00;01:05,5;um", "typed 1:05"),
        ("0;00:05:00;cut", "typed 0:05"),
        ("1:05:00 AM;1:07:00 AM;cut", "typed 1:05"),
        ("2860;3240;um", r"3\.240 s"),
        ("2860;3240;cut", r"3\.240 s"),
        ("0.250;1100;cut uh", r"1\.100 s"),
        ("2860;3,2;um", r"2\.860 s"),
        ("1.202.860;1.203.240;um", "thousands"),
        ("02. Mai;3;um", "a date"),
        ("02.05.2027;3;um", "a date"),
    ],
)
def test_times_that_a_spreadsheet_has_rewritten_are_named(talk, row, cause):
    listed = saved(talk, f"file;start;end;type\ntalk;{row}\n")
    for attempt in (lambda: hemhaw.cut(talk, cuts=listed), lambda: hemhaw.score(listed, listed)):
        with pytest.raises(HemhawError, match=rf"list\.csv:2: (?=.*spreadsheet).*{cause}"):
            attempt()


@pytest.mark.parametrize(
    ("row", "times"),
    [
        ("1:05;1:07;cut", (65, 67)),
        ("01:04:30;01:05:00;cut", (3870, 3900)),
        ("1200 s;1500s;cut", (1200, 1500)),
        ("1200;1201;um", (1200, 1201)),
        ("2,86;3,24;um", (2.86, 3.24)),
    ],
)
def test_times_that_are_clear_are_read(talk, row, times):
    assert read_labels(saved(talk, f"file;start;end;type\ntalk;{row}\n"))["talk"][0][:2] == times


def test_thousands_of_events_on_top_of_each_other_are_refused_and_a_pile_is_scored(talk):
    def pile(count):
        return saved(talk, "".join(f"a 1 {n / 1e4} 1 uh {n % 97 / 100}\n" for n in range(count)), f"{count}.ctm")

    with pytest.raises(HemhawError, match="the limit is 20 for each event"):
        hemhaw.score(pile(5000), pile(5000))
    assert hemhaw.score(pile(200), pile(200))["overlap"].hits == 200
    assert hemhaw.score(pile(3), pile(5000))["overlap"].hits == 3


def test_a_list_serves_a_copy_of_its_recording_in_another_format(talk):
    hemhaw.cut(talk, copy := talk.with_name("final.m4a"), cuts=[])
    hemhaw.cut(talk, listed := talk.with_suffix(".csv"), cuts=[Edit(1, 2, "cut")])
    assert hemhaw.cut(copy, cuts=listed).edits == [Edit(1, 2, "cut")]


def test_a_name_as_people_type_it_unless_it_is_another_recordings(talk):
    listed = saved(talk, "file,start,end,type\ntalk,1,2,cut\nTalk,2,3,cut\ntalk.wav,3,4,cut\n")
    assert hemhaw.cut(talk, cuts=listed).new_duration == 3
    talk.with_name("Talk.flac").touch()
    assert hemhaw.cut(talk, cuts=listed).new_duration == 4
