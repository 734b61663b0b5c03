#!/usr/bin/env bash
# Make a pack of the large detector. --help gives the arguments.
PATH="$(dirname "$0")/../.venv/bin:$PATH" exec hemhaw-step pack_large "$@"
