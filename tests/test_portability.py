"""What macOS lacks: its bash is 3.2, its tools are BSD's, and its Python has no Linux-only calls.

This reads the source. It is no substitute for a run on a Mac.
"""

import re

import pytest

from hemhaw.config import RECIPE_ROOT

PATTERNS = ("*.sh", "conf/*.sh", "egs/*/*.sh", "steps/*.sh", "tests/**/*.sh", "utils/*.sh")
SCRIPTS = [path for pattern in PATTERNS for path in RECIPE_ROOT.glob(pattern)]
# Each pattern, with a line that it must catch.
NOT_ON_MACOS = {
    r"\b(declare|local|typeset) +-\w*[Aglnu]": "declare -A table",
    r"\b(mapfile|readarray|coproc|compopt)\b": "mapfile -t lines",
    r"\$\{[\w@*]+(\[[^]]*\])?(\^|,|@[A-Za-z])": "${name,,}",
    r"\$\{\w+\[-": "${list[-1]}",
    r"\$\{\w+:\w*:-\d": "${name:0:-1}",
    r"\$\{[@*]\}|\b\w+=\(\)": "list=()",  # under set -u, bash 3.2 takes what is empty to be unset
    r"\|&|&>>|;;?&": "a |& b",
    r"\{\w+\.\.\w+\.\.\w+\}|\{0\d+\.\.": "{01..10}",
    r"\[ +-v |\bwait +-|\bread +-\w*[iN]|%\(.*\)T|\{\w+\}[<>]|\\u[0-9a-fA-F]{4}": "wait -n",
    r"\b(globstar|lastpipe|inherit_errexit|BASHPID|EPOCH\w+|SRANDOM)\b": "shopt -s globstar",
    r"=~ +[\"']|\$\([^)]*\bcase\b|(\.|source) +<\(": ". <(env)",
    r"(^|[|;&(] *)(nproc|realpath|flock|timeout|tac|shuf|md5sum|sha\d+sum|stat|free|taskset|setsid)\b": "n=$(nproc)",
    r"\b(readlink +-[fem]|date +-d|grep +-\w*P|ln +-\w*[rT]|(cp|mv) +-\w*[tTu]|head +-[nc] *-|du +-\w*b)": "ln -sr a b",
    r"\bsed +(-\w*[irz]|.*\\[+?|swb])": "sed -i s/a/b/ file",
    r"\b(cat|cp|mv|rm|ln|ls|mkdir|mktemp|touch|sed|sort|head|tail|cut|tr|wc|xargs|dirname|env) +--\w": "cp --parents",
    r"\bfind .*-(printf|regextype)|/proc/": "cat /proc/cpuinfo",
}
LINUX_ONLY = re.compile(
    r"os\.(sched_\w+|posix_f\w+|fdatasync|pipe2|memfd_create|pidfd_open|\w+xattr|O_TMPFILE|O_DIRECT\b|copy_file_range)"
    r"|signal\.(SIGRT|sigtimedwait|sigwaitinfo)|select\.epoll|resource\.prlimit|/proc/|/dev/shm|/sys/"
)


@pytest.mark.parametrize(("pattern", "example"), NOT_ON_MACOS.items(), ids=NOT_ON_MACOS.values())
def test_the_scripts_keep_to_bash_3_and_bsd_tools(pattern, example):
    assert re.search(pattern, example)
    lines = [(path.name, line.strip()) for path in SCRIPTS for line in path.read_text().splitlines()]
    assert [(name, line) for name, line in lines if not line.startswith("#") and re.search(pattern, line)] == []


def test_linux_only_calls_are_guarded():
    package = RECIPE_ROOT / "local/hemhaw"
    sources = [path for path in package.rglob("*.py") if path.parent.name not in ("benchmarks", "peers")]
    lines = [(path.name, line) for path in sources for line in path.read_text().splitlines()]
    assert [(name, line) for name, line in lines if LINUX_ONLY.search(line) and "sys.platform" not in line] == []
