"""Sums in, numbers out: pure Polars, with one declaration per metric."""
