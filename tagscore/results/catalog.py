"""Every published table."""

from tagscore.results.advice import OPERATING_POINTS, THRESHOLD_CURVE, THRESHOLDS
from tagscore.results.calibration import CALIBRATION
from tagscore.results.changes import INPUTS
from tagscore.results.errors import CONFUSIONS, EXAMPLES
from tagscore.results.findings import FINDINGS
from tagscore.results.gates.table import GATES
from tagscore.results.group_metrics import GROUP_METRICS
from tagscore.results.incidents.tables import EARLIER_INCIDENTS, INCIDENT_DAYS, INCIDENTS, SHIFTS
from tagscore.results.metric_tables import COMPARISONS, METRIC_CATALOG, METRICS, TOPIC_METRICS
from tagscore.results.runs import RUNS
from tagscore.results.timeline import TIMELINE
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
    TIMELINE,
    SHIFTS,
    OPERATING_POINTS,
    CALIBRATION,
    GROUP_METRICS,
    INCIDENTS,
    INCIDENT_DAYS,
    EARLIER_INCIDENTS,
]
TABLES = {table.name: table for table in _DECLARED}
