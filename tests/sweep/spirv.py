"""A SPIR-V binary as a list of instructions, with the names of Khronos's grammar."""

import functools
import json
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

HEADERS = Path("/usr/include/spirv/unified1")
HEADER_WORDS = 5
BOUND_WORD = 3


class Instruction(NamedTuple):
    op: str  #: without the prefix "Op"
    words: tuple[int, ...]


@functools.cache
def numbers() -> dict[str, dict[str, int]]:
    kinds = json.loads((HEADERS / "spirv.json").read_bytes())["spv"]["enum"]
    return {kind["Name"]: kind["Values"] for kind in kinds}


@functools.cache
def names(kind: str) -> dict[int, str]:
    """A value with aliases goes by the shortest, which is the one without a vendor's suffix."""
    ordered = sorted(numbers()[kind], key=lambda alias: (-len(alias), alias))
    return {numbers()[kind][alias]: alias for alias in ordered}


@functools.cache
def typed_ops() -> set[str]:
    """Those whose first two words are a type and a result."""
    grammar = json.loads((HEADERS / "spirv.core.grammar.json").read_bytes())
    return {name("Op", row["opcode"]).removeprefix("Op") for row in grammar["instructions"]
            if any(operand["kind"] == "IdResultType" for operand in row.get("operands", ()))}


def name(kind: str, value: int) -> str:
    return names(kind).get(value, str(value))


def number(kind: str, enumerant: str) -> int:
    return numbers()[kind][enumerant]


def text(words: Iterable[int]) -> str:
    return b"".join(struct.pack("<I", word) for word in words).partition(b"\0")[0].decode()


def decode(spirv: bytes) -> tuple[list[int], list[Instruction]]:
    """The header and the instructions of a valid module."""
    words = struct.unpack(f"<{len(spirv) // 4}I", spirv)
    instructions, at = [], HEADER_WORDS
    while at < len(words):
        end = at + max(words[at] >> 16, 1)
        instructions.append(
            Instruction(name("Op", words[at] & 0xffff).removeprefix("Op"), words[at + 1:end]))
        at = end
    return list(words[:HEADER_WORDS]), instructions


def encode(header: list[int], instructions: Iterable[Instruction]) -> bytes:
    words = list(header)
    for op, operands in instructions:
        words += [len(operands) + 1 << 16 | number("Op", f"Op{op}"), *operands]
    return struct.pack(f"<{len(words)}I", *words)
