import os

import matplotlib
from hypothesis import HealthCheck, settings

# Tests run the built extension, or without one what large jobs run. test_jit.py checks the others.
os.environ.setdefault("RPARTPY_JIT", "always")
matplotlib.use("Agg")
settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
