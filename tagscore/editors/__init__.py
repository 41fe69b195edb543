"""What editors should look at next: a sample to audit, unverified tags, and suspect truth."""
