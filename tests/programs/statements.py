"""Random statements for the body of one function."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from .build import apply, below, constant, convert, digest, word
from .evaluate import ATOMIC_OPERANDS
from .expressions import Expressions, Scope, Spread
from .tree import (BOOL, INTEGERS, U32, U64, Assign, Atomic, Block, Call, Case, Declare, Exchange,
                   Expression, Function, If, Jump, Load, Loop, Memory, Return, Space, Statement,
                   Store, Switch, Type, Variable)

MAX_DEPTH = 5
MAX_REPEATS = 30
MAX_CALL_COST = 400
ATOMIC_SPACES = (Space.STORAGE, Space.ADDRESS, Space.RAW_ADDRESS, Space.SHARED)
Statements = Iterator[Statement]


@dataclass
class Callee:
    function: Function
    cost: int
    collective: bool
    has_barrier: bool


@dataclass
class Setting:
    """What the functions of a program share."""

    rng: random.Random
    expressions: Expressions
    types: list[Type]  #: the common ones repeat
    weights: dict[str, int]  #: of each kind of statement
    group_lanes: int
    in_memory_share: float
    output: Memory
    #: Memory that many invocations change, with the one atomic that they use on it.
    counters: dict[Memory, str] = field(default_factory=dict)
    callees: list[Callee] = field(default_factory=list)

    def variable(self, kind: Type, spread: Spread, in_memory: bool | None = None) -> Variable:
        spreads = self.expressions.spreads
        if in_memory is None:
            in_memory = self.rng.random() < self.in_memory_share
        variable = Variable(f"{'usv'[spread]}{len(spreads)}", kind, in_memory)
        spreads[variable] = spread
        return variable


class Body:
    """Each kind of statement is a method. One that does not fit its scope yields nothing."""

    def __init__(self, setting: Setting, result: Type | None, budget: int) -> None:
        self.setting = setting
        self.rng = setting.rng
        self.expressions = setting.expressions
        self.result = result
        self.budget = budget
        self.cost = 0
        self.has_barrier = False
        #: Values are stirred into this, and it is the function's result, so that few are dead.
        self.checksum = setting.variable(U32, Spread.LANE)
        self.kinds: dict[str, Callable[[Scope], Statements]] = {
            "declare": self.declaration, "assign": self.assignment, "rotate": self.rotation,
            "store": self.stores, "load": self.loads, "atomic": self.atomic,
            "count": self.count, "exchange": self.exchange, "if": self.branch, "loop": self.loop,
            "switch": self.switch, "jump": self.conditional_jump, "call": self.call,
            "unset": self.partly_set}

    def spread(self) -> Spread:
        return self.rng.choices(list(Spread), (4, 1, 6))[0]

    def value(self, scope: Scope, kind: Type, spread: Spread | None = None) -> Expression:
        spread = self.spread() if spread is None else spread
        return self.expressions.any(scope, kind, spread, self.rng.choice((0, 1, 1, 2, 2, 3)))

    def introduce(self, scope: Scope, kind: Type, spread: Spread) -> Variable:
        variable = self.setting.variable(kind, spread)
        scope.readable.append(variable)
        scope.writable.append(variable)
        return variable

    def stir(self, value: Expression) -> Statement:
        return Assign(self.checksum, apply("IAdd", apply("IMul", self.checksum, 33), digest(value)))

    def statements(self, scope: Scope, count: int) -> Statements:
        weights = self.setting.weights
        for name in self.rng.choices(list(weights), list(weights.values()), k=count):
            if self.budget > 0:
                self.budget -= 1
                self.cost += scope.repeats
                yield from self.kinds[name](scope)

    def block(self, scope: Scope, may_jump: bool = True) -> Block:
        inherited = len(scope.readable)
        body = list(self.statements(scope, self.rng.choice((0, 1, 2, 2, 3, 4, 5))))
        body += [self.stir(variable) for variable in scope.readable[inherited:]
                 if self.rng.random() < 0.8]
        if may_jump and scope.jumps and self.rng.random() < 0.15:
            body += self.jump(scope, self.rng.choice(list(scope.jumps)))
        return tuple(body)

    def declaration(self, scope: Scope) -> Statements:
        kind, spread = self.rng.choice(self.setting.types), self.spread()
        value = self.value(scope, kind, spread)
        yield Declare(self.introduce(scope, kind, spread), value)

    def assignment(self, scope: Scope) -> Statements:
        """Often of a uniform value, which then differs between lanes only by control flow."""
        if not scope.writable:
            return
        variable = self.rng.choice(scope.writable[-self.rng.choice((4, 12, 1000)):])
        spread = min(self.spread(), self.expressions.spreads[variable])
        value = self.value(scope, variable.type, spread)
        if variable.type in INTEGERS and self.rng.random() < 0.6:
            value = apply(self.rng.choice(("IAdd", "BitwiseXor", "ISub")), variable, value)
        elif variable.type is BOOL:
            # A flip is sure to show, and phis of constants have rewrites of their own.
            value = self.rng.choice((value, value, apply("LogicalNot", variable),
                                     constant(BOOL, self.rng.getrandbits(1))))
        yield Assign(variable, value)

    def rotation(self, scope: Scope) -> Statements:
        """Makes cycles among phis."""
        kind, spread = self.rng.choice(self.setting.types), self.spread()
        peers = [variable for variable in scope.writable
                 if variable.type is kind and self.expressions.spreads[variable] == spread]
        if len(peers) > 1:
            ring = self.rng.sample(peers, self.rng.randint(2, min(len(peers), 4)))
            saved = self.setting.variable(kind, spread)
            yield Declare(saved, ring[0])
            yield from map(Assign, ring, [*ring[1:], saved])

    def neighbouring_slots(self, scope: Scope, memory: Memory, spread: Spread) -> list[Expression]:
        """Runs of accesses give the compiler something to merge."""
        count = min(self.rng.choice((1, 1, 1, 2, 3, 4, 5)), memory.slots)
        first = (word(self.rng.randint(0, memory.slots - count)) if memory.space is Space.PUSH
                 else self.expressions.slot(scope, memory.slots - count + 1, spread))
        return [apply("IAdd", first, offset) if offset else first
                for offset in self.rng.sample(range(count), count)]

    def own_memories(self, scope: Scope) -> list[Memory]:
        return [memory for memory in scope.memories if memory.writable]

    def stores(self, scope: Scope) -> Statements:
        memory = self.rng.choice(self.own_memories(scope))
        for slot in self.neighbouring_slots(scope, memory, Spread.LANE):
            yield Store(memory, slot, self.value(scope, memory.type))

    def loads(self, scope: Scope) -> Statements:
        memory = self.rng.choice(scope.memories)
        spread = Spread.LANE if memory.writable else self.spread()
        for slot in self.neighbouring_slots(scope, memory, spread):
            yield Declare(self.introduce(scope, memory.type, spread), Load(memory, slot))

    def atomic(self, scope: Scope) -> Statements:
        found = [memory for memory in self.own_memories(scope)
                 if memory.space in ATOMIC_SPACES and memory.type in (U32, U64)]
        if found:
            memory, name = self.rng.choice(found), self.rng.choice(list(ATOMIC_OPERANDS))
            slot = self.expressions.slot(scope, memory.slots, Spread.LANE)
            operands = [self.value(scope, memory.type) for _ in range(ATOMIC_OPERANDS[name])]
            if name == "CompareExchange":
                operands[1] = apply("IAdd", Load(memory, slot), below(operands[1], 2))
            keeps_old = name != "Store" and self.rng.random() < 0.7
            yield Atomic(self.introduce(scope, memory.type, Spread.LANE) if keeps_old else None,
                         name, memory, slot, tuple(operands))

    def count(self, scope: Scope) -> Statements:
        if self.setting.counters:
            memory, name = self.rng.choice(list(self.setting.counters.items()))
            slot = self.expressions.slot(scope, memory.slots, Spread.LANE)
            operands = [self.value(scope, memory.type) for _ in range(ATOMIC_OPERANDS[name])]
            yield Atomic(None, name, memory, slot, tuple(operands))

    def exchange(self, scope: Scope) -> Statements:
        found = [memory for memory in (*scope.memories, *self.setting.counters)
                 if memory.space is Space.SHARED or memory.coherent]
        if found and scope.flow is Spread.WORKGROUP:
            self.has_barrier = True
            memory, spread = self.rng.choice(found), self.spread()
            if memory.owner == "invocation":
                yield Store(memory, self.expressions.slot(scope, memory.slots, Spread.LANE),
                            self.value(scope, memory.type, Spread.LANE))
            slot = self.expressions.slot(scope, memory.slots, spread)
            lane = below(self.value(scope, U32, spread), self.setting.group_lanes)
            yield Exchange(self.introduce(scope, memory.type, spread), memory, slot, lane)

    def branch(self, scope: Scope) -> Statements:
        if scope.depth < MAX_DEPTH:
            spread = self.spread()
            condition = self.expressions.condition(scope, spread)
            then = self.block(self.expressions.enter(scope, spread))
            has_else = self.rng.random() < 0.5
            yield If(condition, then,
                     self.block(self.expressions.enter(scope, spread), self.rng.random() < 0.2)
                     if has_else else ())

    def partly_set(self, scope: Scope) -> Statements:
        """A variable with no value on some paths, which is read only where it has one."""
        kind, spread = self.rng.choice(self.setting.types), self.spread()
        variable = self.setting.variable(kind, Spread.LANE)
        is_set = self.setting.variable(BOOL, spread)
        yield Declare(variable, None)
        yield Declare(is_set, self.expressions.condition(scope, spread))
        yield If(is_set, (Assign(variable, self.value(scope, kind)),))
        yield from self.statements(scope, 1)
        yield If(is_set, (self.stir(variable),))

    def jump(self, scope: Scope, kind: str) -> Statements:
        if kind != "return":
            loop_jump: Literal["break", "continue"] = "break" if kind == "break" else "continue"
            yield Jump(loop_jump)
        elif self.result is None:
            total = apply("IAdd", Load(self.setting.output, word(0)), self.checksum)
            yield Store(self.setting.output, word(0), total)
            yield Return(None)
        elif self.result in INTEGERS and self.rng.random() < 0.8:
            yield Return(apply("IAdd", convert(self.checksum, self.result),
                               self.value(scope, self.result)))
        else:
            yield Return(self.value(scope, self.result))

    def conditional_jump(self, scope: Scope) -> Statements:
        kinds = [kind for kind in scope.jumps if kind != "return" or self.rng.random() < 0.3]
        if kinds:
            kind = self.rng.choice(kinds)
            spread = scope.jumps[kind] if self.rng.random() < 0.7 else Spread.WORKGROUP
            condition = self.expressions.condition(scope, spread)
            if kind == "return":
                condition = apply("LogicalAnd", condition, self.expressions.bit_test(scope, spread))
            inner = self.expressions.enter(scope, spread)
            before = self.block(inner, may_jump=False) if self.rng.random() < 0.4 else ()
            yield If(condition, (*before, *self.jump(inner, kind)), bare=self.rng.random() < 0.5)

    def loop(self, scope: Scope) -> Statements:
        """The counter stays readable after the loop, where it holds each lane's last value."""
        trips = self.rng.randint(2, 5)
        if scope.depth >= MAX_DEPTH or scope.repeats * trips > MAX_REPEATS:
            return
        spread = self.spread()
        limit: Expression = word(trips)
        if self.rng.random() < 0.65:
            limit = below(self.value(scope, U32, min(spread, self.spread())), trips + 1)
        counter = self.setting.variable(U32, spread)
        yield Declare(counter, word(0))
        scope.readable.append(counter)
        inner = self.expressions.enter(scope, spread)
        inner.repeats *= trips
        inner.jumps.update({"break": spread, "continue": spread})
        more, step = apply("ULessThan", counter, limit), Assign(counter, apply("IAdd", counter, 1))
        tail = self.expressions.enter(inner, spread)
        continuing = (*(self.assignment(tail) if self.rng.random() < 0.3 else ()), step)
        body = (*self.statements(inner, 1), *self.block(inner, self.rng.random() < 0.3))
        shape = self.rng.choice(("while", "while", "do", "test first", "test inside"))
        leave = If(apply("LogicalNot", more), (Jump("break"),), bare=self.rng.random() < 0.5)
        if shape == "test inside":
            # Only straight-line code comes before the test, or `continue` could skip it.
            body = (*self.assignment(tail), *self.assignment(tail), leave, *body)
        elif shape == "test first":
            body = (leave, *body)
        yield Loop(more if shape == "while" else None, body, continuing,
                   more if shape == "do" else None)
        if self.rng.random() < 0.5:
            yield self.stir(counter)

    def switch(self, scope: Scope) -> Statements:
        if scope.depth >= MAX_DEPTH:
            return
        spread = self.spread()
        kind = self.rng.choice([kind for kind in self.setting.types if kind in INTEGERS])
        base = self.rng.choice((0, 0, 0, -3, 100, 2**(kind.bits - 1) - 2))
        selector = apply("IAdd", below(self.value(scope, kind, spread), 8), base)
        values = [constant(kind, base + i).value for i in self.rng.sample(range(10), 10)]
        labels = [tuple(values.pop() for _ in range(self.rng.choice((1, 1, 2))))
                  for _ in range(self.rng.randint(0, 4))]
        if self.rng.random() < 0.7 or not labels:
            labels.insert(self.rng.randint(0, len(labels)), ())
        cases = []
        for label in labels:
            inner = self.expressions.enter(scope, spread)
            inner.jumps["break"] = spread
            # Vulkan leaves open which lanes of a divergent switch run a case together.
            inner.collectives &= spread is not Spread.LANE
            ending = (Jump("break"),) if self.rng.random() < 0.6 else ()
            cases.append(Case(label, (*self.block(inner), *ending)))
        yield Switch(selector, tuple(cases))

    def call(self, scope: Scope) -> Statements:
        found = [callee for callee in self.setting.callees
                 if callee.cost * scope.repeats <= MAX_CALL_COST
                 and (scope.collectives or not callee.collective)
                 and (scope.flow is Spread.WORKGROUP or not callee.has_barrier)]
        if not found:
            return
        callee = self.rng.choice(found)
        self.cost += callee.cost * scope.repeats
        self.has_barrier |= callee.has_barrier
        self.expressions.used_collective |= callee.collective
        arguments: list[Expression] = []
        cells: list[Variable] = []
        for parameter in callee.function.parameters:
            value = self.value(scope, parameter.type, self.expressions.spreads[parameter])
            if parameter.in_memory:
                cells.append(self.setting.variable(parameter.type, Spread.LANE, in_memory=True))
                yield Declare(cells[-1], value)
            arguments.append(cells[-1] if parameter.in_memory else value)
        result = callee.function.result
        yield Call(self.introduce(scope, result, Spread.LANE) if result else None,
                   callee.function.name, tuple(arguments))
        scope.readable += cells
        scope.writable += cells
