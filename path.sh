# shellcheck shell=bash
# Source this to get hemhaw and hemhaw-step on PATH, and $cmd. It works from any folder, in bash and zsh.
# In a work directory, this file and steps/ are links into the recipe.
HEMHAW_ROOT=$(cd -P "$(dirname "${BASH_SOURCE[0]:-$0}")/steps/.." >/dev/null && pwd)
export HEMHAW_ROOT PATH="$HEMHAW_ROOT/.venv/bin:$HEMHAW_ROOT/utils:$PATH" PYTHONUTF8=1
# Threads that spin while they wait make training ten times slower on a busy machine.
export OMP_WAIT_POLICY=${OMP_WAIT_POLICY:-PASSIVE}
# shellcheck source=conf/cmd.sh
. "$HEMHAW_ROOT/conf/cmd.sh"
export HEMHAW_CMD=$cmd HEMHAW_CUDA_CMD=${cuda_cmd:-$cmd}
