"""`python -m parkour_addon` is the `parkour` command."""

from .cli import run

run()
