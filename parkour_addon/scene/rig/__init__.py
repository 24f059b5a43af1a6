"""Maps and measures an armature, and writes the core's poses to its bones.

Start at `rest_pose.py` for reading and at `pose_writer.py` for writing.
"""
