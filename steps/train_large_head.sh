#!/usr/bin/env bash
# Train the large detector's head on encoded examples. --help gives the arguments.
PATH="$(dirname "$0")/../.venv/bin:$PATH" exec hemhaw-step train_large_head "$@"
