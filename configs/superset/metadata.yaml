# A Superset export. docs/how-to/build-dashboards.md says how to import it.
version: 1.0.0
type: Dashboard
