"""Jobs through $cmd: our two launchers and a Kaldi user's own. test_slurm.py does the same on a real Slurm."""

import inspect
import os
import signal
import subprocess
from pathlib import Path

import pytest

from hemhaw.config import RECIPE_ROOT
from hemhaw.formats.kaldi import read_scp_entry
from hemhaw.stages.step import Step
from recipe_tools import call, hear_ctrl_c, installed, made, step, wait_until, write_script

pytestmark = pytest.mark.usefixtures("tones")
LOCAL, SLURM = RECIPE_ROOT / "utils/run_local.sh", RECIPE_ROOT / "utils/run_slurm.sh"

# What Kaldi's slurm.pl does to a job: only PATH is passed on, no word is quoted, and a folder q appears beside log.
LIKE_KALDIS = r"""
echo "$@" >>seen
while [[ $1 == -* ]]; do shift 2; done
name=${1%%=*} last=${1##*:} log=$2
shift 2
mkdir -p "$(dirname "$log")/../q" && echo $RANDOM >"$(dirname "$log")/../q/job.sh"
for job in $(seq "$last"); do
  line="$* >$log 2>&1"
  env -i PATH="$PATH" bash -c "${line//$name/$job}" || exit 1
done
"""


def test_words_stay_whole_and_failures_are_reported():
    subprocess.run([LOCAL, "JOB=1:2", "log/a.JOB.log", "echo", "$(x) JOB", "|", "cat", ">", "out.JOB"], check=True)
    assert Path("out.2").read_text() == "$(x) 2\n"
    result = call(LOCAL, "JOB=1:3", "--mem", "2G", "log/b.JOB.log", "test", "JOB", "!=", "2")
    assert (result.returncode, result.stderr) == (1, "1 of 3 jobs failed; see log/b.2.log\n")
    assert call(LOCAL, "log/c.log", "sh", "-c", "kill -KILL $$").returncode == 1
    assert "for want of memory" in Path("log/c.log").read_text()
    assert "would share one log" in call(LOCAL, "JOB=1:2", "log/d.log", "true").stderr


def test_no_more_jobs_run_at_once_than_allowed():
    alone = "mkdir busy && sleep 0.1 && rmdir busy"
    assert call(LOCAL, "--max-jobs-run", "1", "JOB=1:3", "log/JOB", "sh", "-c", alone).returncode == 0


def test_a_kaldi_launcher_gives_the_same_files():
    write_script("slurm.pl", LIKE_KALDIS)
    made(step())
    made(step("--nj", "2", "--cmd", "./slurm.pl --mem 2G", paths=("data", "exp/JOB")))
    assert Path("seen").read_text().startswith("--mem 2G JOBX=1:2 exp/JOB.partial/log/")
    assert sorted(os.listdir("exp/JOB")) == sorted(os.listdir("exp/pitch"))  # noqa: PTH208
    theirs, ours = (read_scp_entry(f"exp/{name}/feats.1.ark:3") for name in ("JOB", "pitch"))
    assert theirs == pytest.approx(ours, abs=1e-3)  # without the environment, BLAS may choose other kernels


def count_threads(step, item, output):
    import numpy  # noqa: F401 (loads the library whose threads are counted)
    import threadpoolctl

    counts = {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
    output.write_text(f"{os.environ['NUMBA_NUM_THREADS']} {max(counts, default=1)}")


@pytest.mark.parametrize(
    ("cmd", "threads"), [("run_local.sh --num-threads 2", 1), ("./slurm.pl", 1), ("./slurm.pl --num-threads 2", 2)]
)
def test_a_job_has_as_many_threads_as_it_was_given_cores(cmd, threads, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    write_script("slurm.pl", LIKE_KALDIS.replace("env -i", "env -i PYTHONPATH=."))
    monkeypatch.setenv("PYTHONPATH", ".")
    monkeypatch.setattr(count_threads, "__module__", "task")
    Path("task.py").write_text(f"import os\n{inspect.getsource(count_threads)}")
    (output,) = Step("test", {}, [], Path("out"), cmd=cmd).map(count_threads, [0])
    asked, running = map(int, output.read_text().split())
    assert running <= asked == threads


def test_a_job_that_outlives_its_run_writes_nothing():
    write_script("later.pl", 'shift 2; echo "${*//JOB/1}" >queued')
    assert step("--cmd", "./later.pl").returncode == 1
    result = call("bash", "queued", env=installed())
    assert "the run that started this job has ended" in result.stderr
    assert not list(Path("exp/pitch.partial/.scratch").glob("*/*"))


def test_a_heavy_step_is_one_job_and_only_a_network_asks_for_a_gpu():
    write_script("slurm.pl", LIKE_KALDIS)
    write_script("refuse.pl", 'echo "$@" >seen')
    Path("text").mkdir()
    Path("text/text").write_text("a well um i think so\nb uh i think not\n")
    environment = {**os.environ, "HEMHAW_CMD": "./slurm.pl", "HEMHAW_CUDA_CMD": "./refuse.pl --gpu 1", "HEMHAW_NJ": "4"}
    made(step(name="train_ngram", paths=("text", "here")))
    made(step(name="train_ngram", paths=("text", "there"), env=environment))
    assert Path("seen").read_text().startswith("JOB=1:1 there.partial/log/train_ngram.JOB.log")
    assert Path("there/lm.arpa").read_bytes() == Path("here/lm.arpa").read_bytes()
    assert "--order=9" in step("--order", "9", name="train_ngram", paths=("text", "there"), env=environment).stderr
    step(name="train_rnnlm", paths=("text", "text", "rnnlm"), env=environment)
    assert Path("seen").read_text().startswith("--gpu 1 JOB=1:1")


def fake_slurm(monkeypatch, squeue, jobs_run=""):
    """Its answers are those of Slurm 22.05."""
    run_jobs = f"for n in {jobs_run}; do SLURM_ARRAY_TASK_ID=$n sh script; done"
    write_script("bin/sbatch", f'printf "%s\\n" "$@" >options; cat >script; {run_jobs}; echo 7')
    write_script("bin/squeue", f'[ -z "$SQUEUE_USERS" ] || exit 0\n{squeue}')
    write_script("bin/scancel", 'echo "$@" >cancelled')
    monkeypatch.setenv("PATH", f"{Path('bin').absolute()}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("SQUEUE_USERS", "another")


def test_kaldis_options_become_slurms(monkeypatch, tones):
    fake_slurm(monkeypatch, "echo '1|COMPLETED|None'; echo '2|COMPLETED|None'", jobs_run="1 2")
    options = ["--mem", "1G", "--gpu", "1", "--num_threads", "4", "--max-jobs-run", "3", "--time", "9", "--mem", "2G"]
    assert call(SLURM, *options, "JOB=1:2", "5%/a.JOB.log", "echo", "$(x) JOB", ">", "out.JOB").returncode == 0
    assert set(Path("options").read_text().splitlines()) == {
        *("--parsable", "--job-name=a", "--array=1-2%3", f"--output={tones}/5%%/a.%a.log", "--open-mode=append"),
        *("--mem=2G", "--gres=gpu:1", "--cpus-per-task=4", "--time=9"),
    }
    assert Path("out.2").read_text() == "$(x) 2\n"


@pytest.mark.parametrize(
    ("listed", "message"),
    [("2|TIMEOUT|TimeLimit", "TIMEOUT; raise --time"), ("N/A|CANCELLED|None", "CANCELLED before it started")],
)
def test_a_job_that_slurm_ends_is_reported(monkeypatch, listed, message):
    fake_slurm(monkeypatch, f"echo '1|COMPLETED|None'; echo '{listed}'")
    result = call(SLURM, "JOB=1:2", "log/a.JOB.log", "true")
    assert (result.returncode, result.stderr) == (1, "1 of 2 jobs failed; see log/a.2.log\n")
    assert "Slurm job 7_2" in Path("log/a.2.log").read_text()
    assert message in Path("log/a.2.log").read_text()


def test_a_silent_controller_is_waited_for_and_forgotten_jobs_are_judged_by_their_logs(monkeypatch):
    errors = "mkdir asked 2>/dev/null && echo 'Unable to contact slurm controller' || echo 'Invalid job id specified'"
    fake_slurm(monkeypatch, f"({errors}) >&2; exit 1", jobs_run="1 2")
    result = call(SLURM, "JOB=1:2", "log/a.JOB.log", "test", "JOB", "=", "1")
    assert "will try again: Unable to contact" in result.stderr
    assert result.stderr.endswith("1 of 2 jobs failed; see log/a.2.log\n")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_a_step_cancels_its_jobs(monkeypatch, stop):
    fake_slurm(monkeypatch, "echo '1|PENDING|Resources'")
    command = [RECIPE_ROOT / "steps/make_pitch.sh", "--cmd", "run_slurm.sh", "data", "out"]
    with subprocess.Popen(command, start_new_session=True, preexec_fn=hear_ctrl_c) as process:
        wait_until(Path("script").exists)
        os.killpg(process.pid, stop)
    assert process.returncode
    assert wait_until(lambda: Path("cancelled").exists() and Path("cancelled").read_text()) == "7\n"
