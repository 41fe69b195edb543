"""From the tables of a run to report.html."""
