"""Runs a command on some cores, then prints a last line: seconds, peak megabytes, busy cores.

It is a script of its own because a child's peak memory starts at that of its parent.
"""

import os
import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    cores, *command = sys.argv[1:]
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(cores)])
    started = time.perf_counter()
    status = subprocess.call(command)
    seconds = time.perf_counter() - started
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(seconds, used.ru_maxrss * 1024 / 1e6, (used.ru_utime + used.ru_stime) / seconds)
    sys.exit(status)
