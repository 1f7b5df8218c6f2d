"""What a run leaves behind, as numbers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from devices import Image

from .values import Block

Mask = NDArray[np.bool_]


class Output(NamedTuple):
    values: NDArray[np.float64]  #: exact for 32-bit integers too; components are the last axis
    is_float: Mask
    changed: Mask  #: False where a pixel was discarded, or memory is as it was
    step: float = 0.0  #: between the values of a format narrower than a float


Outputs = dict[str, Output]


def widen(words: NDArray[np.uint32], is_float: Mask) -> NDArray[np.float64]:
    with np.errstate(invalid="ignore"):
        return np.where(is_float, words.view(np.float32).astype(np.float64), words)


def vertex_output(words: NDArray[Any], dtype: str) -> Output:
    is_float = np.full(words.shape, dtype == "f4")
    return Output(widen(words.view(np.uint32), is_float), is_float, np.ones(words.shape, bool))


def buffer_output(block: Block, before: bytes, after: bytes) -> Output:
    """Where the type is unknown, a word that looks like a float of ordinary size is one."""
    words, old = (np.frombuffer(data, np.uint32).reshape(-1, 1) for data in (after, before))
    is_float = np.zeros(words.shape, bool)
    is_float[block.floats // 4] = True
    if not block.typed:
        is_float = abs((words >> 23 & 0xff).astype(int) - 127) < 32
    return Output(widen(words, is_float), is_float, words != old)


def texel_values(image: Image, channels: slice) -> NDArray[np.float64]:
    """Without the axes that the image does not have."""
    with np.errstate(invalid="ignore"):
        values = image.values()[..., :len(image.shape.texel.channels)][..., channels]
    axes = [size for size in values.shape[:-1] if size > 1]
    return values.astype(np.float64).reshape(*axes, -1)


def image_output(image: Image, channels: slice, before: NDArray[np.float64]) -> Output:
    """Vulkan lets a conversion to a narrow format round either way."""
    texel, values = image.shape.texel, texel_values(image, channels)
    bits = texel.channels[0].bits
    step = 0.0 if bits == 32 else 2.0 ** -10 if texel.numeric == "SFLOAT" else 1 / (2 ** bits - 1)
    # A channel of a written texel can keep its value by chance.
    changed = np.broadcast_to((values != before).any(axis=-1, keepdims=True), values.shape)
    return Output(values, np.full(values.shape, not texel.is_integer), changed, step)
