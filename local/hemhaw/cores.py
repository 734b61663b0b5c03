"""How many cores this process may use, which under taskset or a scheduler is fewer than the machine has."""

import os
import sys


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def threads_allowed() -> int:
    """As many as there are cores, unless OMP_NUM_THREADS says otherwise, as it does in a recipe's jobs."""
    given = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(given)) if given.isdecimal() else cores()
