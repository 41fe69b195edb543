"""What a run takes over from the latest sound run of its name that looked for shifts."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

import polars as pl

from tagscore.configs.errors import RunError
from tagscore.inputs.days import LONGEST_REACH, LookBack
from tagscore.results.history import History, PastRun
from tagscore.results.incidents.incident import Status
from tagscore.results.shifts.shift import Signal


@dataclass(frozen=True)
class LastSearch:
    """Without such a run, it is empty."""

    run_id: str | None = None
    as_of: date | None = None
    incidents: list[dict[str, Any]] = field(default_factory=list)  # the earlier ones too
    days: pl.DataFrame | None = None  # its `incident_days`

    @property
    def look_back(self) -> LookBack:
        earliest = self.as_of and self.as_of - LONGEST_REACH
        first_days = [
            row["first_day"]
            for row in self.incidents
            if row["status"] != Status.ACCEPTED and row["signal"] != Signal.SLIDE
            if row["first_day"] >= earliest
        ]
        return LookBack(self.as_of, min(first_days, default=None))


def read_last_search(history: History) -> LastSearch:
    return next(filter(None, history.read_earlier_dates(_read)), LastSearch())


def _read(past: PastRun) -> LastSearch | None:
    if past.scan("runs").select(pl.first("open_incidents")).collect().item() is None:
        return None
    if files := past.cut_files():  # a table that is gone would read as one without incidents
        raise RunError(f"{files[0]} is damaged.")
    rows = pl.concat([past.scan("incidents"), past.scan("earlier_incidents")]).collect()
    return LastSearch(past.id, past.as_of, rows.to_dicts(), past.scan("incident_days").collect())
