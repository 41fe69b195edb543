"""Finds every fault of a config that shows without counting anything."""

import os
import tempfile
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from tagscore.configs.errors import Faults
from tagscore.configs.load import read_config
from tagscore.configs.model import ARTICLES, AUDITS, TRUTH, Config, config_key
from tagscore.inputs.inputs import Inputs, find_inputs
from tagscore.inputs.side_tables.vocabulary import read_aliases
from tagscore.outputs.postgres.loading import check_postgres
from tagscore.outputs.store import check_output
from tagscore.results.checks import audits, editors, files, readings
from tagscore.results.checks.finding import assess
from tagscore.results.gates.validation import check_gates
from tagscore.runtime.budget import Budget
from tagscore.runtime.jobs import Runner
from tagscore.runtime.workspace import open_workspace

File = str | os.PathLike[str] | None

# Keys of an input without which its columns can still be checked.
_NOT_ABOUT_READING = ("threshold", "top_k", "since", "until", "min_precision")


def load_checked(file: File, overrides: dict[str, Any]) -> Config:
    """Like `load_config`. If it has faults, those of its gates' metrics are listed with them.

    Otherwise the pipeline finds those, so that the config can notify of them.
    """
    config, messages, _ = read_config(file, overrides, read_aliases)
    faults = Faults(messages)
    if config and messages:
        with faults.noting():
            check_gates(config)
    faults.raise_any()
    assert config
    return config


def check_config(file: File) -> list[str]:
    """Raises all faults of the config and of its inputs' columns, or else returns warnings."""
    config, messages, left_out = read_config(file, {}, read_aliases)
    faults = Faults(messages)
    if config:
        with faults.noting():
            check_gates(config)
        with faults.noting():
            check_postgres(config)
        with faults.noting():
            check_output(config.output)
        with faults.noting():
            Budget.of(config.memory)
        with faults.noting():
            inputs = _sample_inputs(_without_faulty_inputs(config, left_out))
    faults.raise_any()
    assert config
    by_check = [
        files.missing_partitions.derive(config, inputs),
        files.empty_files.derive(config, inputs),
        files.added_columns.derive(config, inputs),
        readings.ignored_scores.derive(config, inputs),
        readings.ignored_truth_column.derive(config, inputs),
        readings.failed_rows.derive(config, inputs),
        editors.unclear_answers.derive(config, inputs),
        audits.unfinished_sheets.derive(inputs),
    ]
    return [finding.message for finding in assess(config, by_check) if finding.level == "warning"]


def _sample_inputs(config: Config) -> Inputs:
    """In a workspace of its own, so that the output is left as it is."""
    with tempfile.TemporaryDirectory(prefix="tagscore-") as folder:
        elsewhere = config.model_copy(update={"output": folder, "dask": None, "memory": None})
        with open_workspace(elsewhere, Runner(None)) as workspace:
            today = config.date_at(datetime.now(UTC))
            return find_inputs(replace(workspace, only_samples=True), config, today)


def _without_faulty_inputs(config: Config, left_out: list[str]) -> Config:
    """An input that lacks some of its settings would show faults that it does not have."""
    places = [place for place in left_out if not place.endswith(_NOT_ABOUT_READING)]

    def is_faulty(key: str) -> bool:
        return any(f"{place}.".startswith(f"{key}.") for place in places)

    changes: dict[str, Any] = {
        key: None for key in (TRUTH, ARTICLES, "topics", "ranking") if is_faulty(key)
    }
    if is_faulty(AUDITS):
        changes |= {AUDITS: None, TRUTH: None}
    models = config.predictions.items()
    changes["predictions"] = {
        name: spec for name, spec in models if not is_faulty(config_key(name))
    }
    owner = ARTICLES if config.articles else TRUTH if config.truth else "predictions"
    if is_faulty(owner) or {"dates", "dates.column", "dates.format"} & set(places):
        changes |= {"slices": [], "dates": None, "examples": None}
    return config.model_copy(update=changes)
