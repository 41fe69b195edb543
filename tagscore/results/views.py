"""The views over all published runs, in SQL that both DuckDB and PostgreSQL understand."""

from tagscore.results.catalog import TABLES
from tagscore.results.table import Table
from tagscore.sql.database import query_text


def _latest(table: Table) -> str:
    """The columns are spelled out, so that a view's text changes when its table gains one."""
    sql = query_text("views/latest").replace("each_table", table.name)
    if table.open_ended:
        return sql
    return sql.replace("*", ", ".join(f'"{name}"' for name in table.columns))


# By name. Each may use those before it.
VIEWS = {
    **{
        name: query_text(f"views/{name}")
        for name in ("daily_runs", "metric_history", "latest_topics", "topic_changes")
    },
    **{f"latest_{name}": _latest(table) for name, table in TABLES.items()},
}
