"""From the stored states to the sums of a run."""
