"""CSV and TSV files, and the faults that leave one valid but change what it says."""

from collections.abc import Iterator

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Input, Pairs
from tagscore.inputs.columns import BATCH_CELLS, UNNAMED, find_column, first_match
from tagscore.inputs.listing import File
from tagscore.sql.database import Database

RAGGED = (
    "Its rows differ in their number of cells (a row of spaces has one) or in their line ends, "
    'or a quote is left open or written as \\" instead of "".'
)
REMEDY = (
    "Save it as UTF-8, with the header on the first line, the same number of cells in "
    'every row, and "double quotes" around cells that hold a delimiter.'
)


def read_csv(
    file: File, location: dict[str, str], database: Database, spec: Input | None
) -> Iterator[pl.DataFrame]:
    """The rows below the header, with their cells trimmed. Blank rows are left out."""
    header: dict[str, str] = {}
    batch_rows = max(1, BATCH_CELLS // max(20, database.width("inputs/csv", **location)))
    for batch in database.stream("inputs/csv", batch_rows, **location):
        cells = batch.select(pl.all().str.strip_chars().replace("", None))
        cells = cells.filter(pl.any_horizontal(pl.all().is_not_null()))
        if not header and cells.height:
            header = _header(file, cells.row(0, named=True))
            cells = cells.slice(1)
        if header:
            cells = cells.rename(header)
            _refuse_repeated_header(file, cells)
            _refuse_swallowed_rows(file, cells, spec)
            yield cells


def _header(file: File, row: dict[str, str | None]) -> dict[str, str]:
    """The name of each column, by the name that DuckDB gave it."""
    header = {key: name or f"Unnamed: {place}" for place, (key, name) in enumerate(row.items())}
    names = list(header.values())
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f'{file.path} has two columns named "{twice}". Keep one.')
    if len(names) == 1 and set(names[0]) & set(",;\t|"):
        raise InputError(
            f'{file.path} does not split into columns under its first line, "{names[0][:80]}". '
            f"{RAGGED}\n{REMEDY}"
        )
    return header


def _refuse_repeated_header(file: File, cells: pl.DataFrame) -> None:
    """Files that were joined end to end leave a row whose every cell is its column's name."""
    names = [name for name in cells.columns if not UNNAMED.fullmatch(name)]
    for name in names:
        like_its_name = f'(?i)^\ufeff?"?{pl.escape_regex(name)}"?$'
        cells = cells.filter(cells[name].str.contains(like_its_name))
        if cells.is_empty():
            return
    if len(names) > 1:
        raise InputError(f"{file.path} repeats its header among its rows. Remove that line.")


def _refuse_swallowed_rows(file: File, cells: pl.DataFrame, spec: Input | None) -> None:
    """Two stray quotes make valid CSV. A headline may span lines, but no id or topic does."""
    signs = {}  # by column: what a cell holds if it has swallowed rows
    if ".tsv" in file.name.lower():
        signs = dict.fromkeys(cells.columns, r"\n.*\t")
    one_line = [spec.article] if spec else []
    if isinstance(spec, Pairs) and "\n" not in (spec.separator or ""):
        one_line.append(spec.topic)
    for name in one_line:
        if column := find_column(name, cells.columns, file.path):
            signs[column] = r"\n"

    for column, sign in signs.items():
        if text := first_match(cells[column], sign):
            raise InputError(
                f"{file.path}: a quote makes one cell of several rows, starting with "
                f'"{text.splitlines()[0][:80]}". Close that quote on its own line, or remove it.'
            )
