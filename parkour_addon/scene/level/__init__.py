"""Reads a scene's geometry into colliders, moves the animated ones, and builds the proxy level.

Start at `reading.py`. `parts.py` gathers what collides, and `doubts.py` finds what should not.
"""
