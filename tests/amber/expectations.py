"""Compares buffers with what a script expects. Each check returns its complaint, or None."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .formats import Format
from .script import ExpectSame, ExpectValues, Tolerance

# Amber's allowance for floats when the script gives none.
DEFAULT_TOLERANCE = Tolerance(1e-6, percent=True)
ORDERINGS: dict[str, np.ufunc] = {"LT": np.less, "LE": np.less_equal, "GT": np.greater,
                                  "GE": np.greater_equal}


def equal(actual: NDArray[Any], expected: NDArray[Any], tolerance: Tolerance | None) -> Any:
    """Stricter than Amber in one way: a NaN is close to nothing but a NaN."""
    if not tolerance and actual.dtype.kind != "f":
        return actual == expected
    amount, percent = tolerance or DEFAULT_TOLERANCE
    return np.isclose(actual.astype(np.float64), expected.astype(np.float64), equal_nan=True,
                      rtol=amount / 100 if percent else 0, atol=0 if percent else amount)


def complaint(name: str, layout: Format, offset: int, holds: NDArray[Any], actual: NDArray[Any],
              expected: NDArray[Any], comparison: str = "EQ") -> str | None:
    wrong = np.flatnonzero(~holds)
    if not wrong.size:
        return None
    first = wrong[0]
    relation = "" if comparison == "EQ" else f"{comparison} "
    return (f"{name} at byte {offset + layout.offsets(len(actual))[first]} is {actual[first]!s}, "
            f"expected {relation}{expected[first]!s} ({wrong.size} of {len(actual)} values differ)")


def check_values(command: ExpectValues, memory: bytes) -> str | None:
    actual = command.format.load(memory, command.offset, len(command.values))
    if command.comparison in ORDERINGS:
        holds = ORDERINGS[command.comparison](actual, command.values)
    else:
        holds = equal(actual, command.values, command.tolerance) == (command.comparison == "EQ")
    return complaint(command.buffer, command.format, command.offset, holds, actual,
                     command.values, command.comparison)


def check_same(command: ExpectSame, memory: bytes, other: bytes) -> str | None:
    """The buffers must be equal byte for byte."""
    if len(memory) != len(other):
        return f"{command.buffer} has {len(memory)} bytes, but {command.other} has {len(other)}"
    scalar = command.format.scalar
    bits = f"u{scalar.itemsize}"
    return complaint(command.buffer, Format(scalar), 0,
                     np.frombuffer(memory, bits) == np.frombuffer(other, bits),
                     np.frombuffer(memory, scalar), np.frombuffer(other, scalar))
