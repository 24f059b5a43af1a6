"""What the simulation can tell a designer, without anyone playing.

`check/` judges a level, `metrics.py` measures a character, `preview/` plays one action, and
`bands.py` says what a list of actions covers.
"""
