"""DuckDB queries, one per file, and the one module that runs them."""
