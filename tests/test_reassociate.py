"""Rearranged sums and products give the same numbers, within rounding. The cases in
passes/reassociate.ir show the shapes."""

import random
import struct

import pytest

from passes import operations, run_passes
from passes.cases import MODULE
from passes.interpreter import Function, Lane, filled

INPUTS, COMPONENTS = 8, 3
CONSTANTS = [1, -1, 0.5, -0.5, 2, -2, 3, 0.1, -0.1, 0.9, 255, 1e-3]
EDGES = [0, -0.0, 1, -1, 0.5, 2, 1e-3, -100]
ACCESS = "{space=global align=4}"


class Program:
    """Vector arithmetic, in which most results have one use. A value is a name with a function
    that bounds, from the inputs, every partial result of any way to compute it."""

    def __init__(self, chance):
        self.chance, self.lines, self.bounds = chance, [], []
        self.inputs = [self.add(f"load {4 * i}:b64, _ {ACCESS}", lambda x, i=i: abs(x[i]))
                       for i in range(INPUTS)]
        self.kept = list(self.inputs)
        for _ in range(32):
            for name, bound in self.vector(chance.randint(1, 3)):
                self.lines.append(f"store {256 + 4 * len(self.bounds)}:b64, _, {name} {ACCESS}")
                self.bounds.append(bound)

    def add(self, operation, bound):
        self.lines.append(f"%{len(self.lines)}:b32 = {operation}")
        return f"%{len(self.lines) - 1}", bound

    def apply(self, op, a, b):
        if self.chance.random() < 0.2 and b[0].startswith("%"):
            b = self.add(f"fneg {b[0]}", b[1])
        bound = (lambda x: a[1](x) + b[1](x)) if op == "fadd" else lambda x: a[1](x) * b[1](x)
        return self.add(f"{op} {a[0]}, {b[0]}", bound)

    def constant(self):
        number = self.chance.choice(CONSTANTS)
        return f"{int.from_bytes(struct.pack('<f', number), 'little')}:b32", lambda x: abs(number)

    def scalar(self, depth):
        if depth <= 0:
            return self.chance.choice(self.kept if self.chance.random() < 0.2 else self.inputs)
        total, *rest = self.vector(depth - 1, "fmul")
        for term in rest:
            total = self.apply("fadd", total, term)
        return total

    def operand(self, depth):
        kind = self.chance.randrange(6)
        if kind == 0:
            return [self.constant() for _ in range(COMPONENTS)]
        if kind < 3:
            return [self.constant() if kind == 1 else self.scalar(depth - 1)] * COMPONENTS
        return self.vector(depth)

    def vector(self, depth, op=None):
        if depth <= 0 and not op:
            return self.chance.choice([self.inputs[:3], self.inputs[3:6]])
        op = op or self.chance.choice(["fadd", "fmul"])
        result = [self.apply(op, a, b)
                  for a, b in zip(self.vector(depth - 1), self.operand(depth - 1))]
        if self.chance.random() < 0.1:
            result = [self.add(f"fneg {name}", bound) for name, bound in result]
        if depth == 1 and self.chance.random() < 0.2:
            self.kept += result
        return result


def results(function, inputs, count):
    memory = filled("global", 0, 0, struct.pack(f"<{INPUTS}f", *inputs).ljust(256 + 4 * count))
    Lane(function, memory).run()
    stored = bytes(memory["global", 0, 256 + i] for i in range(4 * count))
    return struct.unpack(f"<{count}f", stored)


@pytest.mark.parametrize("seed", range(12))
def test_random_arithmetic_keeps_its_results(seed):
    chance = random.Random(seed)
    program = Program(chance)
    text = "\n".join([MODULE, "block1:", *program.lines, "return\n"])
    before = run_passes(text, ["dead-code"])
    after = run_passes(text, ["dead-code", "reassociate", "check-final-form"])
    assert operations(after) != operations(before)
    functions = Function(before), Function(after)
    for draw in (lambda: chance.choice(EDGES), lambda: chance.uniform(-2, 2)):
        inputs = [draw() for _ in range(INPUTS)]
        expected, found = (results(function, inputs, len(program.bounds)) for function in functions)
        for wanted, got, bound in zip(expected, found, program.bounds):
            assert abs(got - wanted) <= 4e-6 * bound(inputs)
