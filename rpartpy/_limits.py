"""The largest inputs accepted. docs/limits.md states them for users."""

MAX_ROWS = 2_000_000_000
MAX_PREDICTORS = 10_000
MAX_LEVELS = 50_000
MAX_CLASSES = 1_000
MAX_FORMULA_LENGTH = 1_000_000
MAX_TOKENS = 100_000
MAX_FORMULA_WORK = 200_000  # terms, times the steps of adding and subtracting them
MAX_NESTING = 100
MAX_SAVED_BYTES = 500_000_000
# Counts stay exact in floats, and ranks times bins fit in 64 bits.
MAX_FREQUENCY_TOTAL = 10**15
