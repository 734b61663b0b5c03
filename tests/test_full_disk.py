"""A real disk that fills: a small tmpfs, which needs root."""

from pathlib import Path

import pytest

import hemhaw
from media_tools import voice, write
from recipe_tools import call, made, run, step, tables


@pytest.fixture
def disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    if call("mount", "-t", "tmpfs", "tmpfs", folder).returncode:
        pytest.skip("can't mount a tmpfs")
    yield folder
    call("umount", folder)


def try_on_a_growing_disk(disk, attempt, kilobytes, growth):
    """The number of attempts that failed, each of which must have said why."""
    for failures in range(100):
        assert call("mount", "-o", f"remount,size={round(kilobytes * growth**failures)}k", disk).returncode == 0
        if (result := attempt()).returncode == 0:
            return failures
        assert "is full" in result.stderr or "No space left" in result.stderr, result.stderr
    raise AssertionError


def test_a_step_resumes_when_there_is_room(tones, disk):
    made(step())
    assert try_on_a_growing_disk(disk, lambda: step(paths=("data", disk / "pitch")), kilobytes=8, growth=2.2) >= 2
    for path in Path("exp/pitch").glob("*.ark"):
        assert (disk / "pitch" / path.name).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("name", ["a.wav", "a.mp3", "a.mkv", "a.m4a", "folder/"])
def test_cut_names_a_disk_that_fills_on_the_way_and_leaves_nothing(tmp_path, disk, capfd, name):
    assert call("mount", "-o", "remount,size=100k", disk).returncode == 0
    with pytest.raises(hemhaw.HemhawError, match="the disk is full"):
        hemhaw.cut(write(tmp_path / "in.wav", voice([(0, 30)], seconds=30)), f"{disk}/{name}", cuts=[])
    assert not list(disk.iterdir()) and not capfd.readouterr().err


@pytest.mark.slow
def test_the_demo_ends_with_the_same_results(demo_run, disk):
    assert try_on_a_growing_disk(disk, lambda: run(disk), kilobytes=100, growth=1.3) >= 10
    assert tables(disk) == tables(demo_run[0])
