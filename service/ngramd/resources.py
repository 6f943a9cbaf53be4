"""What this machine or container lets us use: cores, memory and open files."""

import ctypes
import math
import os
import resource
import sys
from pathlib import Path

import psutil

_CGROUP = Path("/sys/fs/cgroup")


def available_cores(cgroup: Path = _CGROUP) -> int:
    """The cores this process may run on, within the container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [cores or 1]
    quota = _numbers(cgroup, "cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    if len(quota) == 2:
        limits.append(math.ceil(quota[0] / quota[1]))
    return min(limits)


def available_memory(cgroup: Path = _CGROUP) -> int:
    """The machine's memory in bytes, or the container's limit if that is lower."""
    limits = _numbers(cgroup, "memory.max", "memory/memory.limit_in_bytes")
    return min([psutil.virtual_memory().total, *limits])


def spare_files() -> int:
    """How many more files this process may open."""
    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return (sys.maxsize if limit == resource.RLIM_INFINITY else limit) - psutil.Process().num_fds()


def return_free_memory() -> None:
    """Give the system back what glibc's allocator keeps after large arrays are freed."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _numbers(cgroup: Path, *names: str) -> list[int]:
    """The limits in cgroup v2 or v1 files, where "max" and -1 stand for no limit."""
    files = [cgroup / name for name in names if (cgroup / name).is_file()]
    return [int(word) for file in files for word in file.read_text().split() if word.isdigit()]
