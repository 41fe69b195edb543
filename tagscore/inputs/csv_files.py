"""CSV and TSV files, and the faults that leave one valid but change what it says."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Input, Pairs
from tagscore.inputs.columns import BATCH_CELLS, UNNAMED, find_column
from tagscore.inputs.files import File
from tagscore.inputs.values import first_match, unnamed
from tagscore.runtime.budget import MB
from tagscore.runtime.series import row_numbers, stack
from tagscore.sql.database import Database

_DELIMITERS = ",;\t|"
_BYTES_PER_COLUMN = 75_000  # DuckDB holds 2,048 rows at a time, however wide they are

RAGGED = (
    'Its rows differ in their number of cells, or a quote is left open or written as \\" for "".'
)
REMEDY = (
    "Save it with the header on the first line, the same number of cells in every row, and "
    '"double quotes" around cells that hold a delimiter. If its quotes are plain characters, set '
    "`quoted: false`; if it has no header, list all of its columns in `header`."
)


def count_columns(file: File, first_line: str, memory: int) -> int:
    """About how many the file has. It is refused if DuckDB would need more memory for them."""
    columns = 1 + max(map(first_line.count, _DELIMITERS))
    if (lacking := columns * _BYTES_PER_COLUMN - memory) > 0:
        raise InputError(
            f"{file.path} has about {columns:,} columns, and reading so many takes "
            f"{math.ceil(lacking / MB):,}MB more than `memory` leaves for it. Raise `memory`, "
            "or save the table as Parquet."
        )
    return columns


def read_csv(
    file: File, text: str, database: Database, spec: Input | None, columns: int
) -> Iterator[pl.DataFrame]:
    """The rows below the header, with their cells trimmed, from that copy of the file.

    Blank rows are left out.
    """
    names = spec.header if spec else None
    is_quoted = spec is None or spec.quoted
    query = "inputs/csv_without_header" if names else "inputs/csv"
    types = {str(place): "varchar" for place in range(len(names or ()))}
    batch_rows = max(1, BATCH_CELLS // max(20, columns))
    values = {"file": text, "quote": '"' if is_quoted else "", "columns": types}
    for batch in database.stream(query, batch_rows, **values):
        cells, height = _trimmed_cells(batch, is_quoted)
        if not height:
            continue
        first_row = 0 if names else 1
        names = names or _header(file, cells.gather_every(height).to_list())
        rows = pl.DataFrame(
            {
                name: cells.slice(place * height + first_row, height - first_row)
                for place, name in enumerate(names)
            }
        )
        _refuse_repeated_header(file, rows, spec)
        _refuse_swallowed_rows(file, rows, spec)
        yield rows


def _trimmed_cells(batch: pl.DataFrame, is_quoted: bool) -> tuple[pl.Series, int]:
    """The cells of all rows but blank ones, column after column, and the number of those rows."""
    cells = stack(batch.get_columns())
    if is_quoted and cells.str.contains('"', literal=True).any():
        cells = cells.str.replace(r'^\s+"([^"]*)"\s*$', "$1")  # DuckDB keeps them after two spaces
    cells = cells.str.strip_chars()
    is_filled = (cells != "").fill_null(False)
    is_kept = is_filled.to_numpy().reshape(batch.width, batch.height).any(axis=0)
    cells = cells.set(~is_filled, None).filter(pl.Series(np.tile(is_kept, batch.width)))
    return cells, int(is_kept.sum())


def _header(file: File, row: list[str | None]) -> list[str]:
    names = [name or f"Unnamed: {place}" for place, name in enumerate(row)]
    if len(set(names)) < len(names):
        twice = next(name for name, count in Counter(names).items() if count > 1)
        raise InputError(f'{file.path} has two columns named "{twice}". Keep one.')
    if len(names) == 1 and set(names[0]) & set(_DELIMITERS):
        raise InputError(
            f'{file.path} does not split into columns under its first line, "{names[0][:80]}". '
            f"{RAGGED}\n{REMEDY}"
        )
    return names


def _refuse_repeated_header(file: File, cells: pl.DataFrame, spec: Input | None) -> None:
    """Files that were joined end to end leave a row whose every cell is its column's name."""
    names = [name for name in cells.columns if not UNNAMED.fullmatch(name)]
    rows = row_numbers(cells.height)
    for name in names:
        like_its_name = f'(?i)^\ufeff?"?{pl.escape_regex(name)}"?$'
        rows = rows.filter(unnamed(cells.get_column(name)).gather(rows).str.contains(like_its_name))
        if rows.is_empty():
            return
    # In a list of topics, one may well be called "topic".
    if len(names) > 1 or (spec and find_column(spec.article, names, file.path)):
        raise InputError(f"{file.path} repeats its header among its rows. Remove that line.")


def _refuse_swallowed_rows(file: File, cells: pl.DataFrame, spec: Input | None) -> None:
    """Two stray quotes make valid CSV. A headline may span lines, but no id or topic does."""
    signs = []  # cells, and what one of them holds if it has swallowed rows
    if ".tsv" in file.name.lower():
        signs.append((stack(list(map(unnamed, cells))), r"\n.*\t"))
    one_line = [spec.article] if spec else []
    if isinstance(spec, Pairs) and "\n" not in (spec.separator or ""):
        one_line.append(spec.topic)
    for name in one_line:
        if column := find_column(name, cells.columns, file.path):
            signs.append((cells.get_column(column), r"\n"))

    for texts, sign in signs:
        if text := first_match(texts, sign):
            raise InputError(
                f"{file.path}: a quote makes one cell of several rows, starting with "
                f'"{text.splitlines()[0][:80]}". Close that quote on its own line, or set '
                "`quoted: false`."
            )
