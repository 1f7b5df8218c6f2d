"""Random expressions that are defined everywhere, and no more divergent than is asked."""

import enum
import functools
import math
import random
from dataclasses import dataclass, field, replace

from .arithmetic import ARITHMETIC
from .build import (GUARDS, OPERATIONS, apply, below, constant, convert, edge_values, family,
                    guarded, word)
from .subgroups import COLLECTIVES
from .tree import (BOOL, FLOAT_LIMIT, FLOATS, INTEGERS, U8, U32, Builtin, Expression,
                   Load, Memory, Operation, Space, Type, Variable)


class Spread(enum.IntEnum):
    """Which of the invocations that run together are sure to agree on a value or a branch."""

    WORKGROUP = 0
    SUBGROUP = 1
    LANE = 2


BUILTINS = {
    Spread.WORKGROUP: ("WorkgroupId.x", "WorkgroupId.x", "NumWorkgroups.x", "NumSubgroups"),
    Spread.SUBGROUP: ("SubgroupId", "WorkgroupId.x", "SubgroupSize"),
    Spread.LANE: ("LocalInvocationIndex", "LocalInvocationId.x", "LocalInvocationId.y",
                  "LocalInvocationId.z", "GlobalInvocationId.x", "SubgroupLocalInvocationId")}
# Operations that keep most of their operands' bits are favoured, or values would decay to zero.
WEIGHTS = {"IAdd": 12, "ISub": 6, "BitwiseXor": 8, "IMul": 6, "Select": 6, "BitwiseAnd": 3,
           "BitwiseOr": 3, "ShiftLeftLogical": 3, "ShiftRightLogical": 3, "UConvert": 3,
           "SConvert": 3, "LogicalAnd": 8, "LogicalOr": 8, "LogicalNot": 6, "ULessThan": 2,
           # Core Vulkan leaves its sign open, and lavapipe differs. test_operations.py covers it.
           "SMod": 0}
FLOAT_VARIABLE_LIMIT = 31
FLOAT_CONSTANTS = (0, 1, -1, 2, -4, 3, 29)
LARGE_CLUSTERS = ("Cluster16", "Cluster32", "Cluster64")


@dataclass
class Scope:
    """What the code at one place may do. A jump is allowed up to the spread that is given."""

    readable: list[Variable] = field(default_factory=list)
    writable: list[Variable] = field(default_factory=list)
    memories: list[Memory] = field(default_factory=list)
    jumps: dict[str, Spread] = field(default_factory=dict)
    flow: Spread = Spread.WORKGROUP
    collectives: bool = True
    depth: int = 0
    repeats: int = 1  #: the most times that the code runs in one call of its function


@functools.cache
def choices(result: Type, types: frozenset[Type], collective: bool) -> list[list[Operation]]:
    """Operations by family, each family as often as its weight. Clusters fit any subgroup."""
    families: dict[str, list[Operation]] = {}
    for operation in COLLECTIVES if collective else ARITHMETIC:
        if (operation.result is result and types.issuperset(operation.operands)
                and not operation.name.endswith(LARGE_CLUSTERS)):
            families.setdefault(family(operation), []).append(operation)
    return [members for name, members in families.items()
            for _ in range(1 if collective else WEIGHTS.get(name, 1))]


class Expressions:
    def __init__(self, rng: random.Random, types: list[Type]) -> None:
        self.rng = rng
        self.types = frozenset(types)
        self.spreads: dict[Variable, Spread] = {}
        self.used_collective = False

    def enter(self, scope: Scope, spread: Spread) -> Scope:
        """The scope inside a construct that only some invocations may enter."""
        return replace(
            scope, readable=list(scope.readable),
            writable=[variable for variable in scope.writable if self.spreads[variable] >= spread],
            jumps={kind: limit for kind, limit in scope.jumps.items() if limit >= spread},
            flow=max(scope.flow, spread), depth=scope.depth + 1)

    def bits(self, kind: Type) -> int:
        draw = self.rng.random()
        if draw < 0.25:
            return self.rng.choice(edge_values(kind))
        return constant(kind, self.rng.getrandbits(3 if draw < 0.45 else 64)).value

    def any(self, scope: Scope, kind: Type, spread: Spread, depth: int = 2) -> Expression:
        if kind in FLOATS:
            return self.real(scope, kind, spread, depth, FLOAT_VARIABLE_LIMIT)
        if depth <= 0 or self.rng.random() < 0.15:
            return self.leaf(scope, kind, spread)
        if scope.collectives and spread >= Spread.SUBGROUP and self.rng.random() < 0.12:
            return self.collective(scope, kind, spread, depth)
        operation = self.rng.choice(self.rng.choice(choices(kind, self.types, False)))
        # Guards repeat their operands, so those are kept small.
        depth = min(depth, 2) if family(operation) in GUARDS else depth
        operands = [self.operand(scope, operand, spread, depth - 1, kind)
                    for operand in operation.operands]
        if len(operands) > 1 and operands[-1].type in INTEGERS and self.rng.random() < 0.3:
            operands[-1] = constant(operands[-1].type, self.bits(operands[-1].type))
        return guarded(operation, operands)

    def operand(self, scope: Scope, kind: Type, spread: Spread, depth: int,
                result: Type) -> Expression:
        if self.rng.random() < 0.2:
            spread = Spread(self.rng.randint(0, spread))
        if kind in FLOATS:
            return self.real(scope, kind, spread, depth + 1,
                             127 if result is U8 else FLOAT_LIMIT - 1)
        return self.any(scope, kind, spread, depth)

    def collective(self, scope: Scope, kind: Type, spread: Spread, depth: int) -> Expression:
        members = self.rng.choice([
            fitting for members in choices(kind, self.types, True)
            if (fitting := [m for m in members if m.uniform_result or spread is Spread.LANE])])
        operation = self.rng.choice(members)
        self.used_collective = True
        return guarded(operation, [
            self.operand(scope, operand,
                         Spread.SUBGROUP if i == operation.uniform_operand else Spread.LANE,
                         depth - 1, kind)
            for i, operand in enumerate(operation.operands)])

    def variable(self, scope: Scope, kinds: tuple[Type, ...], spread: Spread) -> Variable | None:
        """Favours recent variables, and those that are as divergent as is allowed."""
        found = [variable for variable in scope.readable
                 if variable.type in kinds and self.spreads[variable] <= spread]
        if self.rng.random() < 0.7:
            found = [variable for variable in found if self.spreads[variable] == spread] or found
        if self.rng.random() < 0.5:
            found = found[-3:]
        return self.rng.choice(found) if found else None

    def leaf(self, scope: Scope, kind: Type, spread: Spread) -> Expression:
        draw = self.rng.random()
        if draw < 0.7 and (variable := self.variable(scope, (kind,), spread)):
            return variable
        if kind is BOOL:
            return self.bit_test(scope, spread)
        if draw < 0.76 and (variable := self.variable(scope, INTEGERS, spread)):
            return convert(variable, kind)
        if draw < 0.8:
            return constant(kind, self.bits(kind))
        if draw < 0.86:
            return convert(Builtin(self.rng.choice(BUILTINS[spread])), kind)
        return self.load(scope, kind, spread)

    def bit_test(self, scope: Scope, spread: Spread) -> Expression:
        bits = apply("BitwiseAnd", self.leaf(scope, U32, spread), self.rng.choice((1, 2, 3, 4, 9)))
        return apply(self.rng.choice(("IEqual", "INotEqual")), bits, 0)

    def condition(self, scope: Scope, spread: Spread) -> Expression:
        """Some are true for one lane or for whole subgroups, so that masks become empty."""
        draw = self.rng.random()
        if draw < 0.15 and spread is Spread.LANE:
            lane = self.rng.choice((0, 1, 5, 31, 32, 40, 64))
            return apply(self.rng.choice(("ULessThan", "UGreaterThan", "IEqual", "INotEqual")),
                         Builtin("LocalInvocationIndex"), lane)
        if draw < 0.17:
            return constant(BOOL, self.rng.getrandbits(1))
        return self.bit_test(scope, spread) if draw < 0.45 else self.any(scope, BOOL, spread)

    def slot(self, scope: Scope, slots: int, spread: Spread) -> Expression:
        if self.rng.random() < 0.35:
            return word(self.rng.randrange(slots))
        spread = Spread(min(spread, self.rng.choice((0, 2, 2))))
        index = self.variable(scope, (U32,), spread) or Builtin(self.rng.choice(BUILTINS[spread]))
        offset = self.rng.randrange(slots) if self.rng.random() < 0.3 else 0
        within = below(index, slots - offset)
        return apply("IAdd", within, offset) if offset else within

    def load(self, scope: Scope, kind: Type, spread: Spread) -> Expression:
        found = [memory for memory in scope.memories if not memory.writable
                 or (memory.owner == "invocation" and spread is Spread.LANE)]
        if self.rng.random() < 0.8:
            found = [memory for memory in found if memory.type is kind] or found
        memory = self.rng.choice(found)
        slot = (word(self.rng.randrange(memory.slots)) if memory.space is Space.PUSH
                else self.slot(scope, memory.slots, spread))
        return convert(Load(memory, slot), kind)

    def real(self, scope: Scope, kind: Type, spread: Spread, depth: int, limit: int) -> Expression:
        """A float that is a whole number, and at most `limit` from zero."""
        if depth <= 0 or limit < 8:
            return self.real_leaf(scope, kind, spread, limit)
        half = limit // 2
        limits = {"FAdd": [half] * 2, "FSub": [half] * 2, "FMul": [math.isqrt(limit)] * 2,
                  "Fma": [math.isqrt(half), math.isqrt(half), half],
                  "FNegate": [limit], "FAbs": [limit], "FSign": [limit], "FMin": [limit] * 2,
                  "FMax": [limit] * 2, "FClamp": [limit] * 3, "Select": [limit] * 2}
        name = self.rng.choice([*limits, "FAdd", "FMul", "FNegate"])
        operands = [self.real(scope, kind, spread, depth - self.rng.choice((1, 1, 2)), part)
                    for part in limits[name]]
        if name == "Select":
            operands.insert(0, self.any(scope, BOOL, spread, depth - 1))
        return guarded(OPERATIONS[name, tuple(operand.type for operand in operands)], operands)

    def real_leaf(self, scope: Scope, kind: Type, spread: Spread, limit: int) -> Expression:
        draw = self.rng.random()
        variable = self.variable(scope, FLOATS, spread)
        if draw < 0.5 and variable and limit >= FLOAT_VARIABLE_LIMIT:
            return variable if variable.type is kind else apply(f"FConvert.{kind.name}", variable)
        if draw > 0.75:
            return constant(kind, self.rng.choice([n for n in FLOAT_CONSTANTS if abs(n) <= limit]))
        source = self.rng.choice([integer for integer in INTEGERS if integer in self.types])
        integer = self.leaf(scope, source, spread)
        kept_bits = min(limit.bit_length(), 7)
        if draw > 0.65:
            return apply(f"ConvertUToF.{kind.name}", below(integer, 2**(kept_bits - 1)))
        return apply(f"ConvertSToF.{kind.name}",
                     apply("ShiftRightArithmetic", integer, integer.type.bits - kept_bits))
