"""A sheet of `tagscore audit`, as it comes back from a spreadsheet."""

from pathlib import Path

import polars as pl

from tagscore.configs.errors import InputError, some
from tagscore.configs.inputs import SHEET_DONE, SHEET_SEPARATOR, SHEET_WEIGHT, Sheets
from tagscore.configs.model import AUDITS
from tagscore.inputs.columns import find_column
from tagscore.inputs.discover.files import File
from tagscore.inputs.formats.reading import read_file
from tagscore.inputs.formats.spreadsheet_cells import unguarded
from tagscore.inputs.rows import WEIGHT
from tagscore.inputs.suspicions import says_not_done
from tagscore.inputs.values import UserColumn

SCHEMA = pl.Schema(
    {"row": pl.Int64, "article_id": pl.String, WEIGHT: pl.Float64}
    | {"topics": pl.List(pl.String), "is_done": pl.Boolean}
)


def read_sheet(file: File, spec: Sheets, scratch: Path) -> pl.DataFrame:
    """With that SCHEMA. Rows are numbered as a spreadsheet shows them, with the header as 1."""
    batches = [_tidy(batch, spec, file.path) for batch in read_file(file, scratch, spec, AUDITS)]
    rows = pl.concat([SCHEMA.to_frame().drop("row"), *batches])
    rows = rows.select(pl.int_range(2, pl.len() + 2).alias("row"), pl.all())
    faults = {
        "has no article_id": pl.col("article_id").is_null(),
        "has no weight from 0 up": ~(pl.col(WEIGHT).is_finite() & (pl.col(WEIGHT) >= 0)),
    }
    for words, is_faulty in faults.items():
        if (faulty := rows.filter(is_faulty.fill_null(True))).height:
            raise InputError(
                f"{file.path}: row {faulty['row'][0]} {words}. Restore it. An article that was "
                "not drawn cannot be added."
            )
    return rows


def _tidy(batch: pl.DataFrame, spec: Sheets, file: str) -> pl.DataFrame:
    def column(name: str, ids: pl.Series | None = None) -> UserColumn:
        if (found := find_column(name, batch.columns, file)) is None:
            raise InputError(
                f'{file} has no column "{name}" (it has {some(batch.columns, 12)}). `audits` takes '
                "only sheets with the header that `tagscore audit` wrote."
            )
        return UserColumn(batch.get_column(found), file, ids)

    ids = column(spec.article).as_name()
    done = column(SHEET_DONE).as_condition()
    weights = column(SHEET_WEIGHT, ids)
    try:
        weight = weights.as_amount()
    except InputError as error:
        raise InputError(f"{error} A spreadsheet may have changed it.") from None
    rows = pl.DataFrame(
        {
            "article_id": ids,
            WEIGHT: weight,
            "topics": column(spec.topic, ids).as_name().fill_null(""),
            "is_done": ~done.is_in(list(filter(says_not_done, done.unique()))),
        }
    )
    topics = pl.col("topics").str.split(SHEET_SEPARATOR)
    topics = topics.list.eval(unguarded(pl.element().str.strip_chars()))
    topics = topics.list.filter(pl.element() != "").list.unique(maintain_order=True)
    return rows.with_columns(article_id=unguarded(pl.col("article_id")), topics=topics)


def done_pairs(sheet: pl.DataFrame) -> pl.DataFrame:
    """One row per topic of a done row, which keeps its other columns. Without any, it is null."""
    rows = sheet.filter("is_done").explode("topics", empty_as_null=True)
    return rows.rename({"topics": "topic"})
