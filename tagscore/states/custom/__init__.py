"""The states that are not sums. Each module says how its state is counted and merged."""
