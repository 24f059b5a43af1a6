"""Climb points and their links: storing, editing, reading, checking and generating them.

Start at `reading.py`. Generate Climb Points starts at `generation.py`, and so does Mend Points.
`stale_points.py` leaves out the points that have lost their edge.
"""
