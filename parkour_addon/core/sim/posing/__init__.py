"""Turns a mode's pose request into a pose. Start at `poser.py`."""
