"""What the Python API takes in place of files."""
