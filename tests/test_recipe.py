"""run.sh, from its options to the demo's tables and packs."""

import fcntl
import itertools
import os
import random
import re
import shutil
import signal
import subprocess

import pytest

import hemhaw
from hemhaw.config import RECIPE_ROOT
from recipe_tools import RUN, call, installed, made, run, step, tables, wait_until, write_script, write_tone


def test_the_demo_prints_the_three_papers_tables(demo_run):
    work, printed = demo_run
    for heading in ("Wu and Yan", "Medeiros", "Tomalin", "Detectors compared"):
        assert f"\n## {heading}" in printed
    assert "synthetic" in printed.split("##")[0]
    assert str(work) not in printed
    assert all(table["rows"] for table in tables(work))
    assert "data:image/png" in (work / "exp/report.html").read_text()


def test_a_second_run_has_nothing_to_do_and_a_setting_reruns_only_what_depends_on_it(demo_run, tmp_path):
    work, _ = demo_run
    assert made(run(work)) == set()
    (tmp_path / "my.conf").write_text("--train-lda.dim=20\n--stop-stage=5\n")
    assert made(run(work, "--config", tmp_path / "my.conf")) == {"exp/lda", "exp/gmm"}
    assert made(run(work, "--train_lda.dim", "20", "--stop-stage", "5")) == set()
    # The same contents come back, so the later stages find nothing changed.
    assert made(run(work)) == {"exp/lda", "exp/gmm"}
    assert made(run(work, "--stage", "5", "--stop_stage", "5")) == {"exp/gmm"}


def test_every_pack_works_behind_its_command(demo_run):
    work, _ = demo_run
    packs = work / "exp/packs"
    assert {path.suffix for path in packs.rglob("*")}.isdisjoint({".pkl", ".pt", ".joblib", ".log"})
    recording = (work / "data/train/wav.scp").read_text().splitlines()[0].split(None, 1)[1]
    assert hemhaw.detect(recording, model=packs / "wu_yan")
    assert hemhaw.detect(recording, model=packs / "neural")
    assert hemhaw.detect(recording, model=packs / "medeiros", transcript=work / "exp/ali_train/words.ctm")
    with pytest.raises(hemhaw.HemhawError, match="needs --transcript"):
        hemhaw.detect(recording, model=packs / "medeiros")
    with pytest.raises(hemhaw.HemhawError, match="does not detect fillers"):
        hemhaw.detect(recording, model=packs / "ngram")


def test_a_stage_names_the_one_that_it_needs(tmp_path):
    assert "needs stage 1" in run(tmp_path, "--stage", "5").stderr
    made(run(tmp_path, "--stop-stage", "1"))
    result = run(tmp_path, "--stage", "5")
    assert result.returncode == 1
    assert "stage 5 needs stage 4" in result.stderr


def test_stages_that_a_corpus_cannot_feed_are_skipped_with_the_reason(tmp_path):
    (tmp_path / "corpus").mkdir()
    for number in range(12):
        (tmp_path / f"corpus/{number}.txt").write_text("Well, um, I think so.\n")
    result = run(tmp_path / "work", "--corpus", "custom", "--corpus-dir", tmp_path / "corpus", "--stop-stage", "7")
    assert made(result) == {"data"}
    assert "Stage 5: GMM training: skipped, since the corpus has no audio" in result.stderr


def test_a_second_run_in_one_folder_is_refused(tmp_path):
    (tmp_path / ".run").mkdir()
    with (tmp_path / ".run/lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another run is using" in run(tmp_path).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--corpus", "nothing"], "unknown corpus 'nothing'"),
        (["--stages", "1"], "unknown option --stages"),
        (["--train-gmm.size", "1"], "unknown option --size"),
        (["--gmm.components", "1"], "there is no step gmm"),
        (["--nj", "0"], "--nj must be 1 or more"),
        (["--stage", "x"], "expected a whole number"),
        (["--stage", "5", "--stop-stage", "4"], "--stage must lie between"),
    ],
)
def test_bad_options_get_a_message(tmp_path, options, message):
    result = run(tmp_path, *options)
    assert result.returncode == 1
    assert message in result.stderr


def test_init_makes_a_recipe_that_runs_on_the_installed_package_with_its_own_settings(tmp_path):
    folder = hemhaw.init(tmp_path / "my recipe")
    (tmp_path / "link").symlink_to(folder)

    def prepare():
        environment = installed() | {"CDPATH": ".", "LC_ALL": "tr_TR.ISO-8859-9"}
        return call("link/run.sh", "--stop-stage", "1", cwd=tmp_path, env=environment)

    assert made(prepare()) == {"data"}
    assert str(folder) in (folder / "egs/demo/data/train/wav.scp").read_text()
    with (folder / "conf/fillers/en.txt").open("a") as file:
        file.write("ahem filler\n")
    assert made(prepare()) == {"data"}
    assert "ahem" in (folder / "egs/demo/data/train/filler_list").read_text()
    with (folder / "conf/prepare_data.conf").open("a") as file:
        file.write("--language=de\n")
    assert made(prepare()) == {"data"}
    assert "äh" in (folder / "egs/demo/data/train/filler_list").read_text(encoding="utf-8")
    pasted = call("bash", "-c", '. ./path.sh && echo "$HEMHAW_ROOT $cmd"', cwd=folder / "egs/demo")
    assert pasted.stdout == f"{folder} run_local.sh\n"
    with pytest.raises(hemhaw.HemhawError, match="not an empty folder"):
        hemhaw.init(folder)


def test_a_work_directory_inside_the_corpus_is_not_part_of_it(tmp_path):
    for number in range(12):
        (tmp_path / f"{number}.txt").write_text("Well, um, I think so.\n")
    options = ["--corpus", "custom", "--corpus-dir", tmp_path, "--stop-stage", "1"]
    assert made(run(tmp_path / "work", *options)) == {"data"}
    first = (tmp_path / "work/data/train_text/text").read_text()
    assert made(run(tmp_path / "work", *options)) == set()
    assert made(run(tmp_path / "work", *options, "--stage", "1")) == {"data"}
    assert (tmp_path / "work/data/train_text/text").read_text() == first


def test_a_recording_that_cannot_be_read_is_counted_listed_and_shown(tmp_path):
    for number in range(12):
        write_tone(tmp_path / f"{number}.wav", 100)
        (tmp_path / f"{number}.txt").write_text("Well, um, I think so.\n")
    (tmp_path / "3.wav").write_text("not audio")
    made(run(work := tmp_path / "work", "--corpus", "custom", "--corpus-dir", tmp_path, "--stop-stage", "1"))
    made(step(name="make_report", paths=("data/results.json", "exp"), cwd=work))
    assert "3.wav" in (work / "data/left_out").read_text()
    assert "Left out 1 " in (work / "exp/RESULTS.md").read_text()


def test_a_step_added_as_the_docs_say_works(tmp_path):
    page = (RECIPE_ROOT / "docs/development.md").read_text()
    module, conf = (re.search(f"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("python", "conf"))
    package = tmp_path / "local/hemhaw"
    shutil.copytree(RECIPE_ROOT / "local/hemhaw", package, ignore=shutil.ignore_patterns("models"))
    shutil.copytree(RECIPE_ROOT / "conf", tmp_path / "conf")
    (package / "stages/steps/count_words.py").write_text(module)
    (tmp_path / "conf/count_words.conf").write_text(conf)
    script = (RECIPE_ROOT / "steps/make_pitch.sh").read_text().replace("make_pitch", "count_words")
    write_script(tmp_path / "steps/count_words.sh", script)
    (tmp_path / ".venv").symlink_to(RECIPE_ROOT / ".venv")
    (tmp_path / "data").mkdir()
    (tmp_path / "data/text").write_text("a um well\nb well\nc so\n")
    environment = {**os.environ, "PYTHONPATH": str(package.parent)}
    made(call("steps/count_words.sh", "--least", "2", "data", "exp/counts", cwd=tmp_path, env=environment))
    assert (tmp_path / "exp/counts/counts").read_text() == "well 2\n"


def test_a_path_in_a_setting_starts_from_where_the_user_stands(tmp_path):
    (tmp_path / "de").mkdir()
    (tmp_path / "mine.txt").write_text("ahem filler um\n")
    for language, filler in (("mine.txt", "ahem"), ("de", "äh")):
        made(call(RUN, "--work-dir", "work", "--stop-stage", "1", "--prepare-data.language", language, cwd=tmp_path))
        assert filler in (tmp_path / "work/data/train/filler_list").read_text(encoding="utf-8")


def test_run_sh_can_be_edited_while_it_runs(tmp_path):
    folder = hemhaw.init(tmp_path / "mine")
    write_script(folder / "steps/prepare_data.sh", ': >"$HEMHAW_ROOT/run.sh"')
    with (folder / "run.sh").open("a") as file:
        file.write("echo the end\n")
    assert call(folder / "run.sh", "--stop-stage", "1", env=installed()).stdout == "the end\n"


def is_unlocked(work):
    with (work / ".run/lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


@pytest.mark.slow
def test_a_run_killed_at_random_moments_ends_with_the_same_results(demo_run, tmp_path):
    chance, kills, work = random.Random(0), 0, tmp_path / "work"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    while kills < 30:  # a fast machine takes several runs to be killed so often
        (work / ".run").mkdir(parents=True)
        for patience in itertools.count(8, 0.5):  # it grows, so that the longest step gets through on a slow machine
            with subprocess.Popen([RUN, "--work-dir", work], start_new_session=True, **quiet) as process:
                try:
                    assert process.wait(chance.uniform(0.2, patience)) == 0
                    break
                except subprocess.TimeoutExpired:
                    os.killpg(process.pid, signal.SIGKILL)
                    kills += 1
            wait_until(lambda: is_unlocked(work))
        assert tables(work) == tables(demo_run[0])
        shutil.rmtree(work)
