"""The motion pipeline: a clip is retargeted, blended, matched to its targets and pinned with IK.

Start with `humanoid` and `clip`. `matching` bends a clip's path, and `pins` holds its limbs.
"""
