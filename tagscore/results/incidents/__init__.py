"""Faults from night to night: each stays open until its scope is seen to be well again."""
