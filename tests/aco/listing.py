"""Reads a stage's arguments and interface out of the texts that RADV prints."""

import re
from dataclasses import dataclass
from typing import NamedTuple


class Argument(NamedTuple):
    registers: int
    is_used: bool


class Export(NamedTuple):
    target: int
    channels: str
    is_packed: bool


class Input(NamedTuple):
    """Of a fragment shader."""

    attribute: int
    is_flat: bool
    is_half: bool
    slot: str  #: as NIR names it, without VARYING_SLOT_


@dataclass(frozen=True)
class Listing:
    wave_size: int
    statistics: dict[str, int]
    nir: str
    ir: str
    code: bytes

    def fact(self, name: str) -> str:
        """A line of NIR's header. One that is 0 or false is left out."""
        match = re.search(rf"^{name}: (.*)$", self.nir, re.MULTILINE)
        return match[1] if match else ""

    def numbers(self, name: str) -> list[int]:
        """From a fact such as "0,32-34"."""
        return [number for first, last in re.findall(r"(\d+)-?(\d*)", self.fact(name))
                for number in range(int(first), int(last or first) + 1)]

    def arguments(self, bank: str) -> list[Argument]:
        """Those in the bank "s" or "v", in order."""
        line = next(line for line in self.ir.splitlines() if "p_startpgm" in line)
        return [Argument(int(size), not unused)
                for size, unused in re.findall(rf"\b{bank}(\d+): (\(kill\))?", line)]

    def arguments_read(self, kind: str) -> dict[str, int]:
        """NIR's value and the number of each "scalar" or "vector" argument that it reads.

        Scalar ones are numbered first. Vector ones keep their numbers even if others are off.
        """
        return {value: int(number) for value, number
                in re.findall(rf"(%\d+) = @load_{kind}_arg_amd \(base=(\d+)", self.nir)}

    def pointers(self) -> set[int]:
        """The numbers of the arguments that are the low half of an address."""
        halves = re.findall(r"pack_64_2x32_split (%\d+), %\d+ \(0x(?:ffff8000|0+)\b", self.nir)
        return {number for value, number in self.arguments_read("scalar").items()
                if value in halves}

    def exports(self) -> list[Export]:
        return [Export(int(target), channels, bool(int(flags) & 1)) for target, channels, flags
                in re.findall(r"@export_amd \S+ (?:\([^=]*\) )?\(base=(\d+), wrmask=(\w*), "
                              r"flags=(\d+)", self.nir)]

    def inputs(self) -> list[Input]:
        return [Input(int(attribute), not interpolated, bits == "16", slot)
                for interpolated, attribute, bits, slot in re.findall(
                    r"@load_(interpolated_)?input .*\(base=(\d+),.*dest_type=\D+(\d+), "
                    r"io location=VARYING_SLOT_(\w+)", self.nir)]
