"""Makes sense of a user's armature and clips.

Start with `bone_mapping` for armatures, and with `slots` for clips.
"""
