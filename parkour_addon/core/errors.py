"""The error for everything that a user can get wrong."""


class ParkourError(Exception):
    """Its message names the cause and the remedy."""
