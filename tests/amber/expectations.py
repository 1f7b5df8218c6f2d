"""Compares buffers with what a script expects. Each check returns its complaint, or None."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from devices import Image

from .formats import Format
from .script import ExpectColor, ExpectSame, ExpectValues, Tolerance

# Amber's allowance for floats when the script gives none.
DEFAULT_TOLERANCE = Tolerance(1e-6, percent=True)
# Likewise for colours: just over half a step of an 8-bit channel.
COLOR_TOLERANCE = Tolerance(0.002, percent=False)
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


def check_color(command: ExpectColor, image: Image) -> str | None:
    x, y, width, height = command.area
    if x + width > image.shape.width or y + height > image.shape.height:
        return f"the area goes past the edge of {command.image}"
    texels = image.array()[0, 0, y:y + height, x:x + width]
    actual = image.shape.texel.decode(texels.tobytes())[:, :len(command.color)]
    holds = equal(actual, np.array(command.color), command.tolerance or COLOR_TOLERANCE)
    wrong = np.flatnonzero(~holds.all(axis=1))
    if not wrong.size:
        return None
    row, column = divmod(wrong[0] // image.shape.samples, width)
    found, expected = (" ".join(f"{255 * channel:.4g}" for channel in color)
                       for color in (actual[wrong[0]], command.color))
    return (f"{command.image} at {x + column}, {y + row} is {found}, expected {expected} "
            f"({wrong.size} of {len(actual)} pixels differ)")


def check_same(command: ExpectSame, memory: bytes, other: bytes) -> str | None:
    """The buffers must be equal byte for byte."""
    if len(memory) != len(other):
        return f"{command.buffer} has {len(memory)} bytes, but {command.other} has {len(other)}"
    scalar = command.format.scalar
    bits = f"u{scalar.itemsize}"
    return complaint(command.buffer, Format(scalar), 0,
                     np.frombuffer(memory, bits) == np.frombuffer(other, bits),
                     np.frombuffer(memory, scalar), np.frombuffer(other, scalar))
