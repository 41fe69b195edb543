"""From the shards' states to the run's sums."""
