"""Resuming, whole outputs and jobs, on make_pitch: a real step that is quick."""

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hemhaw.config import RECIPE_ROOT
from recipe_tools import call, made, step, write_tone

pytestmark = pytest.mark.usefixtures("tones")


def did_work(*options, **more):
    return bool(made(step(*options, **more)))


def test_a_step_runs_again_only_when_settings_or_contents_change():
    assert did_work()
    os.utime("0.wav")
    assert not did_work("--nj", "2")
    assert did_work("--min_pitch", "70")
    Path("conf").mkdir()
    Path("conf/make_pitch.conf").write_text("--min-pitch=70\n")
    assert not did_work()
    write_tone("1.wav", 220)
    assert did_work()
    Path("exp/pitch/feats.scp").unlink()
    assert did_work()
    assert did_work("--force", "true")


def test_a_failed_job_leaves_no_output_and_finished_work_is_kept():
    lines = Path("data/wav.scp").read_text().splitlines()
    lines[0] = "r0 echo once >> calls; cat 0.wav |"
    lines[2] = "r2 test ! -d broken || { echo no such disk >&2; exit 3; }; cat 2.wav |"
    Path("data/wav.scp").write_text("\n".join(lines))
    Path("calls").symlink_to("exp/calls")  # dangling, so not an input when the first run starts
    Path("broken").mkdir()
    result = step("--nj", "8")
    assert result.returncode == 1
    assert "r2" in result.stderr
    assert "no such disk" in result.stderr
    assert not Path("exp/pitch").exists()
    Path("broken").rmdir()
    Path("calls").unlink()
    assert did_work()
    assert not Path("calls").exists()
    assert len(Path("exp/pitch/feats.scp").read_text().splitlines()) == 3


def test_the_users_own_files_in_an_output_folder_survive():
    assert did_work()
    Path("exp/pitch/notes.txt").write_text("mine")
    assert did_work("--force", "true")
    assert Path("exp/pitch/notes.txt").read_text() == "mine"
    Path("theirs").mkdir()
    Path("theirs/feats.scp").write_text("mine")
    assert "won't be replaced" in step(paths=("data", "theirs")).stderr
    assert Path("theirs/feats.scp").read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "paths", "message"),
    [
        (["--pitch", "1"], ("data", "out"), "unknown option --pitch"),
        ([], ("nothing", "out"), "nothing is missing"),
        ([], ("data", "0.wav"), "0.wav is a file"),
        (["--cmd", "nothing.pl"], ("data", "out"), "can't run the launcher nothing.pl"),
        (["--cmd", "false"], ("data", "out"), "left no log, so `false` did not start it"),
        ([], ("data", "data"), "can't be the output too"),
        ([], ("data", "data", "out"), "Usage: steps/make_pitch.sh [options] <data-dir> <output-dir>"),
    ],
)
def test_misuse_gets_a_message(options, paths, message):
    result = step(*options, paths=paths)
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_files_of_the_users_deep_in_an_output_folder_survive():
    prepare = {"name": "prepare_data", "paths": (RECIPE_ROOT / "egs/demo/corpus", "sets")}
    assert did_work("--corpus", "demo", **prepare)
    Path("sets/train/spk2gender").write_text("mine")
    Path("sets/train/text").unlink()
    assert did_work("--corpus", "demo", **prepare)
    assert Path("sets/train/text").exists()
    assert Path("sets/train/spk2gender").read_text() == "mine"


def test_a_folder_of_the_users_named_like_an_unfinished_output_survives():
    Path("exp/pitch.partial").mkdir(parents=True)
    Path("exp/pitch.partial/notes").write_text("mine")
    assert "won't be replaced" in step().stderr
    assert Path("exp/pitch.partial/notes").read_text() == "mine"


@pytest.mark.parametrize(
    ("lock", "message"), [(".lock", "another run is making"), (".job_lock", "a job of an earlier")]
)
def test_two_runs_never_write_one_output(lock, message):
    Path("exp/pitch.partial").mkdir(parents=True)
    with Path("exp/pitch.partial", lock).open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        assert message in step().stderr


def test_an_output_that_is_a_link_is_made_where_it_leads():
    Path("big/pitch").mkdir(parents=True)
    Path("pitch").symlink_to("big/pitch")
    Path("pitch.partial").touch()  # in the way, if the work were done on this side
    assert did_work(paths=("data", "pitch"))
    assert Path("big/pitch/feats.scp").exists()


@pytest.mark.parametrize("entry", ["a b.wav", "cat 'far/a b.wav' |"])
def test_audio_is_watched_wherever_wav_scp_finds_it(entry):
    Path("far/data").mkdir(parents=True)
    Path("far/data/wav.scp").write_text(f"r {entry}\n")
    for hertz in (100, 200):
        write_tone("far/a b.wav", hertz)
        assert did_work(paths=("far/data", "out"))


def test_logs_splits_and_links_that_loop_are_not_changes():
    assert did_work()
    shutil.rmtree("exp/pitch/log")
    assert call(RECIPE_ROOT / "utils/split_data.sh", "data", "2").returncode == 0
    Path("data/again").symlink_to(".")
    assert not did_work()


def test_a_step_with_nothing_to_do_imports_little():
    assert did_work()
    program = "import sys; from hemhaw.stages.runner import main; main(); print(*sys.modules)"
    result = call(sys.executable, "-c", program, "make_pitch", "data", "exp/pitch")
    assert "up to date" in result.stderr
    assert {"numpy", "subprocess", "logging", "hashlib"}.isdisjoint(result.stdout.split())


def test_a_locale_that_is_not_utf8_changes_nothing():
    Path("0.wav").rename("é.wav")
    Path("data/wav.scp").write_text("r0 é.wav\nr1 1.wav\nr2 2.wav\n", encoding="utf-8")
    assert did_work(env={**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    assert not did_work()


def test_a_step_copied_into_a_bare_recipe_runs_on_a_foreign_data_directory(tmp_path):
    """As speechocean762 comes: tabs, capitals, paths from the corpus's top, and files that we don't know."""
    recipe = tmp_path / "s5"
    (recipe / "steps").mkdir(parents=True)
    shutil.copy(RECIPE_ROOT / "steps/make_pitch.sh", recipe / "steps")
    Path("data/wav.scp").write_text("".join(f"r{n}\t{n}.wav\n" for n in range(3)))
    Path("data/text").write_text("".join(f"r{n}\tWE CALL IT BEAR\n" for n in range(3)))
    Path("data/spk2age").write_text("".join(f"r{n}\t20\n" for n in range(3)))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
    command = ["steps/make_pitch.sh", "--nj", "2", Path("data").absolute(), "exp/pitch"]
    subprocess.run(command, check=True, cwd=recipe, env={**os.environ, "PATH": path})
    assert len((recipe / "exp/pitch/feats.scp").read_text().splitlines()) == 3
    log = next((recipe / "exp/pitch/log").glob("*.2.log")).read_text().splitlines()
    assert log[0].startswith("# hemhaw-step --job 2")
    assert log[-1].startswith("# Ended (code 0)")
