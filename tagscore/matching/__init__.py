"""The third stage: one shard in memory, with each model's rows lined up beside truth's."""
