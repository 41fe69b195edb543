"""The checks behind `findings`. Each reads what it declares, and yields what it finds."""
