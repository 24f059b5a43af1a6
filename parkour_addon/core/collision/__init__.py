"""Questions about a level's geometry: rays, the capsule's movement, and what lies ahead.

Start with `protocol`, which is all that the core knows of a level, and then `capsule`.
"""
