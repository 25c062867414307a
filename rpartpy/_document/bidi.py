"""Keeping right-to-left names from reordering the numbers, operators and names around them."""

import re

# Left-to-right marks work in Office and in matplotlib's fonts, where Unicode's isolates may not.
LEFT_TO_RIGHT_MARK = "\u200e"
_LETTERS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
_RUN = f"[{_LETTERS}](?:[{_LETTERS} '\"\u200c\u200d\u200f-]*[{_LETTERS}])?"
_MARKED_RUN = re.compile(f"{LEFT_TO_RIGHT_MARK}?({_RUN}){LEFT_TO_RIGHT_MARK}?")


def isolate_right_to_left(text: str) -> str:
    """Return `mark_right_to_left` of a whole line, unless the line is one phrase."""
    return text if text.isascii() or _MARKED_RUN.fullmatch(text) else mark_right_to_left(text)


def mark_right_to_left(text: str) -> str:
    """Return `text` with a left-to-right mark on each side of every right-to-left phrase."""
    return _MARKED_RUN.sub(rf"{LEFT_TO_RIGHT_MARK}\1{LEFT_TO_RIGHT_MARK}", text)
