"""Installing as a stranger would: from a wheel or a git URL, into an empty environment, with no compiler.

These fetch packages, the newest that pyproject.toml allows. The git URL gives the last commit.
"""

import os
import shutil
import subprocess
import sys

import pytest

from hemhaw.cli.main import COMMANDS
from hemhaw.config import RECIPE_ROOT
from recipe_tools import call, made, tables

pytestmark = pytest.mark.slow
# All that the scripts may call, beside hemhaw. macOS has each.
SYSTEM_PROGRAMS = ("bash", "basename", "cat", "dirname", "rm", "sed", "touch")


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, RECIPE_ROOT], check=True)
    git = RECIPE_ROOT.as_uri().replace("file://", "git+file://localhost")  # Python 3.11's own pip wants a host
    return {"wheel": next(folder.glob("*.whl")).as_uri(), "git": git}


@pytest.fixture
def install(sources, tmp_path, monkeypatch):
    """Installs, and gives a function that runs a command with nothing else on PATH, and with no network."""
    monkeypatch.chdir(tmp_path)
    programs = tmp_path / "an env/bin"

    def install(version, source, name):
        python = shutil.which(f"python{version}")
        if not python or call(python, "-m", "venv", programs.parent).returncode:
            pytest.skip(f"needs python{version} on PATH")
        command = [programs / "python", "-m", "pip", "install", "--no-compile", f"{name} @ {sources[source]}"]
        subprocess.run(command, check=True, env={**os.environ, "CC": "false", "CXX": "false"})
        for program in SYSTEM_PROGRAMS:
            (programs / program).symlink_to(shutil.which(program))
        offline = [shutil.which("unshare") or "false", "--map-root-user", "--net"]
        if call(*offline, "true").returncode:
            pytest.skip("needs unshare, to run without a network")
        environment = {"PATH": str(programs), "HOME": str(tmp_path)}
        environment |= {key: value for key, value in os.environ.items() if key.startswith(("OPENBLAS_", "OMP_"))}
        return lambda *words, **options: call(*offline, *words, env=environment, **options)

    yield install
    shutil.rmtree(programs.parent, ignore_errors=True)  # with PyTorch, it is several gigabytes


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("version", ["3.11", "3.13"])
def test_the_plain_install_runs_every_command(install, version, source, tmp_path):
    run = install(version, source, "hemhaw")
    assert "No module named 'torch'" in run("python", "-c", "import torch").stderr
    audio = "recipe/egs/demo/corpus/test/john-test01.opus"
    (tmp_path / "talk.srt").write_text("1\n00:00:00,000 --> 00:00:05,000\nI never liked games.\n")
    (tmp_path / "talk.txt").write_text("I never liked games.\n")
    (tmp_path / "true.ctm").write_text("john-test01 1 0.5 0.3 um\n")
    arguments = {
        "init": ["recipe"],
        "detect": [audio, "-o", "found.ctm"],
        "score": ["true.ctm", "found.ctm"],
        "cut": [audio, "-o", "cut.wav"],
        "report": [audio, "-o", "report.html"],
        "restore": [audio, "talk.srt"],
        "insert": ["talk.txt", "--count", "1"],
    }
    assert arguments.keys() == COMMANDS.keys()
    for command, words in arguments.items():
        result = run("hemhaw", command, *words)
        assert result.returncode == 0, result.stderr
    assert len(result.stdout.split()) == 5
    assert "`recipe` extra" in run("recipe/run.sh").stderr.splitlines()[-1]


@pytest.mark.parametrize(("version", "source"), [("3.11", "git"), ("3.13", "wheel")])
def test_the_recipe_extra_runs_the_demo(install, version, source, tmp_path):
    run = install(version, source, "hemhaw[recipe]")
    assert run("hemhaw", "init", "my recipe").returncode == 0
    assert "exp/packs" in made(run("./run.sh", cwd="my recipe"))
    assert all(table["rows"] for table in tables(tmp_path / "my recipe/egs/demo"))
