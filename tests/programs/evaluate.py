"""Works out a program's results on the host, or raises `Undefined`.

All invocations run in lockstep under a mask, which is what SPV_KHR_maximal_reconvergence promises
for each subgroup. Each workgroup is padded to whole subgroups with lanes that are never active.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .arithmetic import signed
from .tree import (BUFFERS, FLOAT_LIMIT, FLOATS, Apply, Assign, Atomic, Block, Builtin, Call,
                   Constant, Declare, Exchange, Expression, If, Jump, Load, Loop, Memory, Program,
                   Return, Space, Store, Switch, Undefined, Variable)

MAX_ITERATIONS = 64
#: Atomics whose order does not matter to memory, and whether each takes values as signed.
COMMUTING_ATOMICS: dict[str, tuple[Any, bool]] = {
    "IAdd": (np.add, False), "ISub": (np.subtract, False), "IIncrement": (np.add, False),
    "IDecrement": (np.subtract, False), "UMin": (np.minimum, False), "UMax": (np.maximum, False),
    "SMin": (np.minimum, True), "SMax": (np.maximum, True), "And": (np.bitwise_and, False),
    "Or": (np.bitwise_or, False), "Xor": (np.bitwise_xor, False)}
#: How many values each atomic takes.
ATOMIC_OPERANDS = {**dict.fromkeys(COMMUTING_ATOMICS, 1), "IIncrement": 0, "IDecrement": 0,
                   "Load": 0, "Store": 1, "Exchange": 1, "CompareExchange": 2}
Lanes = Any


def initial_cells(program: Program, memory: Memory) -> Lanes:
    row = np.array(memory.contents or [0] * memory.slots, memory.type.dtype)
    return np.tile(row, (program.owners(memory), 1))


class Cells:
    def __init__(self, program: Program, memory: Memory) -> None:
        self.values = initial_cells(program, memory)
        self.written = np.full(self.values.shape, memory.contents is not None)


@dataclass
class Frame:
    values: dict[Variable, Lanes] = field(default_factory=dict)
    unset: dict[Variable, Lanes] = field(default_factory=dict)
    arrays: dict[Memory, Cells] = field(default_factory=dict)
    result: Lanes = None


def builtin_values(program: Program, wave: int) -> dict[str, Lanes]:
    subgroups = -(-program.group_lanes // wave)
    group, index = np.divmod(np.arange(program.groups * subgroups * wave), subgroups * wave)
    width, height, _ = program.size
    values = {"LocalInvocationIndex": index, "LocalInvocationId.x": index % width,
              "LocalInvocationId.y": index // width % height,
              "LocalInvocationId.z": index // (width * height),
              "GlobalInvocationId.x": group * width + index % width, "WorkgroupId.x": group,
              "NumWorkgroups.x": program.groups, "SubgroupLocalInvocationId": index % wave,
              "SubgroupId": index // wave, "SubgroupSize": wave, "NumSubgroups": subgroups}
    return {name: np.full(len(index), value, np.uint32) for name, value in values.items()}


class Evaluator:
    """A statement's method takes the active lanes, and returns those that go on to the next."""

    def __init__(self, program: Program, wave: int) -> None:
        self.program = program
        self.wave = wave
        self.builtins = builtin_values(program, wave)
        index, group = self.builtins["LocalInvocationIndex"], self.builtins["WorkgroupId.x"]
        self.launched = index < program.group_lanes
        self.nobody = np.zeros_like(self.launched)
        self.group_start = group * program.group_lanes
        self.owners = {"invocation": self.group_start + index, "workgroup": group,
                       "dispatch": np.zeros_like(group)}
        self.memories = {memory: Cells(program, memory) for memory in program.memories}
        self.frame = Frame()
        self.jumped: dict[str, Lanes] = {}
        self.statements: dict[type, Callable[[Any, Lanes], Lanes]] = {
            Declare: self.declare, Assign: self.declare, Store: self.store, Atomic: self.atomic,
            Exchange: self.exchange, If: self.branch, Loop: self.loop, Switch: self.switch,
            Jump: self.jump, Return: self.leave, Call: self.call}

    def value(self, node: Expression, active: Lanes) -> Lanes:
        if isinstance(node, Apply):
            return self.apply(node, active)
        if isinstance(node, Variable):
            if node in self.frame.unset and (self.frame.unset[node] & active).any():
                raise Undefined(f"{node.name} is read before it is set")
            return self.frame.values[node]
        if isinstance(node, Constant):
            return np.array([node.value], node.type.dtype).repeat(len(active))
        if isinstance(node, Builtin):
            return self.builtins[node.name]
        return self.load(node, active, self.owners[node.memory.owner])

    def apply(self, node: Apply, active: Lanes) -> Lanes:
        operation = node.operation
        operands = [self.value(operand, active) for operand in node.operands]
        if operation.collective:
            active = active.reshape(-1, self.wave)
            operands = [active, *(operand.reshape(active.shape) for operand in operands)]
        if operation.defined and (active & ~operation.defined(*operands)).any():
            raise Undefined(f"{operation.name} has an operand out of range")
        result = operation.evaluate(*operands).astype(operation.result.dtype, copy=False)
        if operation.result in FLOATS and (active & ~(np.abs(result) < FLOAT_LIMIT)).any():
            raise Undefined(f"{operation.name} may round")
        return np.broadcast_to(result, active.shape).ravel() if operation.collective else result

    def place(self, node: Load | Store | Atomic, active: Lanes,
              owners: Lanes) -> tuple[Cells, tuple[Lanes, Lanes]]:
        memory = node.memory
        slots = self.value(node.slot, active)[active]
        if slots.max() >= memory.slots:
            raise Undefined(f"an index of {memory.name} is out of range")
        if memory.space is Space.PUSH and slots.min() != slots.max():
            raise Undefined("an index of the push constants is not uniform")
        home = self.frame.arrays if memory.space is Space.FUNCTION else self.memories
        if memory not in home:
            home[memory] = Cells(self.program, memory)
        return home[memory], (owners[active], slots)

    def read(self, cells: Cells, place: tuple[Lanes, Lanes], active: Lanes) -> Lanes:
        if not cells.written[place].all():
            raise Undefined("memory is read before it is written")
        result = np.zeros(len(active), cells.values.dtype)
        result[active] = cells.values[place]
        return result

    def load(self, node: Load, active: Lanes, owners: Lanes) -> Lanes:
        return self.read(*self.place(node, active, owners), active)

    def assign(self, variable: Variable, value: Lanes, active: Lanes) -> None:
        old = self.frame.values.get(variable)
        self.frame.values[variable] = value if old is None else np.where(active, value, old)
        if variable in self.frame.unset:
            self.frame.unset[variable] = self.frame.unset[variable] & ~active

    def block(self, body: Block, active: Lanes) -> Lanes:
        if not active.any():
            return active
        for statement in body:
            after = self.statements[type(statement)](statement, active)
            if after is not active and not after.any():
                return after
            active = after
        return active

    def declare(self, node: Declare | Assign, active: Lanes) -> Lanes:
        if node.value is None:
            self.assign(node.variable, np.zeros(len(active), node.variable.type.dtype), active)
            self.frame.unset[node.variable] = self.launched
        else:
            self.assign(node.variable, self.value(node.value, active), active)
        return active

    def store(self, node: Store, active: Lanes) -> Lanes:
        cells, place = self.place(node, active, self.owners[node.memory.owner])
        cells.values[place] = self.value(node.value, active)[active]
        cells.written[place] = True
        return active

    def atomic(self, node: Atomic, active: Lanes) -> Lanes:
        cells, place = self.place(node, active, self.owners[node.memory.owner])
        operands = [self.value(operand, active)[active] for operand in node.operands]
        old = self.read(cells, place, active)
        if node.name in COMMUTING_ATOMICS:
            function, is_signed = COMMUTING_ATOMICS[node.name]
            values, change = cells.values, operands[0] if operands else np.ones_like(old[active])
            if is_signed:
                values, change = signed(values), signed(change)
            function.at(values, place, change)
        elif node.name == "CompareExchange":
            cells.values[place] = np.where(old[active] == operands[1], operands[0], old[active])
        elif operands:
            cells.values[place] = operands[0]
        if node.variable:
            self.assign(node.variable, old, active)
        return active

    def exchange(self, node: Exchange, active: Lanes) -> Lanes:
        arrived = active.reshape(self.program.groups, -1).sum(axis=1)
        if (arrived % self.program.group_lanes).any():
            raise Undefined("only part of a workgroup reaches a barrier")
        lane = self.value(node.lane, active)
        if lane[active].max() >= self.program.group_lanes:
            raise Undefined("an exchange reads beyond the workgroup")
        own = node.memory.owner == "invocation"
        owners = self.group_start + lane if own else self.owners[node.memory.owner]
        self.assign(node.variable, self.load(Load(node.memory, node.slot), active, owners), active)
        return active

    def branch(self, node: If, active: Lanes) -> Lanes:
        taken = self.value(node.condition, active)
        return self.block(node.then, active & taken) | self.block(node.otherwise, active & ~taken)

    def loop_test(self, test: Expression | None, active: Lanes) -> Lanes:
        if test is None or not active.any():
            return active
        stays = self.value(test, active)
        self.jumped["break"] = self.jumped["break"] | active & ~stays
        return active & stays

    def loop(self, node: Loop, active: Lanes) -> Lanes:
        outer, self.jumped = self.jumped, {"break": self.nobody}
        for _ in range(MAX_ITERATIONS):
            self.jumped["continue"] = self.nobody
            active = self.block(node.body, self.loop_test(node.entry_test, active))
            active = self.block(node.continuing, active | self.jumped["continue"])
            active = self.loop_test(node.repeat_test, active)
            if not active.any():
                left, self.jumped = self.jumped["break"], outer
                return left
        raise Undefined("a loop runs too long")

    def switch(self, node: Switch, active: Lanes) -> Lanes:
        selector = self.value(node.selector, active)
        chosen = [active & (selector[:, None] == np.array(case.values, selector.dtype)).any(axis=1)
                  for case in node.cases]
        unmatched = active & ~np.any([self.nobody, *chosen], axis=0)
        outer, self.jumped["break"] = self.jumped.get("break"), self.nobody
        falling = self.nobody
        for case, entering in zip(node.cases, chosen):
            if not case.values:
                entering, unmatched = unmatched, self.nobody
            falling = self.block(case.body, falling | entering)
        left, self.jumped["break"] = self.jumped["break"], outer
        return falling | unmatched | left

    def jump(self, node: Jump, active: Lanes) -> Lanes:
        self.jumped[node.kind] = self.jumped[node.kind] | active
        return self.nobody

    def leave(self, node: Return, active: Lanes) -> Lanes:
        if node.value is not None:
            value, old = self.value(node.value, active), self.frame.result
            self.frame.result = value if old is None else np.where(active, value, old)
        return self.nobody

    def call(self, node: Call, active: Lanes) -> Lanes:
        """No variable is passed twice, so copying in and out does what pointers do."""
        function = self.program.function(node.function)
        pairs = list(zip(function.parameters, node.arguments))
        callee = Frame({parameter: self.value(argument, active) for parameter, argument in pairs})
        caller, self.frame = self.frame, callee
        self.block(function.body, active)
        self.frame = caller
        for parameter, argument in pairs:
            if parameter.in_memory and isinstance(argument, Variable):
                self.assign(argument, callee.values[parameter], active)
        if node.variable:
            self.assign(node.variable, callee.result, active)
        return active


def evaluate(program: Program, wave: int) -> dict[Memory, Lanes]:
    """The last contents of each writable buffer, with a row for each owner.

    The program must be one that `emit.assembly` accepts, which checks names and scopes.
    """
    evaluator = Evaluator(program, wave)
    with np.errstate(all="ignore"):
        evaluator.block(program.functions[0].body, evaluator.launched)
    return {memory: cells.values for memory, cells in evaluator.memories.items()
            if memory.writable and memory.space in BUFFERS}
