#!/usr/bin/env bash
# Time hemhaw beside its peers, and print the tables of docs/speed.md. --help gives the arguments.
set -euo pipefail
# shellcheck source=path.sh
. "$(dirname "$0")/../path.sh"
# One thread for every library, ours and the peers'. Without cached bytecode, each start would compile its imports.
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 NUMBA_NUM_THREADS=1
unset PYTHONDONTWRITEBYTECODE
exec python -m hemhaw.benchmarks "$@"
