"""The recipe on a real Slurm."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import hemhaw
from hemhaw.config import RECIPE_ROOT
from recipe_tools import call, hear_ctrl_c, installed, made, step, tables, wait_until
from slurm_cluster import ask, running_slurm

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def slurm():
    with running_slurm():
        yield


@pytest.fixture
def stuck_step(tones):
    """A step in three jobs, of which the second waits for a file `go`. The first counts its runs in `calls/list`."""
    Path("calls").mkdir()
    Path("data/wav.scp").write_text(
        "r0 echo once >>calls/list; cat 0.wav |\nr1 until ls | grep -qx go; do sleep 1; done; cat 1.wav |\n"
        "r2 cat 2.wav |\n"
    )
    options = ["--nj", "3", "--cmd", "run_slurm.sh --mem 1G"]
    command = [RECIPE_ROOT / "steps/make_pitch.sh", *options, "data", "exp/pitch"]
    streams = {"stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, preexec_fn=hear_ctrl_c, **streams) as process:
        try:
            wait_until(lambda: ask("squeue", "--noheader", "--array", "--format=%K %T") == "2 RUNNING")
            yield process, options
        finally:
            process.send_signal(signal.SIGINT)


def test_a_killed_job_is_reported_and_only_it_is_redone(stuck_step):
    process, options = stuck_step
    ask("scancel", ask("squeue", "--noheader", "--format=%i"))
    report = process.communicate()[1]
    assert process.returncode == 1
    assert "job 2 of 3 failed" in report
    assert report.endswith(": CANCELLED\n")
    Path("go").touch()
    made(step(*options))
    assert Path("calls/list").read_text() == "once\n"
    assert len(Path("exp/pitch/feats.scp").read_text().splitlines()) == 3


def test_ctrl_c_cancels_the_jobs(stuck_step):
    process, _ = stuck_step
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate()[1].endswith(": cancelled\n")
    assert process.returncode == 130
    wait_until(lambda: not ask("squeue", "--noheader"), 30)


@pytest.mark.parametrize(
    ("options", "program", "message"),
    [
        (["--mem", "100M"], "import time; kept = b'x' * 2**29; time.sleep(200)", "exceeded memory limit"),
        (["--time", "1"], "import time; time.sleep(200)", "TIMEOUT; raise --time"),
    ],
)
def test_a_job_over_its_limits_is_reported(tmp_path, options, program, message):
    result = call(RECIPE_ROOT / "utils/run_slurm.sh", *options, tmp_path / "5%j.log", sys.executable, "-c", program)
    assert result.returncode == 1
    assert message in (tmp_path / "5%j.log").read_text()


def test_a_request_that_the_cluster_cannot_meet_is_reported(tones):
    result = step("--cmd", "run_slurm.sh --gpu 9")
    assert result.returncode == 1
    assert "Slurm refused the jobs" in result.stderr


def test_one_line_sends_the_demo_to_slurm_with_the_same_results(demo_run, tmp_path):
    recipe = hemhaw.init(tmp_path / "my recipe")
    # One thread, as in the local run: with another number, training rounds differently.
    lines = (recipe / "conf/cmd.sh").read_text().replace("--num-threads 4", "--num-threads 1")
    (recipe / "conf/cmd.sh").write_text(
        lines.replace('\nexport cmd="run_local.sh"', '\nexport cmd="run_slurm.sh --mem 4G"')
    )
    made(call(recipe / "run.sh", "--nj", "3", env=installed()))
    assert tables(recipe / "egs/demo") == tables(demo_run[0])
    jobs = ask("squeue", "--noheader", "--states=all", "--format=%j %m %b %T").splitlines()
    assert {"train_rnnlm 12G gres:gpu:1 COMPLETED", "train_ngram 4G N/A COMPLETED", "align 4G N/A COMPLETED"} <= set(
        jobs
    )
