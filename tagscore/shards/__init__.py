"""The second stage: which articles are counted together, and lining their rows up."""
