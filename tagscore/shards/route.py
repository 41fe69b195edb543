"""Hands the rows of one big `articles` table to the groups that hold their pairs."""

import tempfile
from pathlib import Path

import polars as pl

from tagscore.configs.model import ARTICLES
from tagscore.inputs.rows import Column, SourceFile, read_rows
from tagscore.runtime import storage
from tagscore.runtime.cache import digest
from tagscore.runtime.workspace import Workspace
from tagscore.shards import hashing
from tagscore.shards.groups import FileGroup
from tagscore.shards.proof import HashedGroup
from tagscore.sql.database import literal_paths


def route_articles(
    workspace: Workspace, groups: list[HashedGroup], listed: list[SourceFile], input_path: str
) -> list[FileGroup]:
    """The groups with their articles, and one more for the articles without any pair."""
    folder, target = Path(tempfile.mkdtemp(dir=workspace.scratch)), workspace.new_shared_path()
    batches = (batch for file in listed for batch in read_rows(file))
    with_hashes = (batch.with_columns(hashing.hash_ids(batch["article_id"])) for batch in batches)
    storage.write_batches(with_hashes, folder / "listed.parquet")
    with workspace.database() as database, database.using(listed=[folder / "listed.parquet"]):
        hashes = literal_paths(group.hashes for group in groups)
        database.run("shards/route_articles", files=hashes, folder=str(folder / "routed"))
    (folder / "listed.parquet").unlink()

    routed = []
    without_pairs = FileGroup({}, runs=0)
    for shard, group in enumerate([without_pairs, *(hashed.group for hashed in groups)], -1):
        files = _routed_files(folder / "routed" / f"shard={shard}", f"{target}/{shard}", input_path)
        runs = (group.runs or 0) + sum(file.rows for file in files)
        routed.append(FileGroup(group.files | {ARTICLES: files}, runs))
    return [group for group in routed if group.rows]


def _routed_files(folder: Path, target: str, input_path: str) -> list[SourceFile]:
    """Stamped by content, in any order of rows, so that a grown table leaves old shards valid."""
    paths = sorted(folder.glob("*.parquet"))
    if not paths:
        return []
    scans = [storage.scan_file(path) for path in paths]
    sums = [pl.struct(pl.all()).hash(seed).sum().alias(str(seed)) for seed in (1, 2)]
    stamp = digest(pl.concat(scans).select(pl.len(), *sums).collect().row(0))
    files = [
        SourceFile(
            path=input_path,
            parquet=f"{target}/{path.name}",
            stamp=stamp,
            partition={},
            rows=scan.select(pl.len()).collect().item(),
            columns={name: Column(name=name) for name in scan.collect_schema()},
        )
        for path, scan in zip(paths, scans, strict=True)
    ]
    storage.move_folder(folder, target)
    return files
