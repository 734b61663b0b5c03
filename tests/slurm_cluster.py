"""A real Slurm of one node, on loopback, for the slow tests. It needs root, and Debian's slurm-wlm."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from recipe_tools import call, wait_until

CONF = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=1000
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=2
JobAcctGatherParams=OverMemoryKill
KillWait=2
MinJobAge=3600
# The node's cores, memory and GPU are only numbers for the scheduler to hand out.
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=32000 Gres=gpu:1
PartitionName=all Nodes=ALL Default=YES State=UP
"""


def ask(*command):
    return call(*command).stdout.strip()


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextlib.contextmanager
def running_slurm():
    """Inside, Slurm's commands talk to this cluster and to no other."""
    host = socket.gethostname()
    if os.geteuid() or not all(map(shutil.which, ("munged", "slurmctld", "slurmd"))):
        pytest.skip("needs root and Slurm (apt install slurm-wlm)")
    if not socket.gethostbyname(host).startswith("127."):
        pytest.skip("Slurm listens on the address of the host's name, which is not on loopback here")
    with contextlib.ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home.chmod(0o755)  # as munged demands
        (home / "munge.key").touch(0o600)
        (home / "munge.key").write_bytes(os.urandom(128))
        (home / "slurm.conf").write_text(CONF.format(host=host.partition(".")[0], home=home, ports=free_ports(2)))
        (home / "gres.conf").write_text("Name=gpu File=/dev/null\n")
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("SLURM_CONF", str(home / "slurm.conf"))

        def start(*command):
            stack.callback(stack.enter_context(subprocess.Popen(command)).terminate)

        files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        start("munged", "--foreground", *(f"--{name}={home}/munge.{suffix}" for name, suffix in files.items()))
        wait_until((home / "munge.socket").exists, 10)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_until(lambda: ask("sinfo", "--noheader", "--format=%T") == "idle", 30)
        try:
            yield
        finally:
            ask("scancel", "--partition=all")
            wait_until(lambda: not ask("squeue", "--noheader"))
