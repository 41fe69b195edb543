"""A shard's judged articles and cells row by row, for the commands that ask for them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import polars as pl

from tagscore.inputs.days import Days
from tagscore.inputs.rows import DAY
from tagscore.matching.model_lineup import ModelLineup
from tagscore.runtime.cache import Record
from tagscore.runtime.storage import write_batches

_BATCH_CELLS = 600_000

# The cells that are true or predicted; all that are true or have a score; or the tags that a mask
# drops.
CellChoice = Literal["tags", "scored", "unverified"]


class Export(Record):
    """It writes these tables for each model.

    `articles` has article_id, the `paired_outcomes`, day, weight, the hash of the `cluster`, and
    every attribute. `cells` is as `tagscore details` gives it.
    """

    days: dict[str, Days]  # that each model is judged on
    cells: CellChoice | None

    def file_name(self, table: str, model: str) -> str:
        return f"exported_{table}.{list(self.days).index(model)}"

    def write(self, lineup: ModelLineup, folder: Path) -> None:
        shard, model = lineup.shard, lineup.source
        is_judged = self.days[model].include(shard.attributes[DAY]) & pl.Series(shard.is_judged)
        tables = {"articles": _articles(lineup, is_judged)}
        if self.cells:
            tables["cells"] = _cells(lineup, is_judged, self.cells)
        for table, batches in tables.items():
            coded = ["model", "topic", *shard.rules.attributes]
            file = folder / self.file_name(table, model)
            write_batches(batches, file, compression="zstd", use_dictionary=coded)


def _in_batches(rows: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """At least one, so that a file without rows has its columns."""
    size = _BATCH_CELLS // rows.width
    return (rows.slice(start, size) for start in range(0, rows.height or 1, size))


def _articles(lineup: ModelLineup, is_judged: pl.Series) -> Iterator[pl.DataFrame]:
    shard = lineup.shard
    rows = lineup.paired_outcomes.select(shard.ids, pl.col("^(reference_)?(tp|fp|fn)$"))
    rows = rows.hstack(shard.attributes.select(DAY)).with_columns(
        weight=shard.weight if shard.rules.weighted else 1.0, cluster=shard.cluster_hashes
    )
    for name in shard.rules.attributes:
        rows = rows.with_columns(shard.attributes.get_column(name))
    for batch in _in_batches(rows.with_columns(is_judged=is_judged)):
        yield batch.filter("is_judged").drop("is_judged").cast({pl.Categorical: pl.String})


def _cells(lineup: ModelLineup, is_judged: pl.Series, choice: CellChoice) -> Iterator[pl.DataFrame]:
    shard, rows = lineup.shard, lineup.scored_cells
    if choice == "unverified":
        rows = lineup.unverified_tags.with_columns(is_true=None, is_predicted=True, score=None)
    is_wanted = pl.col("is_true") | pl.col("is_predicted") if choice == "tags" else True
    for batch in _in_batches(rows):
        cells = batch.filter(is_judged.gather(batch["article"]), is_wanted)
        yield cells.select(
            model=pl.lit(lineup.source),
            article_id=shard.ids.gather(cells["article"]),
            topic=shard.topic_names.gather(cells["topic"]),
            is_true="is_true",
            is_predicted="is_predicted",
            score=pl.col("score").cast(pl.Float64),
        )
