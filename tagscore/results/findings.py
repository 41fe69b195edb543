"""Findings: few, in plain words, and each with what to do."""

import polars as pl

from tagscore.metrics.thresholds import Advice
from tagscore.outputs.draft import Draft
from tagscore.results import data_findings, model_findings
from tagscore.results.evidence import Evidence

# Every code with its level, in the order of the report: what spoils the numbers comes first.
LEVELS = {
    "missing_partition": "warning",
    "no_recent_articles": "warning",
    "undated_articles": "warning",
    "few_shared_ids": "warning",
    "ignored_score_column": "warning",
    "near_duplicate_topics": "warning",
    "joined_topics": "warning",
    "topics_never_true": "warning",
    "unlabelled_articles": "warning",
    "unmatched_topics": "warning",
    "scores_outside_grid": "warning",
    "sparsity_trap": "warning",
    "better_threshold": "warning",
    "under_tagging": "warning",
    "over_tagging": "warning",
    "topics_changed": "info",
    "topics_never_predicted": "info",
    "scores_cut_off": "info",
    "rows_left_out": "info",
    "duplicate_pairs": "info",
    "regrouped": "info",
}


def list_findings(draft: Draft, evidence: Evidence, advice: dict[str, Advice]) -> pl.DataFrame:
    found = [
        *data_findings.find(draft.run, evidence),
        *model_findings.find(draft, evidence, advice),
    ]
    found.sort(key=lambda finding: list(LEVELS).index(finding.code))
    rows = [(*finding, LEVELS[finding.code]) for finding in found]
    schema = dict.fromkeys(["model", "code", "message", "level"], pl.String)
    return pl.DataFrame(rows, schema, orient="row")
