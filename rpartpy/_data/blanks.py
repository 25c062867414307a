"""Text that stands where a value is missing."""

import re

NO_ANSWER = re.compile(
    r"\W{0,3}(?:\d+\W{1,3})?(?:\?|(?:d/?k|n/?a|do ?n[o'’]?t know|unknown|missing|no answer"
    r"|not (?:applicable|answered|asked|stated)|inapplicable|refus(?:ed|al)|prefer not"
    r"|can[’']?t say)\b.*)",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"[-–—.?*]*|#?n[./]?a[.n]?|null|none|#.*!|<na>|nat|\\N", re.IGNORECASE)
# What programs write for a missing value.
MISSING_MARKS = ("", "NA", "NaN", "nan", "NaT", "<NA>", "NULL", "null", "#N/A", "\\N")


def is_blank(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(text.strip()) or NO_ANSWER.fullmatch(text))
