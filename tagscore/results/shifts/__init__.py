"""What changed on the last days: from daily sums to shifts. docs/shifts.md has the method."""
