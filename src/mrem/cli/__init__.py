"""The `mrem` command."""

from mrem.cli.commands import main

__all__ = ["main"]
