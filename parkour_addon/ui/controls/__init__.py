"""The keys, the gamepad and the sticks, and the preferences in which the user changes them.

Start with `bindings`, the one table of what each key does. `preferences` stores it.
"""
