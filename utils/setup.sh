#!/usr/bin/env bash
# Make .venv with the tested versions in constraints.txt, unless it is up to date. PYTHON chooses the interpreter.
set -euo pipefail
cd -P "$(dirname "$0")/.." >/dev/null

fail() {
  echo "setup: error: $*" >&2
  exit 1
}

# A folder made by `hemhaw init` has no source, and uses the installed package.
if [ ! -f pyproject.toml ]; then
  command -v hemhaw-step >/dev/null || fail "hemhaw is not on PATH; activate the environment that it is installed in"
  exit 0
fi

wanted="$PWD $(cat pyproject.toml constraints.txt | cksum)"
[ "$(cat .venv/installed 2>/dev/null)" != "$wanted" ] || exit 0

python=
for candidate in ${PYTHON:+"$PYTHON"} .venv/bin/python python3 python3.13 python3.12 python3.11; do
  if "$candidate" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))' 2>/dev/null; then
    python=$candidate
    break
  fi
  [ -z "${PYTHON:-}" ] || fail "PYTHON=$PYTHON is not Python 3.11, 3.12 or 3.13"
done
[ -n "$python" ] || fail "install Python 3.11, 3.12 or 3.13 (Debian: apt install python3 python3-venv), or set PYTHON"

echo "setup: installing into .venv; the first time takes several minutes" >&2
# An environment does not survive a move of the checkout.
if ! .venv/bin/pip --version >/dev/null 2>&1 || ! grep -qF "$PWD/.venv" .venv/bin/pip; then
  "$python" -c 'import os, sys; print(os.path.realpath(sys.executable))' | {
    IFS= read -r base
    "$base" -m venv --clear .venv
  } || fail "can't make a virtual environment (Debian: apt install python3-venv)"
fi
.venv/bin/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[recipe,dev]' >&2
echo "$wanted" >.venv/installed
