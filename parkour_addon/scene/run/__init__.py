"""Compiles a character and its level into a run, and steps it: for Play, scripts and the preview.

Start at `simulation.py`.
"""
