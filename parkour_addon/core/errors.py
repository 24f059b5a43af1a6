"""The error for everything that a user can get wrong, and the log for what a script should know."""

import logging

log = logging.getLogger("parkour")


class ParkourError(Exception):
    """Its message names the cause and the remedy."""
