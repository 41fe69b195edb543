"""One evaluation from start to end. The Prefect flow and the plain run both call this."""

from datetime import date
from functools import partial
from pathlib import Path

from tagscore.configs.model import Config
from tagscore.inputs.example_columns import Examples, add_article_columns
from tagscore.inputs.inputs import Inputs, find_inputs
from tagscore.outputs.outcome import Outcome
from tagscore.outputs.postgres.loading import check_postgres, find_loaded, load_postgres
from tagscore.outputs.published import Published
from tagscore.outputs.report.page import write_report
from tagscore.outputs.retention import remove_old_runs
from tagscore.outputs.store import REPORT, check_output, list_runs, publish, write_draft
from tagscore.outputs.summary.summary import summarise
from tagscore.results.deriving import derive_tables
from tagscore.results.gates.validation import check_gates
from tagscore.results.history import History
from tagscore.results.incidents.earlier import LastSearch, read_last_search
from tagscore.runtime.jobs import Runner
from tagscore.runtime.run import start_run
from tagscore.runtime.workspace import Workspace, open_workspace
from tagscore.states.count.archive import count_archive
from tagscore.states.custom.worst_errors import WORST_ERRORS
from tagscore.states.merge.run import Sums, merge_states
from tagscore.states.store.blocks import add_up_blocks
from tagscore.states.store.counted import CountedShards


def run_pipeline(config: Config, as_of: date, runner: Runner) -> Outcome:
    check_gates(config)
    check_postgres(config)
    check_output(config.output)
    step, loaded = runner.step, find_loaded(config)
    with open_workspace(config, runner) as workspace:
        run = start_run(config.name, as_of)
        history = History(run, partial(list_runs, config.output))
        last_search = read_last_search(history) if config.has_shifts else LastSearch()
        inputs, counted, sums, examples = workspace.retrying(
            lambda: _read_and_count(workspace, config, as_of, last_search)
        )
        tables = step(
            derive_tables, run, sums, config, inputs, counted, examples, history, last_search
        )
        draft = step(write_draft, run, tables, workspace.scratch)
        summary = summarise(Published(draft))
        if config.report:
            step(write_report, draft, summary, history, Path(draft.folder, REPORT))
        published = step(publish, draft, config.output)
        workspace.cache.sweep()
        expiry = step(remove_old_runs, config, published, history, workspace.scratch, loaded)
    load_failure = step(load_postgres, config, published, expiry) if config.postgres else None
    return Outcome(published, summary, load_failure)


def _read_and_count(
    workspace: Workspace, config: Config, as_of: date, last_search: LastSearch
) -> tuple[Inputs, CountedShards, Sums, Examples]:
    """The steps that read the inputs. They start over if a file changes or storage falters."""
    step = workspace.runner.step
    inputs = step(find_inputs, workspace, config, as_of, last_search.look_back)
    counted = count_archive(workspace, config, inputs)
    counted = step(add_up_blocks, workspace, counted, inputs.calendar)
    sums = step(merge_states, workspace, config, inputs, counted)
    errors = sums.by_source(WORST_ERRORS)
    examples = step(add_article_columns, errors, inputs.example_files, workspace.scratch)
    return inputs, counted, sums, examples
