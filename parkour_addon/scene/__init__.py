"""Blender data in and out: reads it into the core's values, and writes the results back.

Each package imports only those before it: data, level, rig, keys, clips, actions, characters,
features, run, routes, takes, check, exchange, courses. Start at `run/simulation.py`.
"""
