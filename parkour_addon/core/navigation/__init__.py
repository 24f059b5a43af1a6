"""Where a character can get to, and the runs that get there.

`ground/` finds the walkable regions, and `graph.py` numbers them with the holds. `reach.py` decides
what can be reached, from the gaps that the moves' envelopes span. `routing.py` has the real
controller drive a way. `explorer.py` owns all of it for one level.
"""
