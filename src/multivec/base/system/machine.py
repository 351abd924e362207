"""What this process may use of the machine, container limits included."""

import math
import os
from contextlib import suppress
from pathlib import Path

_CGROUPS, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def _own_groups(controller: str) -> list[Path]:
    """This process's control groups, of versions 1 and 2, and those above them, since each one's limit binds."""
    groups = [_CGROUPS, _CGROUPS / controller]
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                own, mounts = Path(path.lstrip("/")), {controllers, controllers and controller}
                groups += [_CGROUPS / mount / group for mount in mounts for group in (own, *own.parents)]
    return groups


def _numbers(*paths: Path) -> list[int]:
    """Empty where a file is missing or says that there is no limit."""
    with suppress(OSError, ValueError):
        numbers = [int(field) for path in paths for field in path.read_text().split()]
        return numbers if min(numbers) > 0 else []
    return []


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limits = [["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]]
    quotas = [_numbers(*(group / name for name in names)) for group in _own_groups("cpu") for names in limits]
    return min([cores, *(math.ceil(quota[0] / quota[1]) for quota in quotas if quota)])


def usable_memory() -> int:
    """In bytes."""
    import psutil

    files = [group / name for group in _own_groups("memory") for name in ("memory.max", "memory.limit_in_bytes")]
    limits = [int(psutil.virtual_memory().total), *(limit for path in files for limit in _numbers(path))]
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return min(limit for limit in limits if limit > 0)
