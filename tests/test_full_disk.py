"""A real disk that fills: a small tmpfs, which needs root."""

from pathlib import Path

import pytest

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


@pytest.mark.slow
def test_the_demo_ends_with_the_same_results(demo_run, disk):
    assert try_on_a_growing_disk(disk, lambda: run(disk), kilobytes=100, growth=1.3) >= 10
    assert tables(disk) == tables(demo_run[0])
