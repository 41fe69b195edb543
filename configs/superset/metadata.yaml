# A Superset export. docs/dashboards.md says how to import it.
version: 1.0.0
type: Dashboard
