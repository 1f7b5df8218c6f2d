"""Random numbers that are likely to keep a shader well defined, and buffers made of them."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .reflect import Decorations, Type

#: Positive and below one, a float will do as a colour, a coordinate, a divisor or a loop's step.
FLOAT_RANGE = 0.1, 0.9
#: A matrix is the identity plus this much, so it has a tame inverse and no two equal entries.
MATRIX_NOISE = 0.25
NEGATIVE_SHARE = 0.25
POINTER_DEPTH = 3
HEAP_WORDS = 16384


class Scalar(NamedTuple):
    dtype: str
    role: str = ""  #: "diagonal" or "matrix", for the entries of one
    pointee: Type | None = None


Layout = dict[Scalar, NDArray[np.int64]]  #: the offsets of the scalars of each kind


def repeated(layout: Layout, count: int, stride: int) -> Layout:
    return {scalar: (stride * np.arange(count)[:, None] + offsets).ravel()
            for scalar, offsets in layout.items()}


def matrix_layout(of: Type, member: Decorations) -> Layout:
    dtype = of.element.element.dtype
    column, row = np.indices((of.length, of.element.length))
    major, minor = (row, column) if "RowMajor" in member else (column, row)
    offsets = major * member["MatrixStride"] + minor * np.dtype(dtype).itemsize
    return {Scalar(dtype, "diagonal"): offsets[row == column],
            Scalar(dtype, "matrix"): offsets[row != column]}


def layout_of(of: Type, member: Decorations, run_time_length: int) -> Layout:
    if of.dtype or of.kind == "Pointer":
        scalar = Scalar(of.dtype) if of.dtype else Scalar("u8", pointee=of.element)
        return {scalar: np.zeros(1, np.int64)}
    if of.kind == "Matrix":
        return matrix_layout(of, member)
    if of.kind == "Struct":
        found = defaultdict(list)
        for part, own in zip(of.parts, of.part_decorations):
            for scalar, offsets in layout_of(part, own, run_time_length).items():
                found[scalar].append(offsets + own["Offset"])
        return {scalar: np.concatenate(offsets) for scalar, offsets in found.items()}
    stride = of.decorations.get("ArrayStride") or np.dtype(of.element.dtype).itemsize
    return repeated(layout_of(of.element, member, run_time_length),
                    run_time_length if of.kind == "RuntimeArray" else of.length, stride)


@dataclass
class Block:
    """The contents of a buffer. Each device fills in its own addresses."""

    data: NDArray[np.uint8]
    floats: NDArray[np.int64]  #: the offsets of the 32-bit floats
    pointers: dict[int, "Block"] = field(default_factory=dict)  #: by offset
    typed: bool = True  #: False for memory that the shader reaches by casting an integer


@dataclass
class Source:
    random: np.random.Generator
    integers: tuple[int, int]  #: the least and the greatest
    run_time_length: int
    integers_are_addresses: bool  #: those of 64 bits
    grid_width: int | None  #: for the integers of uniform buffers and push constants

    def parameters(self, of: Type) -> Block:
        width = self.grid_width
        return (replace(self, integers=(width, width)) if width else self).block(of)

    def numbers(self, dtype: str, shape: int | tuple[int, ...]) -> NDArray[Any]:
        if dtype.startswith("f"):
            return self.random.uniform(*FLOAT_RANGE, shape).astype(dtype)
        return self.random.integers(*self.integers, shape, endpoint=True).astype(dtype)

    def signed_numbers(self, dtype: str, shape: tuple[int, ...]) -> NDArray[Any]:
        values = self.numbers(dtype, shape)
        if dtype.startswith("f"):
            values[self.random.random(shape) < NEGATIVE_SHARE] *= -1
        return values

    def block(self, of: Type, depth: int = 0) -> Block:
        layout = layout_of(of, {}, self.run_time_length)
        size = max((int(offsets.max()) + np.dtype(scalar.dtype).itemsize
                    for scalar, offsets in layout.items()), default=1)
        floats = [offsets for scalar, offsets in layout.items() if scalar.dtype == "f4"]
        # A run-time array's last element counts only with its padding.
        block = Block(np.zeros(-(-size // 16) * 16, np.uint8),
                      np.concatenate([np.zeros(0, np.int64), *floats]))
        for scalar, offsets in layout.items():
            if scalar.pointee or scalar.dtype[1] == "8" and self.integers_are_addresses:
                self._point(block, scalar.pointee, offsets, depth)
            else:
                values = self._scalars(scalar, len(offsets))
                block.data[offsets[:, None] + np.arange(values.itemsize)] = (
                    values.view(np.uint8).reshape(len(offsets), -1))
        return block

    def _scalars(self, scalar: Scalar, count: int) -> NDArray[Any]:
        if not scalar.role:
            return self.numbers(scalar.dtype, count)
        noise = self.random.uniform(-MATRIX_NOISE, MATRIX_NOISE, count)
        return (noise + (scalar.role == "diagonal")).astype(scalar.dtype)

    def _point(self, block: Block, pointee: Type | None, offsets: NDArray[np.int64],
               depth: int) -> None:
        for offset in offsets.tolist() if depth < POINTER_DEPTH else ():
            target = None
            if pointee and pointee.kind == "Struct":
                target = self.block(pointee, depth + 1)
            block.pointers[offset] = (
                target if target and not self.integers_are_addresses else self._heap(target))

    def _heap(self, head: Block | None) -> Block:
        """Small integers, which a shader that computes addresses may take for anything."""
        head = head or Block(np.zeros(0, np.uint8), np.zeros(0, np.int64))
        rest = self.numbers("u4", HEAP_WORDS).view(np.uint8)
        return replace(head, data=np.concatenate([head.data, rest]), typed=False)
