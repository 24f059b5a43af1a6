"""Exports a level's points, links, tags and actions as JSON for an engine, and imports them.

Start at `document.py`, which is the format.
"""
