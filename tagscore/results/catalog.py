"""Every published table and view."""

from tagscore.results.advice import THRESHOLD_CURVE, THRESHOLDS
from tagscore.results.changes import INPUTS
from tagscore.results.errors import CONFUSIONS, EXAMPLES
from tagscore.results.findings import FINDINGS
from tagscore.results.gates import GATES
from tagscore.results.metric_tables import COMPARISONS, METRIC_CATALOG, METRICS, TOPIC_METRICS
from tagscore.results.runs import RUNS
from tagscore.results.traits import TOPIC_TRAITS, TRAITS

_DECLARED = [
    RUNS,  # comes first, since in PostgreSQL the others refer to it
    METRICS,
    TOPIC_METRICS,
    TRAITS,
    TOPIC_TRAITS,
    METRIC_CATALOG,
    FINDINGS,
    INPUTS,
    GATES,
    THRESHOLD_CURVE,
    THRESHOLDS,
    COMPARISONS,
    CONFUSIONS,
    EXAMPLES,
]
TABLES = {table.name: table for table in _DECLARED}

# In sql/views. Each may use those before it.
VIEWS = ["daily_runs", "metric_history", "latest_metrics", "latest_topics", "topic_changes"]
