"""The benchmarks build their levels, and make their checks, with the tests' own `support`."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
