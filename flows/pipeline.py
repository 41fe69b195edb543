"""One evaluation from start to end. The Prefect flow and the plain run both call this."""

import errno
import time
from dataclasses import dataclass
from datetime import date, timedelta

from tagscore.configs.model import Config
from tagscore.inputs.arrivals import check_arrivals
from tagscore.inputs.inputs import find_inputs
from tagscore.outputs.postgres import check_postgres, load_postgres
from tagscore.outputs.report.page import write_report
from tagscore.outputs.store import StoredRun, check_output, publish
from tagscore.outputs.summary import Summary, summarise
from tagscore.results.deriving import derive_tables
from tagscore.results.evidence import Evidence
from tagscore.results.examples import example_parts, look_up_examples
from tagscore.results.gates import check_gates
from tagscore.runtime.jobs import Runner
from tagscore.runtime.run import Run, log, open_run
from tagscore.shards.plan import plan_shards
from tagscore.states.counting import count_shards
from tagscore.states.merging import merge_states

_RETRY_SECONDS = (1, 5)
_LASTING = {errno.EACCES, errno.EPERM, errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG}


@dataclass(frozen=True)
class Outcome:
    stored: StoredRun
    summary: Summary
    load_failure: str | None  # why PostgreSQL lacks the run, which is published all the same

    @property
    def faults(self) -> list[str]:
        return [*self.summary.failures, *filter(None, [self.load_failure])]


class PublishedWithFaultsError(Exception):
    """Fails a flow run whose tables are published."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome)
        self.outcome = outcome

    def __str__(self) -> str:
        return " ".join(self.outcome.faults[:10])


def run_pipeline(config: Config, as_of: date, runner: Runner) -> Outcome:
    check_gates(config)
    check_postgres(config)
    check_output(config)
    if as_of > date.today() + timedelta(days=1):
        log.warning("%s is in the future, so later runs will not replace it as the latest.", as_of)
    step = runner.step
    with open_run(config, as_of, runner) as run:
        evidence = _retrying(run)
        draft = step(derive_tables, run, evidence)
        summary = summarise(draft)
        if config.report:
            step(write_report, draft, summary)
        stored = step(publish, run, draft.folder)
        run.cache.sweep()
        return Outcome(stored, summary, step(load_postgres, config) if config.postgres else None)


def _gather_evidence(run: Run) -> Evidence:
    step = run.runner.step
    inputs = step(find_inputs, run)
    described = example_parts(run.config, inputs)
    missing = check_arrivals(run, inputs)
    plan = step(plan_shards, run, inputs)
    states = step(count_shards, run, inputs, plan)
    sums = step(merge_states, run, inputs, states)
    examples = None if sums.examples is None else look_up_examples(sums.examples, described)
    return Evidence(inputs, missing, plan, states, sums, examples)


def _retrying(run: Run) -> Evidence:
    """Start over from the listing, since a file may have changed. Finished shards are kept."""
    for seconds in _RETRY_SECONDS:
        try:
            return _gather_evidence(run)
        except OSError as error:
            if error.errno in _LASTING or "ACCESS_DENIED" in str(error):
                raise
            log.warning("%s. Trying again in %d s.", error.strerror or error, seconds)
            time.sleep(seconds)
            run.cache.recheck()
    return _gather_evidence(run)
