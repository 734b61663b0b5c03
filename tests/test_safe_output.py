"""What every command does to the disk: nothing half-written, nothing overwritten by accident, nothing run unasked."""

import signal
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import hemhaw
from hemhaw import Edit, HemhawError
from hemhaw.audio.decode import read_mono
from hemhaw.formats.safe_output import write_file, writing
from media_tools import voice, write
from recipe_tools import write_tone

HEMHAW = Path(sys.executable).with_name("hemhaw")


@pytest.fixture(params=["unnamed", "named"])
def folder(request, tmp_path, monkeypatch):
    """Once as on Linux's own disks, and once as where a temporary file must have a name."""
    if request.param == "named":
        monkeypatch.setattr("hemhaw.formats.safe_output.sys.platform", "darwin")
    return tmp_path


def test_threads_that_write_into_one_folder_keep_their_files_apart(folder):
    barrier = threading.Barrier(4)

    def write_name(name):
        with writing(folder / name, force=False) as file:
            file.write(name.encode())
            barrier.wait(60)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_name, "abcd"))
    assert {path.name: path.read_text() for path in folder.iterdir()} == {name: name for name in "abcd"}


def test_cut_in_four_threads(tmp_path):
    def cut(number):
        write_tone(source := tmp_path / f"{number}.wav", 100 + 50 * number)
        hemhaw.cut(source, out := tmp_path / f"out{number}.wav", cuts=[Edit(0.3, 0.4, "cut")])
        return np.array_equal(read_mono(out)[:4000], read_mono(source)[:4000])

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(cut, range(4)))


def test_of_two_runs_to_one_new_name_the_slower_fails(folder):
    with pytest.raises(HemhawError, match="another run"), writing(folder / "a", force=False) as slower:
        slower.write(b"slower")
        write_file(folder / "a", b"faster", force=False)
    assert [path.read_bytes() for path in folder.iterdir()] == [b"faster"]


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_permissions_stay_and_a_failure_leaves_the_old_file(folder, mode):
    (path := folder / "a").write_text("old")
    path.chmod(mode)
    with pytest.raises(ZeroDivisionError), writing(path, force=True) as file:
        file.write(b"half" * (1 // 0))
    assert [one.read_text() for one in folder.iterdir()] == ["old"]
    write_file(path, b"new", force=True)
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", mode)


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_sigterm_leaves_nothing_while_another_thread_writes(tmp_path, platform):
    program = f"""
import sys, threading, time
from pathlib import Path
from hemhaw.cli import init, main
from hemhaw.formats.safe_output import output_folder, writing

def write():
    with output_folder(folder := Path("new/folder")), writing(folder / "a.wav", False):
        print("writing", flush=True)
        time.sleep(600)

sys.platform, sys.argv[1:] = {platform!r}, ["init", "x"]
init.run = lambda _: (thread := threading.Thread(target=write)).start() or thread.join()
main.main()
"""
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"writing\n"
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["out.wav", "out.mp3", "out.mkv", "out.csv"])
def test_a_full_disk_is_named(tmp_path, name):
    write_tone(tmp_path / "a.wav", 100)
    (tmp_path / name).symlink_to("/dev/full")
    with pytest.raises(HemhawError, match=f"can't write .*{name}: the disk is full"):
        hemhaw.cut(tmp_path / "a.wav", tmp_path / name, cuts=[])


def test_a_failed_cut_leaves_no_thread_behind(tmp_path):
    (tmp_path / "out.wav").symlink_to("/dev/full")
    source, before = write(tmp_path / "a.wav", voice([], seconds=60)), set(threading.enumerate())
    with pytest.raises(HemhawError) as held:  # which keeps the garbage collector from tidying up
        hemhaw.cut(source, tmp_path / "out.wav", cuts=[])
    assert held.value and set(threading.enumerate()) <= before


@pytest.mark.parametrize("force", [[], ["--force"]])
@pytest.mark.parametrize(
    "arguments",
    [
        "detect a.wav -o a.wav",
        "detect a.wav -o link.ctm",
        "detect . -o a.wav",
        "detect data --run-commands -o a.wav",
        "report a.wav --csv a.wav",
        "score a.ctm a.ctm -o a.wav",
        "cut a.wav -o link.ctm",
    ],
)
def test_no_command_overwrites_a_recording(tmp_path, arguments, force):
    write_tone(tmp_path / "a.wav", 100)
    before = (tmp_path / "a.wav").read_bytes()
    (tmp_path / "link.ctm").symlink_to("a.wav")
    (tmp_path / "a.ctm").write_text("a 1 0 0.3 uh\n")
    (tmp_path / "data").mkdir()
    (tmp_path / "data/wav.scp").write_text("r cat a.wav |\n")
    done = subprocess.run([HEMHAW, *arguments.split(), *force], cwd=tmp_path, capture_output=True, text=True)
    assert "never overwrites" in done.stderr and "--force" not in done.stderr
    assert (tmp_path / "a.wav").read_bytes() == before


@pytest.mark.parametrize(
    "function",
    [
        lambda data, **options: list(hemhaw.detect_all(data, **options)),
        hemhaw.report,
        lambda data, **options: hemhaw.score(data, data / "fillers.ctm", **options),
    ],
)
def test_commands_in_wav_scp_run_only_when_asked(tmp_path, function):
    write_tone(tmp_path / "a.wav", 100)
    (tmp_path / "wav.scp").write_text(f"r touch '{tmp_path}/ran' && cat '{tmp_path}/a.wav' |\n")
    (tmp_path / "utt2spk").write_text("r r\n")
    (tmp_path / "fillers.ctm").write_text("r 1 0 0.3 uh\n")
    with pytest.raises(HemhawError, match="--run-commands"):
        function(tmp_path)
    assert not (tmp_path / "ran").exists()
    function(tmp_path, run_commands=True)
    assert (tmp_path / "ran").exists()
