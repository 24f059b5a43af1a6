"""ParkourAction data-blocks: compiling them for the core, and keeping them in files.

Start at `compiling.py`.
"""
