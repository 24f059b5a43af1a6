"""Finds the walkable ground from the level's triangles, a tile at a time, as Recast does.

`tiles.py` cuts the level into tiles. `raster.py` turns a tile's triangles into solid spans, and
`patches.py` turns those into patches of ground. `plains.py` does open, flat ground without either.
Nothing here casts a ray, so a tile depends on its own triangles alone.
"""
