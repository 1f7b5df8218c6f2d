"""The results that Vulkan allows, by "Precision and Operation of SPIR-V Instructions".

Where the table says that a precision is inherited from a formula, the formula is worked out here
on ranges, each step widening the range by its own allowance.
"""

import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any
WIDE = np.longdouble


@dataclass(frozen=True)
class Range:
    low: Array
    high: Array
    dtype: Any

    @property
    def is_half(self) -> bool:
        return bool(self.dtype == np.float16)

    def like(self, other: "Range | float") -> "Range":
        if isinstance(other, Range):
            return other
        return Range(WIDE(other), WIDE(other), self.dtype).rounded()

    def rounded(self) -> "Range":
        """Without a rounding mode either neighbour is correct, and a denormal may become zero."""
        low, high = np.array(self.low, self.dtype), np.array(self.high, self.dtype)
        low = np.where(low > self.low, np.nextafter(low, self.dtype(-np.inf)), low)
        high = np.where(high < self.high, np.nextafter(high, self.dtype(np.inf)), high)
        tiny = np.finfo(self.dtype).tiny
        return Range(np.where((low > 0) & (low < tiny), 0, low).astype(WIDE),
                     np.where((high < 0) & (high > -tiny), 0, high).astype(WIDE), self.dtype)

    def image(self, function: Callable[..., Array], *others: "Range | float") -> "Range":
        """Exact, for a function that is monotonic in each operand over these ranges."""
        ends = [(operand.low, operand.high) for operand in (self, *map(self.like, others))]
        corners = [function(*corner) for corner in itertools.product(*ends)]
        return Range(functools.reduce(np.minimum, corners), functools.reduce(np.maximum, corners),
                     self.dtype)

    def within(self, error: Array) -> "Range":
        tiny = np.finfo(self.dtype).tiny
        low, high = self.low - error, self.high + error
        return Range(np.where((low > 0) & (low < tiny), 0, low),
                     np.where((high < 0) & (high > -tiny), 0, high), self.dtype)

    def ulp(self) -> Array:
        """Doubles need be only as precise as floats, except where they are correctly rounded."""
        info = np.finfo(self.dtype if self.is_half else np.float32)
        exponent = np.frexp(np.maximum(self.magnitude(), info.tiny))[1] - 1
        return np.ldexp(WIDE(1), exponent - int(info.nmant))

    def ulps(self, count: Array) -> "Range":
        return self.within(count * self.ulp())

    def magnitude(self) -> Array:
        return np.maximum(np.abs(self.low), np.abs(self.high))

    def __add__(self, other: "Range | float") -> "Range":
        return self.image(np.add, other).rounded()

    def __sub__(self, other: "Range | float") -> "Range":
        return self.image(np.subtract, other).rounded()

    def __mul__(self, other: "Range | float") -> "Range":
        return self.image(np.multiply, other).rounded()

    def __truediv__(self, other: "Range | float") -> "Range":
        return self.image(np.divide, other).ulps(2.5)

    def __neg__(self) -> "Range":
        return Range(-self.high, -self.low, self.dtype)

    def __or__(self, other: "Range") -> "Range":
        return Range(np.minimum(self.low, other.low), np.maximum(self.high, other.high), self.dtype)


def exactly(values: Array) -> Range:
    return Range(values.astype(WIDE), values.astype(WIDE), values.dtype.type)


def exponential(function: Any, x: Range) -> Range:
    return x.image(function).ulps((1 if x.is_half else 3) + 2 * x.magnitude())


def exp(x: Range) -> Range:
    return exponential(np.exp, x)


def logarithm(function: Any, x: Range) -> Range:
    result = x.image(function)
    near_one = np.where((x.high >= 0.5) & (x.low <= 2), 2.0**(-7 if x.is_half else -21), 0)
    elsewhere = np.where((x.low < 0.5) | (x.high > 2), 3 * result.ulp(), 0)
    return result.within(np.maximum(near_one, elsewhere))


def log(x: Range) -> Range:
    return logarithm(np.log, x)


def inverse_sqrt(x: Range) -> Range:
    return x.image(lambda value: 1 / np.sqrt(value)).ulps(2)


def sqrt(x: Range) -> Range:
    return x.like(1) / inverse_sqrt(x)


def sinusoid(function: Any, x: Range) -> Range:
    return x.image(function).within(2.0**(-7 if x.is_half else -11))


def arc(angle: Range) -> Range:
    return angle.ulps(5 if angle.is_half else 4096)


def atan2(y: Range, x: Range) -> Range:
    return arc(y.image(np.arctan2, x))


def dot(a: list[Range], b: list[Range]) -> Range:
    """The terms may be added in any order."""
    sums = (functools.reduce(Range.__add__, order)
            for order in itertools.permutations([x * y for x, y in zip(a, b)]))
    return functools.reduce(Range.__or__, sums)


def smoothstep(low: Range, high: Range, x: Range) -> Range:
    t = ((x - low) / (high - low)).image(lambda value: np.clip(value, 0, 1))
    return t * t * (t.like(3) - t * 2)
