"""Makes a random, well-defined program from a seed.

Each seed turns on its own subset of features. That reaches deeper into each one than a blend of
all would, and a fault in one does not mask the others.
"""

import random
from dataclasses import replace

from .build import apply, convert, word
from .evaluate import COMMUTING_ATOMICS
from .expressions import Expressions, Scope, Spread
from .statements import Body, Callee, Setting, Statements
from .tree import (BOOL, FLOATS, INTEGERS, U8, U16, U32, U64, Builtin, Call, Declare, Function,
                   Load, Memory, Program, Space, Store, Type, Variable, walk)

SIZES = ((1, 1, 1), (7, 1, 1), (32, 1, 1), (33, 1, 1), (64, 1, 1), (64, 1, 1), (70, 1, 1),
         (96, 1, 1), (128, 1, 1), (8, 8, 1), (5, 4, 4), (16, 2, 3))
#: The weight of each kind of statement, and the share of programs that have it.
STATEMENTS = {"declare": (4, 1), "assign": (10, 1), "rotate": (1, 0.5), "store": (3, 1),
              "load": (2, 0.7), "atomic": (2, 0.3), "count": (2, 0.3), "exchange": (4, 0.4),
              "if": (6, 0.95), "loop": (5, 0.85), "switch": (2, 0.5), "jump": (5, 0.8),
              "call": (4, 0.5), "unset": (1, 0.3)}
#: How many divergent integers, uniform integers and bools main keeps alive, and how often.
PRESSURES = {(3, 2, 1): 10, (2, 1, 6): 7, (8, 5, 3): 10, (30, 4, 2): 4, (4, 110, 2): 2,
             (4, 4, 60): 1.5, (40, 70, 25): 1, (300, 8, 2): 0.7}


class Generator:
    def __init__(self, seed: int) -> None:
        self.rng = rng = random.Random(seed)
        self.size = rng.choice(SIZES)
        types = [U32] * 4 + [BOOL] * rng.choice((1, 2, 6))
        types += [kind for kind in (U8, U16, U64) if rng.random() < 0.4]
        types += [kind for kind in FLOATS if rng.random() < 0.15]
        self.integers = [kind for kind in types if kind in INTEGERS]
        self.expressions = Expressions(rng, types)
        self.collectives = rng.random() < 0.45
        self.memory_count = 0
        weights = {name: weight * rng.choice((1, 1, 2)) for name, (weight, share) in
                   STATEMENTS.items() if rng.random() < share}
        self.setting = Setting(
            rng, self.expressions, types, weights, self.size[0] * self.size[1] * self.size[2],
            rng.choice((0, 0.3, 1)), Memory("out", U32, Space.STORAGE, 1, contents=(0,)))
        self.buffer_spaces = [Space.STORAGE] * 2
        if rng.random() < 0.3:
            self.buffer_spaces += [Space.ADDRESS, Space.RAW_ADDRESS]
        self.memories = self.inputs() + self.workspaces()
        if "count" in weights:
            self.setting.counters = {self.counter(): rng.choice(list(COMMUTING_ATOMICS))
                                     for _ in range(2)}

    def memory(self, stem: str, kind: Type, space: Space, slots: int) -> Memory:
        self.memory_count += 1
        return Memory(f"{stem}{self.memory_count}", kind, space, slots,
                      contents=tuple(self.expressions.bits(kind) for _ in range(slots)))

    def inputs(self) -> list[Memory]:
        rng = self.rng
        memories = [self.memory("in", kind, rng.choice([*self.buffer_spaces, Space.UNIFORM]), 64)
                    for kind in dict.fromkeys(self.integers)]
        if rng.random() < 0.5:
            memories.append(self.memory("push", U32, Space.PUSH, rng.choice((2, 7, 32))))
        return [replace(memory, owner="dispatch", writable=False) for memory in memories]

    def workspaces(self) -> list[Memory]:
        rng = self.rng
        memories = [self.memory("data", rng.choice(self.integers), rng.choice(self.buffer_spaces),
                                rng.choice((1, 3, 4, 8, 9))) for _ in range(rng.randint(1, 3))]
        if "exchange" in self.setting.weights and rng.random() < 0.4:
            memories[0] = replace(memories[0], space=Space.STORAGE, coherent=True)
        if "exchange" in self.setting.weights or rng.random() < 0.1:
            memories += [replace(self.memory("lds", rng.choice(self.integers), Space.SHARED,
                                             rng.choice((1, 2, 4, 5))), contents=None)
                         for _ in range(rng.randint(1, 2))]
        return memories + self.arrays(Space.PRIVATE, 0.15)

    def arrays(self, space: Space, share: float) -> list[Memory]:
        arrays = []
        while self.rng.random() < share:
            array = self.memory("array", self.rng.choice(self.integers), space,
                                self.rng.choice((2, 3, 4, 8, 13, 40)))
            draw = self.rng.random()
            arrays.append(replace(array, contents=None) if draw < 0.5 and array.slots < 40
                          else replace(array, writable=draw < 0.85))
        return arrays

    def counter(self) -> Memory:
        kind = self.rng.choice([kind for kind in self.integers if kind in (U32, U64)])
        memory = self.memory("counter", kind, self.rng.choice(self.buffer_spaces), 4)
        if "exchange" in self.setting.weights and self.rng.random() < 0.6:
            return replace(memory, space=Space.SHARED, owner="workgroup", contents=(0,) * 4)
        return replace(memory, owner="dispatch")

    def fill(self, scope: Scope, memories: list[Memory]) -> Statements:
        """Brings memories into scope, first writing those that have no contents."""
        for memory in sorted(memories, key=lambda memory: memory.contents is None):
            for slot in range(0 if memory.contents else memory.slots):
                yield Store(memory, word(slot),
                            self.expressions.any(scope, memory.type, Spread.LANE, 1))
            scope.memories.append(memory)

    def long_lived(self, body: Body, scope: Scope, counts: tuple[int, int, int]) -> Statements:
        """Values that are computed from loads, so that keeping them beats making them again."""
        rng, table = self.rng, self.memories[0]
        kinds = [*((rng.choice(self.integers), Spread.LANE) for _ in range(counts[0])),
                 *((rng.choice(self.integers), Spread.WORKGROUP) for _ in range(counts[1])),
                 *((BOOL, body.spread()) for _ in range(counts[2]))]
        rng.shuffle(kinds)
        for kind, spread in kinds:
            index = Builtin("LocalInvocationIndex" if spread is Spread.LANE else "WorkgroupId.x")
            slot = apply("BitwiseAnd", apply("IAdd", index, rng.randrange(64)), 63)
            value = apply("IMul", Load(table, slot), rng.getrandbits(32) | 1)
            if kind is BOOL:
                value = apply("SLessThan", value, rng.getrandbits(28))
            elif kind is U64:
                value = apply("IMul", convert(value, U64), rng.getrandbits(64) | 1)
            yield Declare(body.introduce(scope, kind, spread),
                          value if kind is BOOL else convert(value, kind))

    def body(self, body: Body, parameters: tuple[Variable, ...], pressure: tuple[int, int, int],
             is_main: bool) -> Statements:
        rng = self.rng
        exits = rng.choices(list(Spread), (6, 1, 3) if is_main else (3, 1, 6))[0]
        scope = Scope(list(parameters), list(parameters), flow=exits, jumps={"return": exits},
                      collectives=self.collectives)
        yield Declare(body.checksum, word(1))
        yield from self.long_lived(body, scope, pressure)
        if is_main:
            yield from self.fill(scope, self.memories)
        else:
            scope.memories += self.memories
        yield from self.fill(scope, self.arrays(Space.FUNCTION, 0.25))
        while body.budget > 0:
            yield from body.statements(scope, 1)
        yield from map(body.stir, scope.readable)
        for memory in body.own_memories(scope):
            if memory.space in (Space.SHARED, Space.PRIVATE, Space.FUNCTION):
                for slot in rng.sample(range(memory.slots), min(memory.slots, 4 if is_main else 1)):
                    yield body.stir(Load(memory, word(slot)))
        yield from body.jump(scope, "return")

    def callee(self, number: int) -> Callee:
        rng, setting = self.rng, self.setting
        parameters = []
        for _ in range(rng.choice((0, 1, 2, 2, 3, 4, 4, 20))):
            by_pointer = rng.random() < 0.25
            spread = Spread.LANE if by_pointer or rng.random() < 0.6 else Spread.WORKGROUP
            parameters.append(setting.variable(rng.choice(setting.types), spread, by_pointer))
        result = rng.choice([*setting.types, None])
        if rng.random() < 0.35:
            # Calls of a function that writes no memory may be merged, hoisted or dropped.
            setting = replace(setting, weights={
                name: weight for name, weight in setting.weights.items()
                if name not in ("store", "atomic", "count", "exchange")})
        body = Body(setting, result, rng.randint(1, 12))
        self.expressions.used_collective = False
        statements = tuple(self.body(body, tuple(parameters), rng.choice(
            ((0, 0, 0), (0, 0, 0), (1, 1, 0), (2, 1, 1), (12, 6, 2))), is_main=False))
        control = rng.choice(("DontInline", "DontInline", "None", "Inline"))
        return Callee(Function(f"helper{number}", statements, tuple(parameters), result, control),
                      body.cost + 5, self.expressions.used_collective, body.has_barrier)

    def program(self) -> Program:
        rng = self.rng
        for number in range(rng.randint(1, 3) if "call" in self.setting.weights else 0):
            self.setting.callees.append(self.callee(number))
        pressure = rng.choices(list(PRESSURES), list(PRESSURES.values()))[0]
        body = Body(self.setting, None, rng.choice((8, 15, 25, 40, 60)))
        main = Function("main", tuple(self.body(body, (), pressure, is_main=True)))
        functions = (main, *(callee.function for callee in reversed(self.setting.callees)))
        return without_unused_functions(Program(functions, self.size, rng.choice((1, 2, 2, 3))))


def without_unused_functions(program: Program) -> Program:
    called, kept = {"main"}, []
    for function in program.functions:
        if function.name in called:
            kept.append(function)
            if len(program.functions) > 1:
                called |= {node.function for node in walk(function) if isinstance(node, Call)}
    return replace(program, functions=tuple(kept))


def generate(seed: int) -> Program:
    return Generator(seed).program()
