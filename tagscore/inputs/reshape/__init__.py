"""From a file's own columns, in any layout, to one row per (article, topic)."""
