"""`keep_days`: which of a name's runs are old enough to go, and their removal from the output."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tagscore.configs.errors import RunError
from tagscore.configs.model import Config
from tagscore.outputs.store import StoredRun, published_runs, withdraw
from tagscore.results.gates.earlier import look_back, looking_back
from tagscore.results.gates.readings import Place
from tagscore.results.history import History, name_of, other_config_of
from tagscore.results.incidents.earlier import read_last_search
from tagscore.runtime.log import log
from tagscore.runtime.run import date_of


class Expiry(NamedTuple):
    name: str
    before: date
    spared: set[str]  # ids of runs that this one looked back to, or that stand in for a damaged one

    def expired(self, run_ids: Iterable[str]) -> list[str]:
        """Of all runs with that name. Each month's last one stays."""
        in_order = sorted(run_ids, key=lambda run_id: (date_of(run_id), run_id))
        last_by_month = {date_of(run_id).replace(day=1): run_id for run_id in in_order}
        kept = self.spared | set(last_by_month.values())
        return [each for each in in_order if date_of(each) < self.before and each not in kept]


def remove_old_runs(
    config: Config, published: StoredRun, history: History, scratch: Path, loaded: set[str] | None
) -> Expiry | None:
    """Returns the rule that it went by, or None if it is not this run's turn.

    Only a run for the name's latest date knows what its gates need. A date after today is not
    that, and ages no other run. With `loaded`, any other run stays until PostgreSQL has it.
    """
    today = config.date_at(datetime.now(UTC))
    if config.keep_days is None or published.as_of > today:
        return None
    try:
        runs = {run.id: run for run in published_runs(config.output) if _is_own(run, config)}
        if any(published.as_of < run.as_of <= today for run in runs.values()):
            return None
        before = published.as_of - timedelta(days=config.keep_days)
        spared = _looked_back_to(config, published, history)
        if config.dates and (taken_over_from := read_last_search(history).run_id):
            spared.add(taken_over_from)  # a rerun of this date needs its incidents
        spared |= _last_sound_of_months(runs.values(), before, published)
        expiry = Expiry(config.name, before, spared)
        for run_id in expiry.expired(runs):
            if loaded is None or run_id in loaded:
                withdraw(runs[run_id], scratch)
    except OSError as error:
        log.warning("Old runs could not be removed, so the next run tries again: %s", error)
        return None
    return expiry


def _is_own(run: StoredRun, config: Config) -> bool:
    """One whose name cannot be read is nobody's."""
    with suppress(RunError, pl.exceptions.PolarsError):
        return name_of(run) == config.name and not other_config_of(run, config)
    return False


def _last_sound_of_months(
    runs: Iterable[StoredRun], before: date, published: StoredRun
) -> set[str]:
    """For each month that may lose a run, the id of its last one that can be read."""
    by_month = defaultdict(list)
    for run in sorted(runs, key=lambda run: (run.as_of, run.id), reverse=True):
        by_month[run.as_of.replace(day=1)].append(run)
    run_ids: set[str] = set()
    for newest_first in by_month.values():
        if len(newest_first) > 1 and newest_first[-1].as_of < before:
            sound = (
                run.id for run in newest_first if run == published or not run.unreadable_files()
            )
            run_ids.update(islice(sound, 1))
    return run_ids


def _looked_back_to(config: Config, published: StoredRun, history: History) -> set[str]:
    run_ids: set[str] = set()
    for position, gate in looking_back(config).items():
        rows = published.scan("gates").filter(gate=position).select(Place._fields).collect()
        places = [Place(*row) for row in rows.rows()]
        run_ids |= look_back(gate, config, history, places, gate.earlier_runs).run_ids
    return run_ids
