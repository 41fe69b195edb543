"""A file of any format as batches of its own columns."""
