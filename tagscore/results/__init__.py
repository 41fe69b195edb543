"""Sums in; the published tables, with the findings and the gates, out."""
