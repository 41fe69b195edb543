"""How much memory this process may use."""

import os
from pathlib import Path, PurePosixPath


def available_memory(root: Path = Path("/")) -> int:
    """The machine's memory, or the lowest limit of this process's cgroups and their parents."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for file in _limit_files(root):
        if file.is_file() and (limit := file.read_text().strip()).isdigit():  # else "max"
            limits.append(int(limit))
    return min(limits)


def _limit_files(root: Path) -> list[Path]:
    memberships, mount = root / "proc/self/cgroup", root / "sys/fs/cgroup"
    if not memberships.is_file():
        return []
    files = []
    for line in memberships.read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        group = PurePosixPath(path.lstrip("/"))
        groups = [group, *group.parents]
        if not controllers:  # version 2
            files += [mount / folder / "memory.max" for folder in groups]
        elif "memory" in controllers.split(","):
            files += [mount / "memory" / folder / "memory.limit_in_bytes" for folder in groups]
    return files
