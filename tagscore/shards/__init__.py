"""The second stage: where rows go, so that each shard fits a worker and has whole articles."""
