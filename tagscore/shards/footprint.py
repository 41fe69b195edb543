"""How much memory and disk a shard takes, told before its rows are read."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import polars as pl
import pyarrow.compute as pc

from tagscore.configs.errors import InputError
from tagscore.configs.model import TRUTH
from tagscore.inputs.rows import ATTRIBUTE, CLUSTER, VOTE_TYPES, WEIGHT, SourceFile
from tagscore.inputs.sources import Source
from tagscore.runtime.budget import SHARD, Budget, Sizes
from tagscore.runtime.cache import Manifest, digest
from tagscore.shards.dealing import BYTES_PER_ROW
from tagscore.shards.shard import Piece, Shard, read_ids

_LENGTH_BYTES = 4  # that Parquet stores with each text


class _RowFootprint(NamedTuple):
    per_row: int  # bytes of memory, while it is lined up
    for_article: float  # likewise, for the row's share of its article
    id_bytes: int  # of a usual id


@dataclass(frozen=True)
class Footprints:
    """Judged from the start of each source's first and last file, and from every file's footer."""

    by_source: dict[str, _RowFootprint]
    sizes: Sizes

    @classmethod
    def of(cls, sources: dict[str, Source], manifest: Manifest, sizes: Sizes) -> Self:
        known, manifest.id_samples = manifest.id_samples, {}
        by_source = {}
        for name, source in sources.items():
            ends = source.filled_files[:1] + source.filled_files[-1:]
            files = {digest(file.identity): file for file in ends}
            samples = {key: known.get(key) or _sample_ids(file) for key, file in files.items()}
            manifest.id_samples |= samples
            by_source[name] = _row_footprint(source, list(samples.values()), sizes)
        return cls(by_source, sizes)

    def in_memory(self, shard: Shard) -> int:
        """Its peak, while it is counted."""
        rows = {source: shard.rows_of(source) for source in shard.files}
        # Sources have their articles in common, so those count once.
        for_articles = (
            rows[source] * self.by_source[source].for_article
            + self.sizes.per_id_byte * sum(self._extra_id_bytes(source, file) for file in files)
            for source, files in shard.files.items()
        )
        return int(max(for_articles, default=0)) + self._for_rows(rows)

    def on_disk(self, source: str, file: SourceFile | Piece) -> int:
        """At most, once it is dealt out."""
        usual = file.rows * (BYTES_PER_ROW + self.by_source[source].id_bytes)
        return usual + self._extra_id_bytes(source, file)

    def count_shares(self, shard: Shard, budget: Budget) -> int:
        """Into how many it has to be split. A power of two, which seldom changes."""
        cost = self.in_memory(shard)
        if cost <= budget.per_worker:
            return 1
        return 1 << math.ceil(math.log2(cost / min(SHARD, budget.per_worker)))

    def require_room(self, shard: Shard, budget: Budget) -> None:
        """No split parts an article's rows, so one article may be too large for any worker."""
        if self.in_memory(shard) <= budget.usable:
            return
        counts = {source: _rows_by_id(files) for source, files in shard.files.items()}
        together = pl.concat(counts.values()).group_by("id").sum()
        article, total = together.sort("rows", "id").row(-1)
        rows = {
            source: int(each.filter(id=article)["rows"].sum()) for source, each in counts.items()
        }
        if (needed := self._for_rows(rows)) > budget.usable:
            raise InputError(
                f'The article "{article}" has {total:,} rows, most of them in '
                f"{max(rows, key=rows.__getitem__)}. They are counted together, which needs "
                f"{budget.setting_for(needed)}. If that id stands for many articles, give each its "
                "own, or remove those rows."
            )

    def _for_rows(self, rows: dict[str, int]) -> int:
        """Truth is lined up with one model at a time, while the other sources wait."""
        waiting = self.sizes.per_waiting_row
        more = {name: rows[name] * (self.by_source[name].per_row - waiting) for name in rows}
        return sum(rows.values()) * waiting + more.pop(TRUTH, 0) + max(more.values(), default=0)

    def _extra_id_bytes(self, source: str, file: SourceFile | Piece) -> int:
        """What its ids take beyond the usual ones."""
        usual = file.rows * (self.by_source[source].id_bytes + _LENGTH_BYTES)
        return max(0, file.id_bytes - usual)


def _sample_ids(file: SourceFile) -> tuple[float, float]:
    """The bytes of an id, and the share of rows that start a run of one id."""
    ids = next(read_ids(file))
    runs = 1 + pc.not_equal(ids[1:], ids[:-1]).true_count
    return pc.mean(pc.binary_length(ids)).as_py(), runs / len(ids)


def _row_footprint(
    source: Source, samples: list[tuple[float, float]], sizes: Sizes
) -> _RowFootprint:
    """The samples are rounded up, so that shards seldom change with them."""
    id_bytes = 16 * math.ceil(max((length for length, _ in samples), default=0) / 16)
    runs_per_row = math.ceil(8 * max((runs for _, runs in samples), default=0)) / 8
    columns = {name for file in source.files for name in file.columns}
    per_article = (
        sizes.per_article
        + sizes.per_id_byte * id_bytes
        + sizes.per_attribute * sum(name.startswith(ATTRIBUTE) for name in columns)
        + sizes.per_weight * (WEIGHT in columns)
        + sizes.per_cluster * (CLUSTER in columns)
    )
    per_row = sizes.per_row + sizes.per_score * source.scored
    per_row += sizes.per_vote * bool(columns & VOTE_TYPES.keys())
    return _RowFootprint(per_row, runs_per_row * per_article, id_bytes)


def _rows_by_id(files: list[SourceFile | Piece]) -> pl.DataFrame:
    batches = (pl.Series("id", ids) for file in files for ids in read_ids(file))
    return pl.concat(ids.value_counts(name="rows").cast({"rows": pl.Int64}) for ids in batches)
