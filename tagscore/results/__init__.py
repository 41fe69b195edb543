"""From sums to the tables of a run."""
