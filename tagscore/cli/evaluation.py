"""What `evaluate` and `demo` do: run the pipeline, print its summary, and set the exit code."""

from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from tagscore.cli.options import Format
from tagscore.cli.working import FAILED, GATE_FAILED, working

if TYPE_CHECKING:
    from tagscore.outputs.outcome import Outcome


def evaluate_and_show(
    file: Path | None,
    overrides: dict[str, Any],
    as_of: date | None,
    format: Format,
    no_prefect: bool,
    verbose: bool,
    wait: float = 0,
) -> None:
    from tagscore.flows.checking import load_checked
    from tagscore.flows.pipeline import run_pipeline
    from tagscore.flows.waiting import for_waiting, when_ready
    from tagscore.outputs.notifications.notify import notifying, notifying_failure
    from tagscore.outputs.outcome import PublishedWithFaultsError
    from tagscore.outputs.terminal import say
    from tagscore.runtime.jobs import Runner

    with working(verbose):
        config = for_waiting(load_checked(file, overrides), wait)
        day = as_of or config.date_at(datetime.now(UTC))
        if no_prefect:
            attempt = partial(run_pipeline, config, day, Runner(config.dask))
            outcome = notifying(config, day, lambda: when_ready(wait, attempt))
        else:
            from tagscore.flows.evaluate import evaluate
            from tagscore.flows.tasks import reach_server

            with notifying_failure(config, day):
                reach_server()
            try:
                outcome = evaluate(str(file) if file else None, day, overrides, wait)
            except PublishedWithFaultsError as error:
                outcome = error.outcome
    _show(outcome, format)
    here, aside = f"{Path.cwd()}/", format != "text"
    say(f"\nTables  {outcome.stored.folder.removeprefix(here)}", aside=aside)
    if config.report:
        say(f"Report  {outcome.report(config).removeprefix(here)}", aside=aside)
    for fault in outcome.faults[:10]:
        say(fault, "red", aside=True)
    if outcome.faults:
        raise typer.Exit(FAILED if outcome.load_failure else GATE_FAILED)


def _show(outcome: "Outcome", format: Format) -> None:
    from tagscore.outputs.published import Published
    from tagscore.outputs.summary.formats import as_json, as_markdown
    from tagscore.outputs.terminal import Terminal, say, show_summary

    if format == "text":
        show_summary(outcome.summary, Terminal())
    elif format == "markdown":
        say(as_markdown(outcome.summary))
    else:
        say(as_json(Published(outcome.stored)))
