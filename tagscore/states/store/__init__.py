"""How states lie in the cache: in files, by day, and added up in blocks."""
