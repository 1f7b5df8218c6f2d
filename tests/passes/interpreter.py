"""Runs printed IR for one lane. It knows the integer operations, memory, and a few float
operations."""

import math
import re
import struct
from typing import Any, Callable, NamedTuple

BITS = {"bool": 1, "b8": 8, "b16": 16, "b32": 32, "b64": 64}
INSTRUCTION = re.compile(r"(?:(%\d+):(bool|b\d+)(?:x(\d+))? = )?(\w+) ?([^{]*)(?:\{(.*)\})?")

# Bytes by space, object (0 for those that all objects of the space share) and address.
Memory = dict[tuple[str, int, int], int]


def signed(value: int, bits: int) -> int:
    return value - (value >> (bits - 1) << bits)


def to_float(bits: int) -> float:
    return float(struct.unpack("<f", struct.pack("<I", bits))[0])


def rounded(value: float, toward_zero: bool) -> int:
    bits = int(struct.unpack("<I", struct.pack("<f", value))[0])
    return bits - (toward_zero and abs(to_float(bits)) > abs(value))


def quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


# Each takes the width of its first argument, then the arguments.
INTEGER_OPERATIONS: dict[str, Callable[..., Any]] = {
    "select": lambda n, c, a, b: a if c else b,
    "iadd": lambda n, a, b: a + b,
    "isub": lambda n, a, b: a - b,
    "imul": lambda n, a, b: a * b,
    "umul24": lambda n, a, b: (a & 0xffffff) * (b & 0xffffff),
    "umul_high": lambda n, a, b: a * b >> n,
    "smul_high": lambda n, a, b: signed(a, n) * signed(b, n) >> n,
    "udiv": lambda n, a, b: a // b,
    "umod": lambda n, a, b: a % b,
    "sdiv": lambda n, a, b: quotient(signed(a, n), signed(b, n)),
    "srem": lambda n, a, b: a - b * quotient(signed(a, n), signed(b, n)),
    "and": lambda n, a, b: a & b,
    "or": lambda n, a, b: a | b,
    "xor": lambda n, a, b: a ^ b,
    "not": lambda n, a: ~a,
    "shl": lambda n, a, b: a << b % n,
    "lshr": lambda n, a, b: a >> b % n,
    "ashr": lambda n, a, b: signed(a, n) >> b % n,
    "umin": lambda n, a, b: min(a, b),
    "umax": lambda n, a, b: max(a, b),
    "smin": lambda n, a, b: min(signed(a, n), signed(b, n)),
    "smax": lambda n, a, b: max(signed(a, n), signed(b, n)),
    "ubfe": lambda n, a, at, size: a >> at % n & (1 << size % n) - 1,
    "sbfe": lambda n, a, at, size: signed(signed(a, n) >> at & (1 << size) - 1, size),
    "ieq": lambda n, a, b: a == b,
    "ine": lambda n, a, b: a != b,
    "ult": lambda n, a, b: a < b,
    "ule": lambda n, a, b: a <= b,
    "slt": lambda n, a, b: signed(a, n) < signed(b, n),
    "sle": lambda n, a, b: signed(a, n) <= signed(b, n),
    "zext": lambda n, a: a,
    "sext": lambda n, a: signed(a, n),
    "trunc": lambda n, a: a,
    "pack64": lambda n, low, high: low | high << 32,
    "high32": lambda n, a: a >> 32,
    "bit_count": lambda n, a: a.bit_count(),
    "ballot": lambda n, vote: vote,
    "lanes_below": lambda n, mask: 0,
    "read_first": lambda n, a: a,
    "vector": lambda n, *parts: sum(part << 32 * i for i, part in enumerate(parts)),
    "extract": lambda n, a, index: a >> 32 * index,
    "float_to_uint": lambda n, a: min(max(int(to_float(a)), 0), 2**32 - 1),
}

FLOAT_OPERATIONS: dict[str, Callable[..., Any]] = {
    "fadd": lambda a, b: a + b,
    "fneg": lambda a: -a,
    "fmul": lambda a, b: a * b,
    "ffma": lambda a, b, c: a * b + c,
    "ffract": lambda a: a - math.floor(a),
}


class Instruction(NamedTuple):
    name: str
    bits: int
    op: str
    args: list[str]
    facts: dict[str, str]


class Function:
    """A wide value is one integer, with its first component lowest."""

    def __init__(self, text: str) -> None:
        *callees, text = re.split(r"^(?:callee|entry).*$", text, flags=re.M)
        self.callees: list[Function] = [Function(callee) for callee in callees[1:]]
        for callee in self.callees:
            callee.callees = self.callees
        self.blocks: dict[str, list[Instruction]] = {}
        self.predecessors: dict[str, list[str]] = {}
        self.constants = {"_": 0}
        self.widths: dict[str, int] = {}
        block = ""
        for line in text[text.index("block1:"):].splitlines():
            if line.startswith("block"):
                block = line.split(":")[0]
                self.blocks[block] = []
            elif line:
                self.blocks[block].append(self.parse(line.strip(), block))

    def parse(self, line: str, block: str) -> Instruction:
        match = INSTRUCTION.match(line)
        assert match, line
        name, kind, count, op, rest, facts = match.groups()
        args = [arg.split()[0] for arg in rest.split(",") if arg.strip()]
        self.widths[name] = BITS.get(kind, 0) * int(count or 1)
        for arg in args:
            literal, _, kind = arg.partition(":")
            if arg.startswith("block"):
                self.predecessors.setdefault(arg, []).append(block)
            elif arg.startswith("callee"):
                self.constants[arg] = int(arg.removeprefix("callee"))
            elif arg[0] not in "%_":
                self.constants[arg] = 0 if literal == "undef" else int(literal, 0)
                self.widths[arg] = BITS.get(kind, 32)
        pairs = (fact.partition("=") for fact in (facts or "").split())
        return Instruction(name, self.widths[name], op, args, {key: word for key, _, word in pairs})


class Lane:
    """`reciprocal_error` is -1, 0 or 1: frcp gives the furthest float on that side that is within
    an ulp of the truth, or the nearest."""

    def __init__(self, function: Function, memory: Memory, toward_zero: bool = False,
                 reciprocal_error: int = 0) -> None:
        self.function = function
        self.memory = memory
        self.toward_zero = toward_zero
        self.reciprocal_error = reciprocal_error
        self.values = dict(function.constants)
        self.at_barriers: list[Memory] = []
        self.parameters = 0

    def run(self) -> int:
        previous, block = "", "block1"
        while block:
            instructions = self.function.blocks[block]
            phis = [inst for inst in instructions if inst.op == "phi"]
            if phis:
                edge = self.function.predecessors[block].index(previous)
                self.values.update({phi.name: self.values[phi.args[edge]] for phi in phis})
            for inst in instructions[len(phis):-1]:
                self.values[inst.name] = self.execute(inst) & (1 << inst.bits) - 1
            previous, block = block, self.successor(instructions[-1])
        return sum(self.values[arg] for arg in instructions[-1].args)

    def call(self, arguments: int, index: int) -> int:
        callee = Lane(self.function.callees[index], self.memory)
        callee.parameters, callee.at_barriers = arguments, self.at_barriers
        return callee.run()

    def successor(self, end: Instruction) -> str:
        if end.op == "branch":
            return end.args[1 if self.values[end.args[0]] else 2]
        return end.args[0] if end.op == "jump" else ""

    def execute(self, inst: Instruction) -> int:
        args = [self.values[arg] for arg in inst.args]
        if inst.op in INTEGER_OPERATIONS:
            return int(INTEGER_OPERATIONS[inst.op](self.function.widths[inst.args[0]], *args))
        if inst.op in FLOAT_OPERATIONS:
            return rounded(FLOAT_OPERATIONS[inst.op](*map(to_float, args)), self.toward_zero)
        if inst.op == "uint_to_float":
            return rounded(args[0], self.toward_zero)
        if inst.op == "frcp":
            return self.reciprocal(to_float(args[0]))
        if inst.op == "call":
            return self.call(*args)
        if inst.op == "parameter":
            return self.parameters >> 32 * args[0]
        if inst.op == "barrier":
            return self.barrier()
        return self.access(inst, args)

    def reciprocal(self, value: float) -> int:
        exact = 1 / value
        if not self.reciprocal_error:
            return rounded(exact, False)
        below = rounded(exact, True)
        return below + 1 if self.reciprocal_error > 0 else below - (to_float(below) == exact)

    def shared_memory(self) -> Memory:
        return {key: byte for key, byte in self.memory.items() if key[0] == "global"}

    def barrier(self) -> int:
        """Other lanes see what this one has stored, and change all of it."""
        self.at_barriers.append(self.shared_memory())
        for key in self.memory:
            if key[0] in ("global", "workgroup"):
                self.memory[key] = (self.memory[key] * 5 + 1) % 256
        return 0

    def access(self, inst: Instruction, args: list[int]) -> int:
        space = inst.facts["space"]
        address = args[0] + args[1] + int(inst.facts.get("offset", 0))
        address %= {"workgroup": 2**32, "global": 2**64}.get(space, 2**65)
        assert address % int(inst.facts["align"]) == 0, f"{inst} is not aligned"
        bits = inst.bits or self.function.widths[inst.args[2]]
        keys = [(space, int(inst.facts.get("object", 0)), address + i) for i in range(bits // 8)]
        old = int.from_bytes(bytes(self.memory[key] for key in keys), "little")
        if inst.op != "load":
            new = args[2] if inst.op == "store" else (old + args[2]) % 2**bits
            self.memory.update(zip(keys, new.to_bytes(len(keys), "little")))
        return old


def filled(space: str, number: int, start: int, content: bytes) -> Memory:
    return {(space, number, start + i): byte for i, byte in enumerate(content)}
