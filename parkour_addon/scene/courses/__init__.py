"""Levels that Parkour builds itself: the demo courses, the demo's renders, and the metrics course.

Start at `building.py`.
"""
