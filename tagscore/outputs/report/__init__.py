"""report.html: the summary, and tables and charts to drill down from it."""
