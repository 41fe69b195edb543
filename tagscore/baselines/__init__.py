"""Reference taggers: trained on a sample, and run over an archive."""
