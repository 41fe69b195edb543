"""From tables to what readers see."""
