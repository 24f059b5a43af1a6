"""Keeps recorded runs in the .blend, replays them, and bakes them into Actions.

Start at `store.py`, or at `bake.py`.
"""
