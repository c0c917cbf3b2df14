import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.helpers import unix_only, write
from w2vtui import machine
from w2vtui.files.atomic import atomic_write

NESTED = {
    "proc/self/cgroup": "0::/slurm/job/step\n",
    "sys/fs/cgroup/slurm/job/step/memory.max": "max\n",
    "sys/fs/cgroup/slurm/job/memory.max": "9000\n",
    "sys/fs/cgroup/slurm/job/memory.current": "5000\n",
    "sys/fs/cgroup/slurm/job/memory.stat": "anon 3000\ninactive_file 1500\nactive_file 500\n",
    "sys/fs/cgroup/slurm/cpu.max": "50000 100000\n",
}
VERSION_1 = {
    "proc/self/cgroup": "4:memory:/job\n3:cpu,cpuacct:/job\n",
    "sys/fs/cgroup/memory/job/memory.limit_in_bytes": "9000\n",
    "sys/fs/cgroup/memory/job/memory.usage_in_bytes": "3000\n",
    "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1\n",
    "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
    "sys/fs/cgroup/cpu/job/cpu.cfs_quota_us": "100000\n",
    "sys/fs/cgroup/cpu/job/cpu.cfs_period_us": "100000\n",
}


@pytest.mark.parametrize("files", [NESTED, VERSION_1])
def test_limits_of_nested_control_groups_count_less_what_is_in_use(files, monkeypatch):
    for name, content in files.items():
        write(name, content)
    monkeypatch.setattr(machine, "_ROOT", Path())
    assert (machine.available_memory(), machine.usable_cores()) == (6000, 1)


@pytest.mark.parametrize(("is_mac", "available"), [(True, 6500), (False, 2200)])
def test_a_mac_has_room_in_all_memory_that_is_not_wired(is_mac, available, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=8000, available=2200, wired=1500))
    monkeypatch.setattr("w2vtui.system.IS_MAC", is_mac)
    monkeypatch.setattr(machine, "_ROOT", Path())
    assert machine.available_memory() == available


@unix_only
def test_a_write_syncs_the_file_and_then_its_folder(monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    with atomic_write(Path("kept")) as file:
        file.write(b"x")
    assert synced == [Path("kept").stat().st_ino, Path().stat().st_ino]
