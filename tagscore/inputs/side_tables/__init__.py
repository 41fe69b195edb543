"""The small tables beside the tags: topics, thresholds and propensities."""
