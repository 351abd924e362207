"""What this process may use of the machine, container limits included."""

import math
import os
from contextlib import suppress
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")


def _own_groups() -> list[Path]:
    """The control group of this process and those above it, since each one's limit binds."""
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            if line.startswith("0::/"):
                own = Path(line.removeprefix("0::/"))
                return [_CGROUPS / group for group in (own, *own.parents)]
    return [_CGROUPS]


def _numbers(*paths: Path) -> list[int]:
    """Empty where a file is missing or says that there is no limit."""
    with suppress(OSError, ValueError):
        numbers = [int(field) for path in paths for field in path.read_text().split()]
        return numbers if min(numbers) > 0 else []
    return []


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quotas = [_numbers(group / "cpu.max") for group in _own_groups()]
    quotas.append(_numbers(_CGROUPS / "cpu/cpu.cfs_quota_us", _CGROUPS / "cpu/cpu.cfs_period_us"))
    return min([cores, *(math.ceil(quota[0] / quota[1]) for quota in quotas if quota)])


def usable_memory() -> int:
    """In bytes."""
    import psutil

    files = [*(group / "memory.max" for group in _own_groups()), _CGROUPS / "memory/memory.limit_in_bytes"]
    limits = [int(psutil.virtual_memory().total), *(limit for path in files for limit in _numbers(path))]
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return min(limit for limit in limits if limit > 0)
