import os

import pytest

from multivec.base.system import machine

JOB = "slurm/uid_1000/job_42"
UNLIMITED = "9223372036854771712"
LAYOUTS = {
    "version 1 under Slurm": (
        f"9:memory:/{JOB}/step_0/task_0\n4:cpu,cpuacct:/{JOB}/step_0\n1:name=systemd:/other\n0::/\n",
        {
            "memory/memory.limit_in_bytes": UNLIMITED,
            f"memory/{JOB}/memory.limit_in_bytes": "50000000",
            f"memory/{JOB}/step_0/task_0/memory.limit_in_bytes": UNLIMITED,
            "memory/other/memory.limit_in_bytes": "1",
            f"cpu,cpuacct/{JOB}/cpu.cfs_quota_us": "250000",
            f"cpu,cpuacct/{JOB}/cpu.cfs_period_us": "100000",
            f"cpu,cpuacct/{JOB}/step_0/cpu.cfs_quota_us": "-1",
            f"cpu,cpuacct/{JOB}/step_0/cpu.cfs_period_us": "100000",
        },
    ),
    "version 1 in a container": (
        "9:memory:/docker/abc\n4:cpuacct,cpu:/docker/abc\n",
        {"memory/memory.limit_in_bytes": "50000000", "cpu/cpu.cfs_quota_us": "3", "cpu/cpu.cfs_period_us": "1"},
    ),
    "version 2": (
        "0::/jobs/one\n",
        {"jobs/memory.max": "50000000", "jobs/one/memory.max": "max", "jobs/one/cpu.max": "300000 100000"},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_limits_of_control_groups(layout, write, tmp_path, monkeypatch):
    membership, tree = LAYOUTS[layout]
    for name, content in tree.items():
        write(f"groups/{name}", content + "\n")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path / "groups")
    monkeypatch.setattr(machine, "_MEMBERSHIP", write("cgroup", membership))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert (machine.usable_cores(), machine.usable_memory()) == (3, 50_000_000)
