"""The copy in PostgreSQL. The Parquet files are the record, and this only catches up."""
