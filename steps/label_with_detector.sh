#!/usr/bin/env bash
# Let a neural detector label unexplained sound, for training. --help gives the arguments.
PATH="$(dirname "$0")/../.venv/bin:$PATH" exec hemhaw-step label_with_detector "$@"
