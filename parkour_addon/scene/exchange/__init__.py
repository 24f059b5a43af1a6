"""Exports a level's data for an engine, as JSON or inside a .glb, and imports it.

Start at `document.py`, which is the format.
"""
