import pytest

from tagscore.runtime.limits import available_memory


@pytest.mark.parametrize(
    ("membership", "limits"),
    [
        (
            "0::/batch.slice/job",
            {"batch.slice/memory.max": 7000, "batch.slice/job/memory.max": "max"},
        ),
        (
            "0::/batch.slice/job",
            {"batch.slice/memory.max": 9000, "batch.slice/job/memory.max": 7000},
        ),
        ("0::/", {"memory.max": 7000}),
        ("5:cpu:/x\n4:memory:/docker/abc", {"memory/memory.limit_in_bytes": 7000}),
    ],
)
def test_the_lowest_limit_of_a_cgroup_or_its_parents_holds(membership, limits, tmp_path):
    files = {f"sys/fs/cgroup/{name}": limit for name, limit in limits.items()}
    for name, text in (files | {"proc/self/cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert available_memory(tmp_path) == 7000


def test_without_cgroups_it_is_the_machines_memory(tmp_path):
    assert available_memory(tmp_path) >= available_memory() > 100_000_000
