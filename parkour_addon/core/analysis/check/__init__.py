"""The level check. `verdict.py` runs it, and `findings.py` is what it reports."""
