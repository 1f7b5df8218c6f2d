"""Works out a generated shader's results on the host, from its instructions.

The invocations share no memory that they write, so any order gives the same results. They run
together, under a mask, only because numpy is faster so.
"""

import heapq
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .module import LANES, SHARED_DWORDS, Instruction, Module, Op

Lanes = NDArray[Any]
Pointer = tuple[NDArray[np.uint32], Lanes]  #: a memory, and an index for each lane

EACH_LANE = np.arange(LANES, dtype=np.uint32)
ARITHMETIC: dict[int, Callable[..., Lanes]] = {
    Op.IAdd: np.add, Op.ISub: np.subtract, Op.IMul: np.multiply, Op.Select: np.where,
    Op.LogicalAnd: np.logical_and, Op.ULessThan: np.less,
    Op.ShiftRightLogical: np.right_shift, Op.BitwiseXor: np.bitwise_xor,
    Op.BitwiseAnd: np.bitwise_and}


class Activation:
    """One call of a function: where its lanes wait, where they came from, and what they return."""

    def __init__(self) -> None:
        self.waiting: dict[int, Lanes] = {}
        self.order: list[int] = []
        self.came_from = np.zeros(LANES, dtype=np.uint32)
        self.result = np.zeros(LANES, dtype=np.uint32)

    def send(self, lanes: Lanes, position: int) -> None:
        if position in self.waiting:
            self.waiting[position] = self.waiting[position] | lanes
        elif lanes.any():
            self.waiting[position] = lanes
            heapq.heappush(self.order, position)


class Evaluator:
    def __init__(self, module: Module, source: NDArray[np.uint32],
                 results: NDArray[np.uint32]) -> None:
        self.code = module.code
        self.positions = {operands[op == Op.Function]: position
                          for position, (op, *operands) in enumerate(self.code)
                          if op in (Op.Label, Op.Function)}
        self.values: dict[int, Lanes] = {
            operands[1]: np.full(LANES, operands[2], dtype=np.uint32)
            for op, *operands in module.globals if op == Op.Constant}
        memories = {module.lane_variable: EACH_LANE, module.source: source, module.results: results,
                    module.shared: np.zeros(SHARED_DWORDS, dtype=np.uint32)}
        self.pointers: dict[int, Pointer] = {
            variable: (memory, EACH_LANE) for variable, memory in memories.items()}

    def define(self, result: int, value: Lanes, lanes: Lanes) -> None:
        """Lanes that have left a loop keep what they had."""
        old = self.values.get(result)
        self.values[result] = value if old is None else np.where(lanes, value, old)

    def call(self, function: int, arguments: list[int], lanes: Lanes) -> Lanes:
        activation, position = Activation(), self.positions[function] + 1
        for argument in arguments:
            parameter = self.code[position][2]
            if argument in self.pointers:
                self.pointers[parameter] = self.pointers[argument]
            else:
                self.values[parameter] = self.values[argument]
            position += 1
        activation.send(lanes, position)
        while activation.order:
            position = heapq.heappop(activation.order)
            self.run_block(activation, position, activation.waiting.pop(position))
        return activation.result

    def run_block(self, activation: Activation, position: int, lanes: Lanes) -> None:
        label = self.code[position][1]
        position += 1
        while self.code[position][0] < Op.Branch:
            self.step(activation, self.code[position], lanes)
            position += 1
        activation.came_from[lanes] = label
        op, *operands = self.code[position]
        if op == Op.ReturnValue:
            activation.result[lanes] = self.values[operands[0]][lanes]
        elif op != Op.Return:
            targets = self.targets(op, operands)
            for target in set(targets[lanes].tolist()):
                activation.send(lanes & (targets == target), self.positions[target])

    def targets(self, op: int, operands: list[int]) -> Lanes:
        if op == Op.Branch:
            return np.full(LANES, operands[0])
        if op == Op.BranchConditional:
            return np.where(self.values[operands[0]], operands[1], operands[2])
        cases = dict(zip(operands[2::2], operands[3::2]))
        selectors = self.values[operands[0]].tolist()
        return np.array([cases.get(selector, operands[1]) for selector in selectors])

    def step(self, activation: Activation, instruction: Instruction, lanes: Lanes) -> None:
        op, first, second, *rest = instruction
        if op in ARITHMETIC:
            self.define(second, ARITHMETIC[op](*(self.values[each] for each in rest)), lanes)
        elif op == Op.Load:
            memory, index = self.pointers[rest[0]]
            self.define(second, memory[np.where(lanes, index, 0)], lanes)
        elif op == Op.Store:
            memory, index = self.pointers[first]
            memory[index[lanes]] = self.values[second][lanes]
        elif op == Op.AccessChain:
            self.pointers[second] = self.pointers[rest[0]][0], self.values[rest[-1]]
        elif op == Op.Variable:
            self.pointers[second] = np.zeros(LANES, dtype=np.uint32), EACH_LANE
        elif op == Op.FunctionCall:
            self.define(second, self.call(rest[0], rest[1:], lanes), lanes)
        elif op == Op.Phi:  # No generated phi reads another of its block.
            for value, predecessor in zip(rest[::2], rest[1::2]):
                if value in self.values:
                    self.define(second, self.values[value],
                                lanes & (activation.came_from == predecessor))
        elif op not in (Op.SelectionMerge, Op.LoopMerge):
            raise NotImplementedError(Op(op).name)


def evaluate(module: Module, source: NDArray[np.uint32],
             results: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """What `results` holds after one workgroup has run."""
    results = results.copy()
    Evaluator(module, source, results).call(module.main, [], np.ones(LANES, dtype=bool))
    return results
