"""Find out how many cores and how much memory this process may use.

Containers and job schedulers set their limits through Linux's control groups (cgroups), which `os.cpu_count` and
psutil do not look at. Both versions of cgroups are read. On other systems their files simply do not exist.
"""

import math
import os
from contextlib import suppress
from pathlib import Path

# Where the cgroup hierarchies are mounted.
_CGROUPS = Path("/sys/fs/cgroup")
# This file lists the process's cgroups, as lines of the form `id:controllers:path`.
_MEMBERSHIP = Path("/proc/self/cgroup")


def usable_cores() -> int:
    """Count the cores that the process may run on, or fewer if a cgroup grants it less CPU time than that."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for group in _cgroup_folders("cpu"):
        version_2 = _read_limits(group / "cpu.max")
        version_1 = _read_limits(group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us")
        for quota, period in filter(None, (version_2, version_1)):
            limits.append(math.ceil(quota / period))
    return min(limits)


def usable_memory() -> int:
    """Return the smallest of the machine's memory, the cgroups' limits and the address space limit, in bytes."""
    import psutil

    limits = [int(psutil.virtual_memory().total)]
    for group in _cgroup_folders("memory"):
        limits += _read_limits(group / "memory.max")
        limits += _read_limits(group / "memory.limit_in_bytes")
    if hasattr(psutil, "RLIMIT_AS"):
        soft_limit, _ = psutil.Process().rlimit(psutil.RLIMIT_AS)  # It is -1 if there is no limit.
        limits.append(soft_limit)
    return min(limit for limit in limits if limit > 0)


def _cgroup_folders(controller: str) -> list[Path]:
    """List the folders that may hold a limit: those of the process's cgroups and of all their ancestors."""
    folders = [_CGROUPS, _CGROUPS / controller]  # a container sees its cgroup as the root
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers:  # version 2 has one hierarchy for all controllers
                mounts = {_CGROUPS}
            elif controller in controllers.split(","):
                mounts = {_CGROUPS / controllers, _CGROUPS / controller}
            else:
                continue
            group = Path(path.lstrip("/"))
            folders += [mount / ancestor for mount in mounts for ancestor in (group, *group.parents)]
    return folders


def _read_limits(*paths: Path) -> list[int]:
    """Read the numbers in the files. The list is empty if a file is missing, or says `max` or -1 for no limit."""
    with suppress(OSError, ValueError):
        numbers = [int(field) for path in paths for field in path.read_text().split()]
        return numbers if min(numbers) > 0 else []
    return []
