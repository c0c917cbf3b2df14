"""Numbers as people write them: 1,200.50, 1 200,5 €, (30), 12%, c. 1850.

A shape is a text with each digit made 0. All the texts of one shape are read at once, as a matrix of their bytes.
"""

import re
import sys
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

POINT, COMMA = "decimal-point", "decimal-comma"
Letters = NDArray[np.uint8]  # a row for each text
_EXACT_DIGITS = 15  # in a float
_UNIT = r"(?:[$€£¥₹₩₽₺%]|[A-Z]{1,2}\$|USD|EUR|GBP|CHF|kr\.?|zł|Kč)"
_NUMBER = re.compile(
    rf"(?P<before>(?:[-+(\[~ ]|{_UNIT}|(?:c|ca|circa)\b\.?)*)"
    r"(?P<digits>[.,]?0(?:[0.,' ]*[0.])?)(?P<exponent>[eE][-+]?0{1,3})?"
    rf"(?P<after>(?:[)\]? ]|{_UNIT})*)"
)
_MARKS = {
    mark: re.compile(rf"(?:0*|(?P<grouped>0{{1,3}}(?:{between}00)*(?:{between}000)+))(?:(?P<mark>{decimal})0*)?")
    for mark, between, decimal in ((POINT, "[,' ]", r"\."), (COMMA, "[.' ]", ","))
}


def whole(letters: Letters, span: tuple[int, int]) -> NDArray[np.int64]:
    """The digits at these places, as a number. It is 0 if there are none."""
    value = np.zeros(len(letters), np.int64)
    for at in range(*span):
        value = 10 * value + (letters[:, at] - ord("0"))
    return value


def _values(letters: Letters, number: re.Match[str], marks: re.Match[str]) -> NDArray[Any]:
    start, end = number.span("digits")
    point = start + marks.start("mark") if marks["mark"] else -1
    places = [at for at in range(start, end) if number.string[at] == "0" or at == point]
    kept = np.ascontiguousarray(letters[:, [*places, *range(*number.span("exponent"))]])
    kept[kept == ord(",")] = ord(".")
    texts = kept.view(f"S{kept.shape[1]}").ravel()
    if len(places) > _EXACT_DIGITS and point < 0 and not number["exponent"]:  # long IDs would round to one float
        values = np.array([int(Decimal(text.decode())) for text in texts.tolist()], object)
        values[values > sys.float_info.max] = np.nan
    else:
        with np.errstate(over="ignore"):
            values = texts.astype(float)
        values[np.isinf(values)] = np.nan
    if marks["grouped"]:
        values[letters[:, start] == ord("0")] = np.nan  # 0,125 has no thousands
    is_year = number["digits"] == "0000"
    is_negative = "-" in number["before"] or ("(" in number["before"] and not is_year)  # as in accounts
    return -values if is_negative else values


def numbers_of(shape: str, letters: Letters) -> dict[str, NDArray[Any]]:
    """Their values by each decimal mark that fits, or under "" where the mark makes no difference."""
    if not (number := _NUMBER.fullmatch(shape)):
        return {}
    fitting = {mark: match for mark, pattern in _MARKS.items() if (match := pattern.fullmatch(number["digits"]))}
    if fitting and not set(".,") & set(number["digits"]):
        fitting = {"": fitting[POINT]}
    return {mark: _values(letters, number, match) for mark, match in fitting.items()}
