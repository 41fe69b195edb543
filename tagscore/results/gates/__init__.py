"""Bounds that a run must keep: from its numbers and findings to the table `gates`."""
