#!/usr/bin/env bash
# Run a large Whisper's encoder over training examples. --help gives the arguments.
PATH="$(dirname "$0")/../.venv/bin:$PATH" exec hemhaw-step encode_examples "$@"
