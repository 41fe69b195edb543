"""Hands the rows of one big `articles` table to the packs that hold their pairs."""

import tempfile
from pathlib import Path

import polars as pl

from tagscore.configs.model import ARTICLES
from tagscore.inputs.rows import Column, Part, hash_ids, read_part, write_batches
from tagscore.runtime import storage
from tagscore.runtime.cache import digest
from tagscore.runtime.run import Run
from tagscore.shards.groups import Pack
from tagscore.shards.proof import HASHES
from tagscore.sql.database import literal_paths


def route_articles(run: Run, packs: dict[str, Pack], listed: list[Part], shown: str) -> list[Pack]:
    """The packs with their articles, and one more for the articles without any pair."""
    folder, target = Path(tempfile.mkdtemp(dir=run.scratch)), run.new_path()
    batches = (batch for part in listed for batch in read_part(part))
    hashed = (batch.with_columns(hash_ids(batch["article_id"])) for batch in batches)
    write_batches(hashed, folder / "listed.parquet")
    with run.database() as database:
        database.add_files("listed", [folder / "listed.parquet"])
        files = literal_paths(run.cache.open(key) / HASHES for key in packs)
        database.run("shards/route_articles", files=files, folder=str(folder / "routed"))
    (folder / "listed.parquet").unlink()

    routed = []
    for shard, pack in enumerate([Pack({}, runs=0), *packs.values()], -1):
        parts = _parts(folder / "routed" / f"shard={shard}", f"{target}/{shard}", shown)
        runs = (pack.runs or 0) + sum(part.rows for part in parts)
        routed.append(Pack(pack.parts | {ARTICLES: parts}, runs))
    return [pack for pack in routed if pack.rows]


def _parts(folder: Path, target: str, shown: str) -> list[Part]:
    """Stamped by content, in any order of rows, so that a grown table leaves old shards valid."""
    files = sorted(folder.glob("*.parquet"))
    if not files:
        return []
    scans = [storage.scan_file(file) for file in files]
    sums = [pl.struct(pl.all()).hash(seed).sum().alias(str(seed)) for seed in (1, 2)]
    stamp = digest(pl.concat(scans).select(pl.len(), *sums).collect().row(0))
    parts = [
        Part(
            path=f"{target}/{file.name}",
            shown=shown,
            stamp=stamp,
            partition={},
            rows=scan.select(pl.len()).collect().item(),
            columns={name: Column(name=name) for name in scan.collect_schema()},
        )
        for file, scan in zip(files, scans, strict=True)
    ]
    storage.move_folder(folder, target)
    return parts
