"""What is counted and stored for a shard, and how it adds up to the sums of a run."""
