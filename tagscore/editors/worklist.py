"""A CSV for editors to open in a spreadsheet, and the pass over the archive that fills it."""

import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.model import ARTICLES
from tagscore.configs.section import locate
from tagscore.drilldown.one_pass import Exported, Inquiry, export_rows
from tagscore.inputs.attributes import files_with_columns
from tagscore.inputs.columns import distinct_names
from tagscore.inputs.example_columns import with_article_columns
from tagscore.inputs.formats.spreadsheet_cells import guarded, without_formulas
from tagscore.inputs.inputs import find_inputs
from tagscore.inputs.rows import ATTRIBUTE
from tagscore.object_stores import is_remote
from tagscore.runtime import scratch, storage
from tagscore.runtime.workspace import Workspace
from tagscore.states.count.exports import CellChoice

MOST_ROWS = 100_000
_ROWS_AT_A_TIME = 200  # they may hold whole texts


@dataclass(frozen=True)
class Worklist:
    """A file that was written for editors. Printed, it shows its notes and warnings.

    Attributes:
        path: The CSV.
        rows: How many rows it has.
        notes: What it holds, and what to do with it.
        warnings: Why it may be of less use than it seems.
    """

    path: str
    rows: int
    notes: list[str]
    warnings: list[str]

    def __str__(self) -> str:
        return "\n".join([*self.notes, *self.warnings])


class Chosen(NamedTuple):
    """What goes into a worklist. The users' `examples.columns` come between its columns."""

    rows: pl.DataFrame  # with article_id
    before: dict[str, pl.Expr]  # the file's columns, by name
    after: dict[str, pl.Expr]
    notes: list[str]
    warnings: list[str]


ARTICLE_ID, TOPIC = guarded(pl.col("article_id")), guarded(pl.col("topic"))


def write_worklist(
    inquiry: Inquiry, to: str, cells: CellChoice, choose: Callable[[Workspace, Exported], Chosen]
) -> Worklist:
    """`choose` gets the judged articles with those cells."""
    path = locate("--to", to)
    _require_new_file(path)

    def write_draft() -> tuple[Path, Worklist]:
        inputs = find_inputs(workspace, inquiry.for_counting, inquiry.run.as_of)
        examples = inquiry.config.examples
        names = list(dict.fromkeys(examples.columns)) if examples else []
        files = files_with_columns(inputs.sources[ARTICLES], names) if names else []
        exported = export_rows(workspace, inquiry, inputs, cells)
        chosen, draft = choose(workspace, exported), Path(workspace.new_shared_path())
        rows = with_article_columns(chosen.rows.lazy(), files, workspace.scratch)
        _write_csv(_as_cells(rows, chosen, names), draft)
        warnings = [*exported.cautions, *chosen.warnings]
        return draft, Worklist(path, chosen.rows.height, chosen.notes, warnings)

    with scratch.temporary_scratch() as folder, inquiry.workspace(folder) as workspace:
        draft, worklist = workspace.retrying(write_draft)
        _put_in_place(draft, path)
    return worklist


def require_size(size: int) -> None:
    if not (isinstance(size, int) and 1 <= size <= MOST_ROWS):
        raise InputError(f"--size: {size} is no whole number from 1 to {MOST_ROWS:,}.")


def _require_new_file(path: str) -> None:
    if not path.lower().endswith(".csv"):
        raise InputError(f"--to: {path} will be a CSV. End its name with .csv.")
    if os.path.lexists(path) or storage.is_file(path):
        raise InputError(f"{path} exists, and is left as it is. Name a new file in --to.")
    if not is_remote(path) and any(map(os.path.isfile, Path(path).parents)):
        raise InputError(f"--to: {path} would lie within a file. Name another place.")


def _as_cells(rows: pl.LazyFrame, chosen: Chosen, names: list[str]) -> Iterator[pl.DataFrame]:
    """The first batch is empty, so that a file without rows has its header."""
    ours = [*chosen.before, *chosen.after]
    titles = distinct_names({ATTRIBUTE + name: name for name in names}, ours)
    shown = {
        pl.select(without_formulas(pl.lit(title))).item(): without_formulas(
            pl.selectors.by_name(attribute).as_expr()
        )
        for attribute, title in titles.items()
    }
    cells = rows.select(**chosen.before, **shown, **chosen.after)
    yield cells.clear().collect()
    yield from cells.collect_batches(chunk_size=_ROWS_AT_A_TIME)


def _write_csv(batches: Iterator[pl.DataFrame], file: Path) -> None:
    """Without a byte-order mark, Excel does not take it for UTF-8."""
    with file.open("w", encoding="utf-8-sig", newline="") as stream:
        for number, batch in enumerate(batches):
            stream.write(batch.write_csv(include_header=number == 0))


def _put_in_place(draft: Path, path: str) -> None:
    _require_new_file(path)
    if is_remote(path):
        storage.copy_file(str(draft), path)
        return
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with draft.open("rb") as source, open(path, "xb") as target:
        try:
            shutil.copyfileobj(source, target)
            target.flush()
        except BaseException:  # half a sample must not pass for a whole one
            os.remove(path)
            raise
