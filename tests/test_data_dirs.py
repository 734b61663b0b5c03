import random
import subprocess
import wave

import pytest

from hemhaw.audio.utterances import read_utterances
from hemhaw.config import RECIPE_ROOT
from hemhaw.errors import HemhawError
from hemhaw.formats.datadir import MOST_BATCHES, DataDir, Utterance, read_data_dir, write_data_dir
from hemhaw.formats.spans import Span
from hemhaw.stages.data_tools import main

FILES = {
    "wav.scp": "r1 audio/r1.wav\nr2 cat audio/r2.wav |\n",
    "segments": "13_1 r1 0 0.5\n1_2 r1 0.5 -1\n2_1 r2 0.25 1.4\n",
    "text": "13_1 uh é\n1_2 no\n2_1 um yes\n",
    "utt2spk": "13_1 13\n1_2 1\n2_1 2\n",
    "spk2utt": "1 1_2\n13 13_1\n2 2_1\n",
    "fillers.ctm": "13_1 1 0.1 0.2 uh\n",
    "spk2gender": "1 f\n13 m\n2 f\n",
}
SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf16": lambda text: text.encode("utf-16"),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "no-break spaces": lambda text: "".join(line.replace(" ", "\u00a0", 1) for line in text.splitlines(True)).encode(),
    "blank lines": lambda text: f"\n{text} \n".encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "unsorted": lambda text: "".join(reversed(text.splitlines(True))).encode(),
}


@pytest.fixture
def make(tmp_path):
    recipe = tmp_path / "my recipe"
    (recipe / "audio").mkdir(parents=True)
    for name in ("r1", "r2"):
        with wave.open(str(recipe / "audio" / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, 16000, 0, "NONE", ""))
            file.writeframes(bytes(32000))

    def make(name="a", changes=None, encode=str.encode):
        folder = recipe / "data" / name
        folder.mkdir(parents=True)
        for file, text in (FILES | (changes or {})).items():
            if text is not None:
                (folder / file).write_bytes(encode(text))
        return folder

    return make


def lengths(folder):
    data = read_data_dir(folder)
    return {one.id: len(samples) for one, samples in read_utterances(data, data.utterances)}


def tool(*arguments):
    main([str(argument) for argument in arguments])


def complaint(*arguments):
    with pytest.raises(SystemExit) as stop:
        tool(*arguments)
    return str(stop.value)


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_files_as_people_save_them(make, saved_as):
    clean, other = make(), make("b", encode=SAVED_AS[saved_as])
    assert read_data_dir(other).utterances == read_data_dir(clean).utterances
    assert read_data_dir(other).labels == read_data_dir(clean).labels
    assert lengths(other) == lengths(clean)


def test_relative_paths_commands_and_segment_ends(make, tmp_path):
    folder = make()
    assert lengths(folder) == {"13_1": 8000, "1_2": 8000, "2_1": 12000}
    write_data_dir(tmp_path / "copy", read_data_dir(folder))
    assert read_data_dir(tmp_path / "copy") == read_data_dir(folder)


def test_random_data_directories_round_trip(tmp_path):
    rng = random.Random(0)
    for number in range(30):
        names = ["".join(rng.choices("1_3aZé呃-", k=4)) for _ in range(rng.randrange(1, 9))]
        has_text, has_segments, utterances = rng.random() < 0.7, rng.random() < 0.7, {}
        for key in names:
            start = rng.randrange(9000) / 1000
            place = (
                (rng.choice(names), start, rng.choice([None, round(start + 0.001, 3)]))
                if has_segments
                else (key, 0, None)
            )
            words = tuple(rng.choices(["uh", "l'été", "#", "|"], k=rng.randrange(3))) if has_text else None
            utterances[key] = Utterance(key, rng.choice(names), *place, words)
        sources = {one.recording: rng.choice(["/a b/é.wav", "cat '/a  b' |"]) for one in utterances.values()}
        data = DataDir(utterances, sources, labels={"fillers": {names[0]: [Span(0.125, 0.5, "uh", 0.5)]}})
        write_data_dir(tmp_path / str(number), data)
        assert read_data_dir(tmp_path / str(number)) == data


def test_many_recordings_make_few_batches_and_stay_whole():
    data = DataDir({f"u{n}": Utterance(f"u{n}", "s", f"r{n % 1000}") for n in range(3000)})
    batches = data.batches()
    assert MOST_BATCHES / 2 < len(batches) <= MOST_BATCHES
    assert sorted(key for batch in batches for key in batch) == sorted(data.utterances)
    assert sum(len({data.utterances[key].recording for key in batch}) for batch in batches) == 1000


def test_more_jobs_than_recordings_on_ids_whose_orders_disagree(make, tmp_path):
    output = tmp_path / "pitch"
    subprocess.run([RECIPE_ROOT / "steps/make_pitch.sh", "--nj", "5", make(), output], check=True, cwd=tmp_path)
    assert list(read_data_dir(output).feats) == ["13_1", "1_2", "2_1"]


def test_a_command_finds_a_relative_name_with_spaces(make):
    folder = make(changes={"wav.scp": "r1 audio/r1.wav\nr2 cat <'audio/r 2.wav'|\n"})
    (folder / "../../audio/r2.wav").rename(folder / "../../audio/r 2.wav")
    assert lengths(folder)["2_1"] == 12000


def test_a_lone_wav_scp_is_enough(make):
    assert lengths(make(changes=dict.fromkeys(FILES.keys() - {"wav.scp"}))) == {"r1": 16000, "r2": 16000}


def test_failing_commands_and_segments_past_the_end_are_reported(make):
    changes = {"wav.scp": "r1 audio/r1.wav\nr2 cat nothing.wav |\n", "segments": FILES["segments"].replace("-1", "1.6")}
    message = complaint("validate_data_dir", "--read-audio", make(changes=changes))
    assert "segments:2: 1_2 lies past the end of r1" in message
    assert "wav.scp:2: recording r2" in message and "cat: nothing.wav" in message


def test_every_fault_is_listed_with_file_and_line(make):
    changes = {
        "wav.scp": "r1 gone.wav\nr2 audio/r2.wav\nr3\n",
        "segments": "13_1 r1 2 1\n1_2 r9 0 1\n2_1 r2 x 1\n",
        "text": "13_1 a\n\n13_1 b\n2_1 c\nextra d\n",
        "fillers.ctm": "13_1 1 0 1\nnobody 1 0 1 uh\n",
    }
    with pytest.raises(HemhawError) as error:
        read_data_dir(make(changes=changes), check_files=True)
    for fault in (
        "wav.scp:1: r1 is gone.wav, which does not exist",
        "wav.scp:3: r3 should be followed by a file",
        "segments:1: 13_1 does not end after it starts",
        "segments:2: 1_2 lies in r9",
        "segments:3: 2_1 should be followed by a recording",
        "text:3: 13_1 is already on line 1",
        "text:5: extra is missing from utt2spk",
        "utt2spk:2: 1_2 is missing from text",
        "fillers.ctm:1: expected recording",
        "fillers.ctm:2: nobody is not an utterance",
    ):
        assert fault in str(error.value)


def test_fix_mends_what_validate_finds_and_keeps_a_backup(make, capsys):
    text = "2_1 um yes\r\n13_1 uh\r\n"
    folder = make(changes={"text": text, "spk2utt": "1 1_2 2_1\n13 13_1\n"})
    message = complaint("validate_data_dir", folder)
    for fault in ("text:1: Kaldi needs", "text:2: 13_1 is out of order", "spk2utt:1: 2_1 is not 1's"):
        assert fault in message
    tool("fix_data_dir", str(folder))
    tool("validate_data_dir", "--read-audio", str(folder))
    assert "1_2 is missing from text" in capsys.readouterr().out
    assert (folder / "text").read_bytes() == b"13_1 uh\n2_1 um yes\n"
    assert (folder / "spk2gender").read_text() == "13 m\n2 f\n"
    assert (folder / ".backup/1/text").read_bytes() == text.encode()


def test_fix_changes_nothing_if_all_the_audio_is_away(make):
    folder = make(changes={"wav.scp": "r1 /unmounted/1.wav\nr2 /unmounted/2.wav\n"})
    assert "nothing was changed" in complaint("fix_data_dir", folder)
    assert (folder / "text").read_bytes() == FILES["text"].encode()


@pytest.mark.parametrize("parts", [2, 3])
def test_split_and_combine_undo_each_other(make, parts, tmp_path):
    folder = make()
    tool("split_data", str(folder), str(parts))
    pieces = sorted(folder.glob(f"split{parts}/*"))
    assert [len(read_data_dir(piece).utterances) for piece in pieces] == ([2, 1] if parts == 2 else [1, 1, 1])
    tool("combine_data", str(tmp_path / "all"), *map(str, pieces))
    assert read_data_dir(tmp_path / "all") == read_data_dir(folder)


def test_combine_refuses_clashes_and_unlike_directories(make, tmp_path):
    first, output = make(), tmp_path / "all"
    assert "utterance 1_2 is in an earlier" in complaint("combine_data", output, first, make("b"))
    assert "has text" in complaint("combine_data", output, first, make("c", {"text": None}))


def test_subsets_and_overwriting(make, tmp_path):
    folder, output, names = make(), tmp_path / "part", tmp_path / "names"
    subprocess.run([RECIPE_ROOT / "utils/subset_data_dir.sh", "--first", folder, "2", output], check=True)
    assert list(read_data_dir(output).utterances) == ["13_1", "1_2"]
    names.write_text("2\n")
    assert "--force" in complaint("subset_data_dir", "--spk-list", names, folder, output)
    tool("subset_data_dir", "--force", "--spk-list", str(names), str(folder), str(output))
    assert list(read_data_dir(output).recordings) == ["r2"]
    assert "names:1: 2 is not in the data" in complaint("subset_data_dir", "--utt-list", names, folder, tmp_path / "x")
