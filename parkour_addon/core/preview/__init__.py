"""Plays one action by itself, and measures how well it fits."""
