"""Finds ladders, pipes, bars, zip lines and ropes in a level's triangles.

Start with `search`. It cuts the meshes into `sections`, joins the small ones into `rods`, and lets
`ladders`, `uprights` and `spans` say which of those are rails, by the `room` round them.

Inside this package, lengths are in metres divided by the character's size.
"""
