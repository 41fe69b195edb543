"""A run in one screen. The terminal, Markdown, Python and the page all show this one summary."""
