"""The simulation: state, inputs, settings, the step and cameras. It names no move.

`controller.py` is the step. `mode.py` and `move.py` are what a kind of move has to provide.
"""
