"""One pass through the shards and lineups of a run, which keeps their rows and publishes nothing.

It has a workspace of its own, so it neither waits for a nightly run nor changes that one's state.
"""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Self

from tagscore.configs.errors import InputError
from tagscore.configs.model import Config
from tagscore.inputs.inputs import Inputs
from tagscore.results.checks.kinds import About, codes_about
from tagscore.results.deriving import derive_one
from tagscore.results.doubts import Doubts, found_doubts, input_findings
from tagscore.results.history import History
from tagscore.runtime.entries import fetch_each
from tagscore.runtime.jobs import Runner
from tagscore.runtime.run import Run, start_run
from tagscore.runtime.workspace import Workspace, open_workspace
from tagscore.states.count.archive import count_archive
from tagscore.states.count.exports import CellChoice, Export
from tagscore.states.merge.run import merge_states
from tagscore.states.merge.totals import Totals

# What a run counts for tables that are not wanted here. No doubt rests on any of it.
_OFF = {"traits": False, "confusions": False, "shifts": False, "ranking": None, "examples": None}


@dataclass(frozen=True)
class Inquiry:
    """A config, and the run whose judged articles are meant."""

    config: Config
    run: Run

    @classmethod
    def of(cls, config: Config, as_of: date | None, since: date | None, until: date | None) -> Self:
        """`since` and `until` narrow the days that a run for `as_of` would judge."""
        if not config.predictions:
            raise InputError("This needs `predictions`. Set them in the config.")
        run = start_run(config.name, as_of or config.date_at(datetime.now(UTC)))
        dates = config.dates
        if not (since or until):
            return cls(config, run)
        if dates is None:
            raise InputError(
                "--since and --until go by the articles' dates. Name their column, as in "
                "dates: {column: date}"
            )
        first = max(filter(None, [since, dates.since]), default=None)
        last = min(filter(None, [until, dates.last_judged_day(run.as_of)]))
        if first and first > last:
            raise InputError(
                f"There is no judged day from {first} to {last}. Check --since, --until, --as-of "
                "and `dates`."
            )
        config = config.model_copy(update={"dates": dates.model_copy(update={"since": first})})
        judges_last = last + timedelta(days=dates.lag_days + dates.truth_lag_days)
        return cls(config, start_run(config.name, judges_last))

    def require_truth(self) -> None:
        if not self.config.truth:
            raise InputError("This needs `truth` or `audits`. Set one of them in the config.")

    def workspace(self, folder: Path) -> AbstractContextManager[Workspace]:
        """On this machine, in that folder."""
        here = self.config.model_copy(update={"output": str(folder), "dask": None})
        return open_workspace(here, Runner(None))

    @property
    def for_counting(self) -> Config:
        return self.config.model_copy(update=_OFF)


@dataclass(frozen=True)
class Exported:
    """By model, a file for each shard. `Export` describes their columns."""

    articles: dict[str, list[Path]]
    cells: dict[str, list[Path]]
    totals: Totals
    doubts: Doubts
    warnings: list[str]  # the others about the inputs

    @property
    def all_cells(self) -> list[Path]:
        return [file for files in self.cells.values() for file in files]

    @property
    def cautions(self) -> list[str]:
        return [*(f"In doubt: {doubt.message}" for doubt in self.doubts.findings), *self.warnings]


def export_rows(
    workspace: Workspace, inquiry: Inquiry, inputs: Inputs, cells: CellChoice | None
) -> Exported:
    """The states are counted and merged too, so that it refuses and doubts what a run would."""
    config = inquiry.for_counting
    days = {model: inputs.calendar.judged_for(model) for model in config.predictions}
    export = Export(days=days, cells=cells)
    counted = count_archive(workspace, config, inputs, export)
    sums = merge_states(workspace, config, inputs, counted)
    no_history = History(inquiry.run, list)
    findings = derive_one(input_findings, inquiry.run, sums, config, inputs, counted, no_history)
    doubts = found_doubts.derive(findings)
    warnings = [
        finding.message
        for finding in findings
        if finding.level == "warning"
        and not finding.is_doubt
        and finding.code in codes_about(About.INPUTS)
    ]

    def files_of(table: str) -> dict[str, list[Path]]:
        entries = [shard.entry for shard in counted.shards]
        return {
            model: fetch_each(entries, export.file_name(table, model), workspace.scratch)
            for model in days
        }

    cell_files = files_of("cells") if cells else {}
    return Exported(files_of("articles"), cell_files, sums.totals, doubts, warnings)
