"""Run a command, and add a line of JSON with its cost to a log.

Usage: python -S meter.py LOG LABEL COMMAND...

It is a program of its own, with few imports, because a process's peak memory starts from that of its parent.
"""

import json
import os
import sys
import time

BYTES_IN_MAXRSS = 1 if sys.platform == "darwin" else 1024

if __name__ == "__main__":
    log, label, *command = sys.argv[1:]
    started = time.monotonic()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    cost = [usage.ru_utime + usage.ru_stime, time.monotonic() - started, usage.ru_maxrss * BYTES_IN_MAXRSS / 2**20]
    with open(log, "a", encoding="utf-8") as file:  # noqa: PTH123
        print(json.dumps([label, *cost]), file=file)
    sys.exit(os.waitstatus_to_exitcode(status))
