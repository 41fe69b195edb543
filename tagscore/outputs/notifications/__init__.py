"""Tells people of faults, and of their end."""
