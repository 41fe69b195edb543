"""Checks of the other runs in the output. They leave this run's numbers as they are."""

from collections.abc import Iterator

from tagscore.configs.errors import some
from tagscore.configs.model import Config
from tagscore.results.checks.finding import Finding
from tagscore.results.gates.earlier import read_ahead
from tagscore.results.history import History, other_config_of
from tagscore.results.table import derived_from
from tagscore.runtime.run import Run, is_in_the_future


@derived_from(Config, History)
def _damaged_runs(config: Config, history: History) -> Iterator[Finding]:
    read_ahead(config, history)  # gates are judged after findings, since they may name one
    if files := history.damaged_files():
        yield Finding(
            None,
            "damaged_run",
            f"An earlier run has damage, so gates and trends may pass over its date: "
            f"{some(files, 3)}. Restore that, or remove the run's folder and run its date again.",
        )


@derived_from(Run, Config, History)
def _future_runs(run: Run, config: Config, history: History) -> Iterator[Finding]:
    later = [past for past in history.runs if past.as_of > run.as_of]
    future = [past for past in later if is_in_the_future(past.as_of) and past.is_whole]
    if not future:
        return
    steps = f"remove {some((past.folder for past in future), 3)}"
    if config.postgres:
        ids = ", ".join(f"'{past.id}'" for past in future)
        steps += f", send PostgreSQL `delete from {config.postgres.namespace}.runs where run_id in "
        steps += f"({ids})`"
    yield Finding(
        None,
        "future_run",
        f"A run for {max(past.as_of for past in future)}, in the future, holds latest/ and the "
        "latest views, so dashboards do not show this one. "
        f"To withdraw it, {steps}, and run again.",
    )


@derived_from(Config, History)
def _shared_name(config: Config, history: History) -> Iterator[Finding]:
    if other := history.read_last_started(lambda past: other_config_of(past, config)):
        yield Finding(
            None,
            "shared_name",
            f'{config.file} and {other} both publish here as "{config.name}", so they replace each '
            "other's nights and mix their gates' history. Give each its own `name`.",
        )


CHECKS = (_damaged_runs, _future_runs, _shared_name)
