"""A user's own Actions as clips: importing them, reading them for a run, and assigning them.

Start with `importing`, and then `reading`. `using` puts clips in the place of the built-in ones.
"""
