"""Rounds exact rational numbers to a float type."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray


def rationals(values: NDArray[Any]) -> NDArray[Any]:
    return np.array([Fraction(value) for value in values.tolist()], object)


def round_one(value: Fraction, dtype: Any, toward_zero: bool) -> float:
    info, size = np.finfo(dtype), abs(value)
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= size < Fraction(2)**exponent
    step = Fraction(2)**(max(exponent, int(info.minexp)) - int(info.nmant))
    size = (math.floor(size / step) if toward_zero else round(size / step)) * step
    largest = float(info.max)
    result = float(size) if size <= largest else largest if toward_zero else math.inf
    return -result if value < 0 else result


def rounded(values: Iterable[Fraction], dtype: Any, toward_zero: bool = False) -> NDArray[Any]:
    return np.array([round_one(value, dtype, toward_zero) for value in values], dtype)
