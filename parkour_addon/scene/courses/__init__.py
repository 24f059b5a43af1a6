"""Levels that Parkour builds itself: the demo course with its renders, and the metrics course.

Start at `building.py`.
"""
