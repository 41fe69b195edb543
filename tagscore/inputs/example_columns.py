"""Gives examples the columns of their articles. These may be whole texts, so they stay on disk."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pyarrow as pa

from tagscore.inputs.rows import SourceFile, read_rows
from tagscore.runtime import streams
from tagscore.runtime.storage import scan_file, write_batches

_PAGE_BYTES = 2_000_000  # a page is the examples that are in memory at once


@dataclass(frozen=True)
class Examples:
    """All models' worst errors, with each column of `examples.columns` as an attribute."""

    rows: pl.LazyFrame | None  # None if examples are off


def add_article_columns(
    by_model: dict[str, pl.LazyFrame], files: list[SourceFile], scratch: Path
) -> Examples:
    if not by_model:
        return Examples(None)
    rows = pl.concat(by_model[model] for model in sorted(by_model))
    return Examples(with_article_columns(rows, files, scratch))


def with_article_columns(
    rows: pl.LazyFrame, files: list[SourceFile], scratch: Path
) -> pl.LazyFrame:
    """The rows keep their order. Of an article that is listed twice, the least value shows."""
    if not files:
        return rows

    folder, examples = Path(tempfile.mkdtemp(dir=scratch)), rows.collect()
    found, result = folder / "found", folder / "examples.parquet"
    ids = examples.select("article_id").unique()
    article_bytes = 1 + _find_articles(ids, files, found) // max(1, ids.height)
    pages = list(examples.iter_slices(max(1, _PAGE_BYTES // article_bytes))) or [examples]
    _deal_to_pages(found, pages, folder)
    no_articles = pl.DataFrame(schema=dict.fromkeys(files[0].columns, pl.String))
    write_batches(_join_pages(pages, folder, no_articles), result)
    return scan_file(result)


def _find_articles(ids: pl.DataFrame, files: list[SourceFile], found: Path) -> int:
    """Write the files' rows for those ids, and return their size."""
    size = 0
    for batch in (batch for file in files for batch in read_rows(file)):
        numbered = pl.DataFrame(batch.select(["article_id"])).with_row_index()
        rows = batch.take(numbered.join(ids, on="article_id", how="semi")["index"].to_arrow())
        if len(rows):
            streams.append(pa.table(rows), found)
            size += rows.nbytes
    return size


def _deal_to_pages(found: Path, pages: list[pl.DataFrame], folder: Path) -> None:
    """Write the articles that each page shows to a file, which is named by the page's number."""
    if len(pages) == 1 and found.exists():  # the usual case, which needs no dealing
        found.rename(folder / "0")
        return
    wanted = pl.concat(
        page.select(pl.col("article_id").unique(), page=number) for number, page in enumerate(pages)
    )
    for batch in streams.read_local(found):
        dealt = pl.DataFrame(batch).join(wanted, on="article_id")
        for (number,), rows in dealt.partition_by("page", as_dict=True, include_key=False).items():
            streams.append(rows.to_arrow(), folder / str(number))


def _join_pages(
    pages: list[pl.DataFrame], folder: Path, no_articles: pl.DataFrame
) -> Iterator[pl.DataFrame]:
    for number, page in enumerate(pages):
        batches = map(pl.DataFrame, streams.read_local(folder / str(number)))
        articles = pl.concat([no_articles, *batches]).group_by("article_id").min()
        yield page.join(articles, on="article_id", how="left", maintain_order="left")
