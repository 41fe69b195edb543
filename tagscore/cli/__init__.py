"""The command line."""

from tagscore.cli.commands import app

__all__ = ["app"]
