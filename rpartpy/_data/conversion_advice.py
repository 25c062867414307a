"""The pandas call that converts a column of text without changing or losing a value.

Each function takes the texts that spell its type, and whether the column has others.
"""

import re
from os.path import commonprefix

_ZONED = re.compile(r":\d\d(?:\.\d+)? ?(?:Z|[-+]\d\d(?::?\d\d)?)$")
_PLAIN_CHARACTERS = set("0123456789.,+-eE")
_MINUS_SIGNS = set("−(")
_COERCE = ', errors="coerce"'


def advise_numbers(amounts: list[str], has_strays: bool) -> str:
    """pandas reads only plain numbers, and would turn any other amount into NaN."""
    column = "column"
    suffix = commonprefix([amount.strip()[::-1] for amount in amounts])[::-1]  # noqa: RUF071
    if unit := re.search(r"(?:[^\W\d]|°)\D*$", suffix):
        if any(amount != amount.strip() for amount in amounts):
            column += ".str.strip()"
        column += f".str.removesuffix({unit[0]!r})"
        amounts = [amount.strip().removesuffix(unit[0]) for amount in amounts]
    signs = {sign for amount in amounts for sign in amount.strip(" ")} - _PLAIN_CHARACTERS
    has_commas = any("," in amount for amount in amounts)
    points_group = any(re.search(r"\.\d{3}[.,]", amount) for amount in amounts) and not any(
        re.search(r"\.(?!\d{3}(?!\d))", amount) for amount in amounts
    )
    remedy_for_strays = ", or name the strays in na_values=" if has_strays else ""
    if (has_commas or points_group) and not unit and signs <= set(" '"):
        return f"Read the file with decimal= or thousands={remedy_for_strays}"
    separator = "." if points_group else "," if has_commas else ""
    if dropped := "".join(sorted(signs - _MINUS_SIGNS)) + separator:
        column += f'.str.replace({f"[{dropped}]"!r}, "", regex=True)'
    for sign in sorted(signs & _MINUS_SIGNS):
        column += f'.str.replace("{sign}", "-")'
    if points_group and has_commas:
        column += '.str.replace(",", ".")'
    advice = f"Convert it with pandas.to_numeric({column}{_COERCE if has_strays else ''})"
    if separator == ",":
        advice += ', but if the commas are decimal, replace them with "." first'
    return advice + remedy_for_strays


def advise_dates(dates: list[str], has_strays: bool) -> str:
    """Left to itself, pandas goes by the first value, and takes 01/02/2020 for January."""
    zone = ", utc=True" if any(_ZONED.search(date) for date in dates) else ""
    options = zone + (_COERCE if has_strays else "")
    leading = [int(found[1]) for date in dates if (found := re.match(r"(\d\d?)[-/.]\d", date))]
    if not leading:
        return f'Convert it with pandas.to_datetime(column, format="mixed"{options})'
    order = "True" if max(leading) > 12 else "<whether the day comes first>"
    call = f'pandas.to_datetime(column, format="mixed", dayfirst={order}{options})'
    if any(re.match(r"\d{4}", date) for date in dates):  # dayfirst would swap these too
        call = f'pandas.to_datetime(column, format="ISO8601"{zone}{_COERCE}).fillna({call})'
    return f"Convert it with {call}"


def advise_times(times: list[str], has_strays: bool) -> str:
    coercion = _COERCE if has_strays else ""
    return f'Convert it with pandas.to_datetime(column, format="mixed"{coercion}).dt.time'
