"""Chooses few keys for a sampled motion, and proves them on an evaluated copy of the rig.

Start at `choosing.py`. `sparse.py` makes the keys that an animator polishes.
"""
