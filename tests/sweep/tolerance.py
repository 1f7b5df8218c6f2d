"""How far a result may be from lavapipe's. docs/sweep.md gives the reasons together."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import spirv
from .outputs import Mask, Output
from .reflect import Module
from .scene import Picture, Scene
from .values import Block

#: 512 units in the last place. Vulkan allows a division 2.5, and exp2 3 + 2|x|, which pow inherits.
RELATIVE = 2.0 ** -14
#: Vulkan bounds log2 near 1 only absolutely, by 2^-21, and terms near 1 cancel to a few of these.
ABSOLUTE = 2.0 ** -20
#: Of a level of detail. Vulkan lets the scale factor lie anywhere from the greatest derivative to
#: the sum of them, and keeps as few as four bits of a given level's fraction.
DERIVED_LOD_ERROR, GIVEN_LOD_ERROR = 0.5, 2.0 ** -4
NUDGES = 24
#: Either side may be as far from the true result as a nudge moves it.
MOVEMENT_FACTOR = 2
#: A bound wider than this share of a value, or of SMALL, would show little.
LOOSEST, SMALL = 2.0 ** -6, 2.0 ** -4


class Bound:
    """The interval round each of lavapipe's values. It starts tight, and nudged runs widen it."""

    def __init__(self, expected: Output) -> None:
        self.expected = expected
        # Vulkan need not keep infinities and NaNs, and NaN is also what fills the undefined.
        self.defined: Mask = np.isfinite(expected.values)
        self._values = np.where(self.defined, expected.values, 0)
        self._rounding = expected.is_float * expected.changed * (
            RELATIVE * abs(self._values) + ABSOLUTE + expected.step)
        self._movement = np.zeros(self._values.shape)
        self._reached = np.zeros(self._values.shape, bool)

    def is_constant(self) -> bool:
        width = self._values.shape[-1]
        shown = (self.defined & self.expected.changed).reshape(-1, width)
        return all(len(np.unique(component[mask])) <= 1
                   for component, mask in zip(self._values.reshape(-1, width).T, shown.T))

    def widen(self, nudged: Output) -> None:
        """Memory that neither run wrote moved only because it was nudged itself."""
        written = self.expected.changed | nudged.changed
        self._movement = np.maximum(self._movement, np.where(written, self.error(nudged), 0))

    def forget(self, refilled: Output) -> None:
        self.defined &= refilled.values == self.expected.values

    def reach(self, actual: Output, nudged: Output) -> None:
        """Where a nudge turns our value into lavapipe's, only rounding parts the two."""
        self._reached |= self.wrong(actual) & ~self.beyond_rounding(nudged)

    def unstable(self) -> Mask:
        limit = LOOSEST * np.maximum(abs(self._values), SMALL) * self.expected.is_float
        return self._reached | (MOVEMENT_FACTOR * self._movement > limit + 2 * self.expected.step)

    def error(self, actual: Output) -> NDArray[np.float64]:
        return np.where(np.isnan(actual.values), np.inf, abs(actual.values - self._values))

    def beyond_rounding(self, actual: Output) -> Mask:
        return self.defined & (self.error(actual) > self._rounding)

    def excused(self, actual: Output) -> Mask:
        """The values that differ where nothing can be said of them."""
        return self.beyond_rounding(actual) & self.unstable()

    def wrong(self, actual: Output) -> Mask:
        beyond: Mask = self.error(actual) > self._rounding + MOVEMENT_FACTOR * self._movement
        return self.defined & ~self.unstable() & beyond


def nudge(values: NDArray[Any], random: np.random.Generator, sign: int) -> None:
    if values.dtype == np.float32:
        values *= 1 + sign * RELATIVE * random.uniform(-1, 1, values.shape).astype(np.float32)


def nudge_block(block: Block, random: np.random.Generator, sign: int) -> None:
    words = block.data.view(np.float32)
    floats = words[block.floats // 4]
    nudge(floats, random, sign)
    words[block.floats // 4] = floats
    for pointee in block.pointers.values():
        nudge_block(pointee, random, sign)


def derives_lod(module: Module) -> bool:
    gradients = 1 << spirv.number("ImageOperands", "Grad")
    return any("ImplicitLod" in op or op.endswith("ExplicitLod") and words[4] & gradients
               for op, words in module.instructions)


def nudged_scenes(module: Module, scene: Scene) -> Iterator[Scene]:
    """Copies in which each float is off by up to RELATIVE. They come in opposite pairs."""
    lod_error = DERIVED_LOD_ERROR if derives_lod(module) else GIVEN_LOD_ERROR
    for number in range(NUDGES):
        pair, sign = number // 2, 1 - number % 2 * 2
        random, nudged = np.random.default_rng(pair), copy.deepcopy(scene)
        nudged.lod_bias = sign * lod_error * (pair % 3) / 2
        for contents in [nudged.push_constants, *(each.contents for each in nudged.descriptors)]:
            if isinstance(contents, Block):
                nudge_block(contents, random, sign)
            for level in contents.levels if isinstance(contents, Picture) else ():
                nudge(level, random, sign)
        for rows in nudged.inputs.values():
            nudge(rows, random, sign)
        yield nudged
