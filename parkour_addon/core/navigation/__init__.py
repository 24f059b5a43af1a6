"""Where a character can get to, and the runs that get there.

`explorer.py` builds the graph from what the moves propose, `search.py` finds a way through it, and
`routing.py` has the real controller drive that way.
"""
