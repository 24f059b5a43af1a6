"""The properties that Parkour stores, and the helpers that all packages use for data and files.

Start at `properties.py`. `fields.py` says how a property is declared.
"""
