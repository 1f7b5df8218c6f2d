"""Reads a stage's machine code, arguments and interface out of the texts that RADV prints."""

import re
import struct
from dataclasses import dataclass
from typing import NamedTuple

from devices import Unsupported

S_CODE_END = 0xbf9f0000
PADDING_DWORDS = 96
ENCODING = re.compile(r"^\t?(.*?) *; ((?:[0-9a-f]{8} ?)+)$(?:\n\t\(then repeated (\d+) times\))?",
                      re.MULTILINE)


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
    assembly: str

    def code(self) -> bytes:
        """The constant data goes where the code looks for it, after padding that is not listed."""
        words: list[int] = []
        constants_at = after_getpc = 0
        for text, encoding, repeats in ENCODING.findall(self.assembly):
            instruction = [int(word, 16) for word in encoding.split()]
            if after_getpc and text.startswith("s_add_u32"):
                distance = instruction[1] if len(instruction) > 1 else int(text.split()[-1])
                constants_at = (after_getpc + distance) // 4
            words += instruction * (1 + int(repeats or 0))
            if text.startswith("s_getpc"):
                after_getpc = 4 * len(words)
            elif text.startswith("s_add_u32"):
                after_getpc = 0
        if 4 * len(words) != self.statistics["Code size"]:
            raise Unsupported("RADV's listing does not have all the code")
        constants = re.findall(r"\b[0-9a-f]{8}\b", self.assembly.partition("/* constant data")[2])
        words += [S_CODE_END] * (constants_at - len(words)) + [int(word, 16) for word in constants]
        words += [S_CODE_END] * PADDING_DWORDS
        return struct.pack(f"<{len(words)}I", *words)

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
        halves = re.findall(r"pack_64_2x32_split (%\d+), %\d+ \(0xffff8000", self.nir)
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
