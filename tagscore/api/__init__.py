"""The Python API. `tagscore` itself exports its names."""
