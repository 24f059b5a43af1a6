"""Finds a run to a goal, and keeps routes and their results in the scene.

Start at `finding.py`.
"""
