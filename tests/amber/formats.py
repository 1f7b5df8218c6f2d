"""Data types of buffers: where their components lie, and how literals become bytes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from devices import texel_format

from .script import ScriptError

AMBER_SCALARS = {
    "int8": "i1", "int16": "i2", "int32": "i4", "int64": "i8",
    "uint8": "u1", "uint16": "u2", "uint32": "u4", "uint64": "u8",
    "float16": "f2", "float": "f4", "double": "f8"}
GLSL_SCALARS = {"int": "i4", "uint": "u4", "float": "f4", "double": "f8",
                **{f"{name}_t": code for name, code in AMBER_SCALARS.items()}}
GLSL_VECTOR_PREFIXES = {"": "f4", "d": "f8", "i": "i4", "u": "u4", "i8": "i1", "u8": "u1",
                        "i16": "i2", "u16": "u2", "i64": "i8", "u64": "u8", "f16": "f2"}
NUMERIC_TYPES = {"u": "UINT", "i": "SINT", "f": "SFLOAT"}
SCALAR_KINDS = {"SFLOAT": "f", "SINT": "i", "SNORM": "i", "SSCALED": "i"}


def number(text: str) -> int | float:
    try:
        return int(text, 16 if "x" in text.lower() else 10)
    except ValueError:
        try:
            return float(text)
        except ValueError:
            raise ScriptError(f"expected a number, found `{text}`") from None


@dataclass(frozen=True)
class Format:
    """An array of scalars, vectors or column-major matrices."""

    scalar: np.dtype[Any]
    rows: int = 1
    columns: int = 1
    std140: bool = False
    texel: str = ""  #: the Vulkan format, if the type was given as one; it has no padding

    @property
    def vulkan_name(self) -> str:
        channels = "".join(f"{letter}{8 * self.scalar.itemsize}" for letter in "RGBA"[:self.rows])
        return self.texel or f"{channels}_{NUMERIC_TYPES[self.scalar.kind]}"

    @property
    def components(self) -> int:
        return self.rows * self.columns

    @property
    def column_bytes(self) -> int:
        packed = self.scalar.itemsize * (4 if self.rows == 3 and not self.texel else self.rows)
        return max(packed, 16) if self.std140 else packed

    def size_bytes(self, count: int) -> int:
        """The room for `count` components, with the padding after the last."""
        return -(-count // self.rows) * self.column_bytes

    def offsets(self, count: int) -> NDArray[Any]:
        column, row = np.divmod(np.arange(count), self.rows)
        offsets: NDArray[Any] = column * self.column_bytes + row * self.scalar.itemsize
        return offsets

    def convert(self, numbers: Sequence[int | float]) -> NDArray[Any]:
        """Integers wrap, as scripts write -1 for an unsigned value and 0xffffffff for a signed."""
        if self.scalar.kind == "f":
            with np.errstate(over="ignore"):
                return np.array(numbers, np.float64).astype(self.scalar)
        if any(isinstance(value, float) and not value.is_integer() for value in numbers):
            raise ScriptError(f"a value of type {self.scalar} must be an integer")
        return np.array([int(value) % 2**64 for value in numbers], np.uint64).astype(self.scalar)

    def store(self, memory: bytearray, offset: int, values: NDArray[Any]) -> None:
        """Grows `memory` if the values go past its end."""
        memory.extend(bytes(max(offset + self.size_bytes(len(values)) - len(memory), 0)))
        np.frombuffer(memory, np.uint8)[self._bytes(offset, len(values))] = values.view(np.uint8)

    def load(self, memory: bytes, offset: int, count: int) -> NDArray[Any]:
        places = self._bytes(offset, count)
        if count and places[-1] >= len(memory):
            raise ScriptError(f"{count} values from byte {offset} go past the buffer's end")
        return np.frombuffer(memory, np.uint8).take(places).view(self.scalar)

    def _bytes(self, offset: int, count: int) -> NDArray[Any]:
        return np.add.outer(offset + self.offsets(count), np.arange(self.scalar.itemsize)).ravel()


def vulkan_format(name: str) -> Format:
    """A script gives the raw value of each channel in memory order, or of a whole packed texel."""
    try:
        texel = texel_format(name)
    except ValueError as error:
        raise ScriptError(str(error)) from None
    if "_PACK" in name:
        return Format(np.dtype(f"u{texel.size}"), texel=name)
    rows = len(texel.channels)
    return Format(np.dtype(f"{SCALAR_KINDS.get(texel.numeric, 'u')}{texel.size // rows}"), rows,
                  texel=name)


def amber_format(name: str, std140: bool) -> Format:
    """Reads `uint32`, `vec3<float>`, `mat3x4<double>` or `R8_UINT`. `[]` makes an array."""
    if name.isupper():
        return vulkan_format(name)
    match = re.fullmatch(r"(?:(?:vec|mat([234])x)([234])<)?(\w+)>?(\[\])?", name)
    if not match or match[3] not in AMBER_SCALARS:
        raise ScriptError(f"unknown data type `{name}`")
    # Amber gives std140's 16-byte stride only to arrays and to the columns of matrices.
    return Format(np.dtype(AMBER_SCALARS[match[3]]), int(match[2] or 1), int(match[1] or 1),
                  std140 and bool(match[1] or match[4]))


def glsl_format(name: str, std140: bool) -> Format:
    """Reads VkScript's `uint`, `ivec2` or `mat3x4`."""
    if name in GLSL_SCALARS:
        return Format(np.dtype(GLSL_SCALARS[name]))
    match = re.fullmatch(r"(\w*?)(vec|mat)([234])(?:x([234]))?", name)
    if not match or match[1] not in GLSL_VECTOR_PREFIXES:
        raise ScriptError(f"unknown data type `{name}`")
    scalar = np.dtype(GLSL_VECTOR_PREFIXES[match[1]])
    if match[2] == "vec":
        return Format(scalar, int(match[3]))
    return Format(scalar, int(match[4] or match[3]), int(match[3]), std140)
