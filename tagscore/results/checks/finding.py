"""A finding says in plain words what was found, and what to do."""

from typing import NamedTuple

# Every code with its level, in the order of the report: what spoils the numbers comes first.
LEVELS = {
    "missing_partition": "warning",
    "empty_file": "warning",
    "unread_table_log": "warning",
    "partial_model": "warning",
    "late_truth": "warning",
    "no_recent_articles": "warning",
    "undated_articles": "warning",
    "few_shared_ids": "warning",
    "ignored_score_column": "warning",
    "ignored_truth_column": "warning",
    "unmatched_values": "warning",
    "indicator_topics": "warning",
    "blank_cells": "warning",
    "near_duplicate_topics": "warning",
    "near_duplicate_slice_values": "warning",
    "joined_topics": "warning",
    "topics_never_true": "warning",
    "unlabelled_articles": "warning",
    "unmatched_topics": "warning",
    "scores_outside_grid": "warning",
    "shift": "warning",
    "future_run": "warning",
    "shared_name": "warning",
    "damaged_run": "warning",
    "sparsity_trap": "warning",
    "thresholds_decide": "warning",
    "better_threshold": "warning",
    "under_tagging": "warning",
    "over_tagging": "warning",
    "topics_changed": "info",
    "no_safe_threshold": "info",
    "topics_never_predicted": "info",
    "scores_cut_off": "info",
    "rows_left_out": "info",
    "duplicate_pairs": "info",
    "regrouped": "info",
}

# The warnings that the numbers are not those of the inputs as they were meant.
ABOUT_INPUTS = list(LEVELS)[: list(LEVELS).index("shift")]
ABOUT_THE_OUTPUT = ["future_run", "shared_name", "damaged_run"]


class Finding(NamedTuple):
    model: str | None  # None if it is about the whole run
    code: str
    message: str
