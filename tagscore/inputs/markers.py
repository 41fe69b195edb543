"""Markers such as _SUCCESS, by which a job says that it has finished writing."""

from tagscore.inputs.files import File
from tagscore.runtime import storage

Folder = tuple[str, ...]  # its steps from an input's root


def with_a_marker(root: str, files: list[File], marker: str) -> set[str]:
    """The paths of the files that are ready.

    An outer marker may be from an earlier night. So one in a partition counts only if no folder
    below it has its own, and the one at the root only for partitions with no newer file.
    """
    folders: dict[Folder, list[str]] = {}
    for file in files:
        folders.setdefault(tuple(file.path[len(root) + 1 :].split("/")[:-1]), []).append(file.path)
    places = {place for folder in folders for place in _outwards(folder)}
    found = {place for place in places if storage.is_file("/".join([root, *place, marker]))}
    innermost = found - {outer for place in found for outer in _outwards(place)[1:]}
    at_root = f"{root}/{marker}"
    finished_at = storage.modified_at(at_root) if storage.is_file(at_root) else None

    def is_ready(folder: Folder) -> bool:
        if folder in found or innermost.intersection(_outwards(folder)):
            return True
        is_partition = any("=" in step for step in folder)
        if finished_at is None or not is_partition:
            return False
        return all(storage.modified_at(path) <= finished_at for path in folders[folder])

    return {path for folder in folders if is_ready(folder) for path in folders[folder]}


def _outwards(folder: Folder) -> list[Folder]:
    """The folder and its parents, up to its outermost partition, or else to the root."""
    outermost = next((depth for depth, name in enumerate(folder, 1) if "=" in name), 0)
    return [folder[:depth] for depth in range(len(folder), outermost - 1, -1)]


def why_none_is_ready(root: str, path: str, marker: str) -> str:
    if storage.is_file(f"{root}/{marker}"):
        return f"every partition of {path} has files that are newer than {root}/{marker}."
    return f"nothing in {path} has the marker {marker} yet."
