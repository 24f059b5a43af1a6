"""Makes characters, applies control profiles to them, and compiles one for a run.

Start at `setup.py`.
"""
