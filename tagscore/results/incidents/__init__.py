"""Faults from night to night: each stays open until its cell is seen to be well again."""
