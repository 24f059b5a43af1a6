"""The limits of a character. `limits.py` searches for them, and `trial.py` tries one."""
