"""What the commands print. Results go to stdout, and all else to stderr."""

import logging
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import polars as pl
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from tagscore.inputs.formats.spreadsheet_cells import FORMULA, without_formulas
from tagscore.outputs.summary.parts import Grid, Section, Summary
from tagscore.runtime.log import log

_MARKS = {"failed": "x", "warning": "!", "passed": "+", "info": "-"}
_COLOURS = {"failed": "red", "warning": "yellow", "passed": "green", "info": "default"}
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_QUIET_SECONDS = 10  # between lines of progress in a log file
_MOST_ROWS = 1000
_LONGEST_WORD = 20


class Terminal(Console):
    """Once its reader has gone, as `head` does, it prints into the void. The exit code stands."""

    def on_broken_pipe(self) -> None:
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


def _text(words: str, style: str = "") -> Text:
    """Users' text is neither markup nor a command to the terminal."""
    return Text(_CONTROL.sub(lambda found: ascii(found[0])[1:-1], words), style)


def say(words: str = "", style: str = "", *, aside: bool = False) -> None:
    """A line that is never broken, so that paths can be copied."""
    Terminal(stderr=aside).print(_text(words, style), soft_wrap=True)


def _table(is_number: Iterable[tuple[str, bool]], rows: list[list[str]]) -> Table:
    """A line gets too long before a number or a usual word is broken. Print it without cropping."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for place, (title, right) in enumerate(is_number):
        words = " ".join([title, *(row[place] for row in rows)]).split()
        table.add_column(
            _text(title),
            justify="right" if right else "left",
            overflow="fold",
            min_width=min(_LONGEST_WORD, max(map(cell_len, words), default=0)),
        )
    for row in rows:
        table.add_row(*map(_text, row))
    return table


def show_grid(grid: Grid, console: Console | None = None) -> None:
    columns = [(title, place >= grid.text_columns) for place, title in enumerate(grid.header)]
    (console or Terminal()).print(_table(columns, grid.rows), crop=False)


def show_summary(summary: Summary, console: Console) -> None:
    console.print(_text(summary.title, "bold"), soft_wrap=True)
    console.print(_text(summary.headline.text, f"bold {_COLOURS[summary.headline.level]}"))
    for line in summary.scope:
        console.print(_text(line), soft_wrap=True)
    for section in summary.sections:
        _show_section(section, console)
    for grid in summary.grids:
        console.print()
        show_grid(grid, console)
    if summary.remarks.notes:
        _show_section(summary.remarks, console)


def _show_section(section: Section, console: Console) -> None:
    console.print(_text(f"\n{section.title}", "bold"))
    lines = Table.grid(padding=(0, 1))
    lines.add_column()
    lines.add_column(overflow="fold")
    for note in section.notes:
        lines.add_row(Text(_MARKS[note.level], _COLOURS[note.level]), _text(note.text))
    console.print(lines)


def show_table(batches: Iterator[pl.DataFrame]) -> None:
    rows = next(batches)
    while rows.height <= _MOST_ROWS and (batch := next(batches, None)) is not None:
        rows = pl.concat([rows, batch])
    cells = [[_cell(value) for value in row] for row in rows.head(_MOST_ROWS).rows()]
    table = _table([(name, kind.is_numeric()) for name, kind in rows.schema.items()], cells)
    Console(width=None if sys.stdout.isatty() else 1000).print(table, crop=False)
    if rows.height > _MOST_ROWS:
        say(f"These are the first {_MOST_ROWS:,} rows. --format csv gives all.", aside=True)


def _cell(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def show_csv(batches: Iterable[pl.DataFrame]) -> None:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    for number, batch in enumerate(batches):
        safe = pl.DataFrame([_flat(column) for column in batch])
        safe = safe.with_columns(without_formulas(pl.col(pl.String)))
        safe = safe.rename(lambda name: re.sub(f"^({FORMULA})", r"'\1", name))
        sys.stdout.write(safe.write_csv(include_header=number == 0))


def _flat(column: pl.Series) -> pl.Series:
    """As text, if CSV has no form for its type, or if that form is users' text."""
    kind = column.dtype
    if kind.is_nested() or kind in (pl.Binary, pl.Duration, pl.Categorical, pl.Enum):
        texts = [None if value is None else str(value) for value in column.to_list()]
        return pl.Series(column.name, texts, pl.String)
    return column


def show_json(batches: Iterable[pl.DataFrame]) -> None:
    """One array of objects."""
    separator = "["
    for batch in batches:
        if batch.height:
            sys.stdout.write(separator + batch.write_json()[1:-1])
            separator = ","
    sys.stdout.write("]\n" if separator == "," else "[]\n")


class _Progress(logging.Handler):
    """A bar on a terminal; elsewhere a line now and then, so that a short run prints none."""

    def __init__(self, bar: Progress, verbose: bool) -> None:
        super().__init__()
        self.bar, self.task, self.verbose = bar, bar.add_task("Starting", total=None), verbose
        self.spoke_at = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        done, total = getattr(record, "progress", (0, None))
        words = record.getMessage() + (f" ({done:,} of {total:,})" if total else "")
        self.bar.update(self.task, description=_text(words).plain, completed=done, total=total or 1)
        is_due = self.bar.disable and time.monotonic() - self.spoke_at > _QUIET_SECONDS
        if record.levelno >= logging.WARNING or is_due or self.verbose:
            self.bar.console.print(_text(words), soft_wrap=True)
            self.spoke_at = time.monotonic()


@contextmanager
def showing_progress(verbose: bool) -> Iterator[None]:
    console = Terminal(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    is_hidden = verbose or not console.is_terminal
    with Progress(*columns, console=console, transient=True, disable=is_hidden) as bar:
        handler = _Progress(bar, verbose)
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        log.propagate = False
        try:
            yield
        finally:
            log.removeHandler(handler)
            log.propagate = True
