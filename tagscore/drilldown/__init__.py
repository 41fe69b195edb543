"""From a number to its articles: the commands that make one pass over the archive on demand."""
