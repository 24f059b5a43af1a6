"""Plays one action by itself, and measures how well it fits. Start at `run.py`."""
