"""The tables of a run, where they are stored, and how they are read back."""
