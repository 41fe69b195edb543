"""CSV and TSV files, and the faults that leave one valid but change what it says."""

import math
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Input, Pairs
from tagscore.inputs.columns import BATCH_CELLS, UNNAMED, find_column
from tagscore.inputs.discover.files import File
from tagscore.inputs.values import first_match, unnamed
from tagscore.runtime.budget import MB
from tagscore.runtime.series import row_numbers, stack
from tagscore.sql.database import Database

_DELIMITERS = ",;\t|"
_NULL = r"\N"  # as databases write it
_BYTES_PER_COLUMN = 75_000  # DuckDB holds 2,048 rows at a time, however wide they are

RAGGED = (
    'Its rows differ in their number of cells, or a quote is left open or written as \\" for "".'
)
REMEDY = (
    "Save it with the header on the first line, the same number of cells in every row, and "
    '"double quotes" around cells that hold a delimiter. If its quotes are plain characters, set '
    "`quoted: false`; if it has no header, list all of its columns in `header`. A .tsv is taken to "
    "have tabs, and a file without a header commas, unless `delimiter` says otherwise."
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
    file: File,
    text: str,
    database: Database,
    spec: Input | None,
    first_lines: list[str],
    memory: int,
) -> Iterator[pl.DataFrame]:
    """The rows below the header, with their cells trimmed, from that copy of the file.

    Blank rows are left out, unless rows are numbered.
    """
    names, is_quoted = (spec.header, spec.quoted) if spec else (None, True)
    batch_rows = max(1, BATCH_CELLS // max(20, count_columns(file, first_lines[0], memory)))
    delimiter = (spec and spec.delimiter) or ("\t" if file.is_tsv else "," if names else None)
    if spec and not names:
        _refuse_lines_above_header(file, first_lines, spec)
    query = (
        "inputs/csv_without_header"
        if names
        else "inputs/csv"
        if delimiter
        else "inputs/csv_by_its_header"
    )
    types = {str(place): "varchar" for place in range(len(names or ()))}
    values = {
        "file": text,
        "quote": '"' if is_quoted else "",
        "columns": types,
        "delimiter": delimiter,
    }
    delimiters = delimiter or "".join(set(_DELIMITERS).intersection(first_lines[0]))
    for batch in database.stream(query, batch_rows, **values):
        cells, height = _trimmed_cells(batch, is_quoted, bool(spec and spec.numbered_rows))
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
        _refuse_swallowed_rows(file, rows, spec, delimiters)
        yield rows


def _refuse_lines_above_header(file: File, lines: list[str], spec: Input) -> None:
    """A title or a comment would be taken for the header, and then seem to lack a column."""
    between = f"[{re.escape(_DELIMITERS + (spec.delimiter or ''))}]"
    name = re.compile(rf'(?i)(^|{between}) *"?{re.escape(spec.article)}"? *($|{between})')
    header = next((number for number, line in enumerate(lines) if name.search(line)), None)
    if header or (header is None and re.match(r"#\s", lines[0])):
        raise InputError(
            f'{file.path} starts with a title or comment, "{lines[0].strip()[:80]}". Remove what '
            "stands above its columns' names, to have the header on the first line."
        )


def _trimmed_cells(
    batch: pl.DataFrame, is_quoted: bool, keeps_blank_rows: bool
) -> tuple[pl.Series, int]:
    """The cells of the rows that are kept, column after column, and the number of those rows."""
    cells = stack(batch.get_columns())
    if is_quoted and cells.str.contains('"', literal=True).any():
        cells = cells.str.replace(r'^\s+"([^"]*)"\s*$', "$1")  # DuckDB keeps them after two spaces
    cells = cells.str.strip_chars()
    is_filled = ((cells != "") & (cells != _NULL)).fill_null(False)
    is_kept = is_filled.to_numpy().reshape(batch.width, batch.height).any(axis=0) | keeps_blank_rows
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


def _refuse_swallowed_rows(
    file: File, cells: pl.DataFrame, spec: Input | None, delimiters: str
) -> None:
    """Two stray quotes make valid CSV, with a cell that has line breaks and delimiters.

    A headline may be like that. So may topics, if they are a list or break at their separator.
    """
    signs = []  # cells, and what one of them holds if it has swallowed rows
    if file.is_tsv:
        signs.append((stack(list(map(unnamed, cells))), r"\n.*\t"))
    if spec and (ids := find_column(spec.article, cells.columns, file.path)):
        signs.append((cells.get_column(ids), r"\n"))
    name = isinstance(spec, Pairs) and find_column(spec.topic, cells.columns, file.path)
    if (
        name
        and delimiters
        and isinstance(spec, Pairs)
        and spec.layout == "long"
        and spec.separator != "\n"
    ):
        topics, between = unnamed(cells.get_column(name)), f"[{pl.escape_regex(delimiters)}]"
        if spec.separator:
            separator = pl.escape_regex(spec.separator)
            topics = topics.str.replace_all(rf"{separator}[ \t]*\n|\n[ \t]*{separator}", " ")
        signs.append((topics, rf"(?s)\n.*{between}|{between}.*\n"))

    for texts, sign in signs:
        if text := first_match(texts, sign):
            raise InputError(
                f"{file.path}: a quote makes one cell of several rows, starting with "
                f'"{text.splitlines()[0][:80]}". Close that quote on its own line, or set '
                "`quoted: false`."
            )
