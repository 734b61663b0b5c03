#!/usr/bin/env bash
# Set up, lint, check types and test. --slow adds the long tests; any other argument goes to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
unset PYTHONDONTWRITEBYTECODE # the tests start Python some hundreds of times
utils/setup.sh
# shellcheck source=path.sh
. ./path.sh

marks="not slow"
if [ "${1:-}" = --slow ]; then
  marks="slow or not slow"
  shift
fi

ruff check .
ruff format --check .
shellcheck --external-sources ./*.sh .ci/run conf/*.sh egs/*/*.sh steps/*.sh tests/*.sh tests/*/*.sh utils/*.sh
mypy
OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 pytest --quiet --numprocesses 2 --dist loadfile -m "$marks" "$@"
