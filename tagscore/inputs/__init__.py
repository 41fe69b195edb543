"""From the files that users have to batches of canonical rows."""
