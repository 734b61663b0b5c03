#!/usr/bin/env bash
# Copy a data directory through rooms and noise, for testing. --help gives the arguments.
PATH="$(dirname "$0")/../.venv/bin:$PATH" exec hemhaw-step degrade_data "$@"
