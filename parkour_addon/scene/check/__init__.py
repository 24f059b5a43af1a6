"""Check Level: what the character can reach, and whether the goals and saved routes hold.

Start at `checking.py`.
"""
