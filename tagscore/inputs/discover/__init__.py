"""Which files an input has, and which of them are ready to be read."""
