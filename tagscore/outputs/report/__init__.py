"""From the tables of a run to what people read: its summary, and report.html."""
