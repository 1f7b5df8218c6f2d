"""Constructs expressions, and bends operands into the range where an operation is defined."""

from collections.abc import Callable, Sequence

import numpy as np

from .arithmetic import ARITHMETIC
from .subgroups import COLLECTIVES
from .tree import BOOL, FLOATS, U32, U64, Apply, Builtin, Constant, Expression, Operation, Type

OPERATIONS = {(operation.name, operation.operands): operation
              for operation in (*ARITHMETIC, *COLLECTIVES)}
Operands = Sequence[Expression]


def constant(kind: Type, value: int) -> Constant:
    modulus = 2 if kind is BOOL else 2**kind.bits
    return Constant(kind, value if kind in FLOATS else value % modulus)


def word(value: int) -> Constant:
    return constant(U32, value)


def edge_values(kind: Type) -> list[int]:
    """The limits of the type, of its halves, of 24-bit multiplies and of inline constants."""
    top, half = 2**(kind.bits - 1), 2**(kind.bits // 2)
    values = [0, 1, 2, 3, 7, 64, 65, -1, -16, -17, top - 1, top, top + 1, half - 1, half, half // 2,
              2**24 - 1, 2**24 + 1, 0x3f80_0000, 0x9e37_79b9_7f4a_7c15, -half // 2]
    return list(dict.fromkeys(constant(kind, value).value for value in values))


def apply(name: str, *operands: Expression | int) -> Apply:
    """A plain number takes the type of the last expression among the operands."""
    kind = [operand.type for operand in operands if not isinstance(operand, int)][-1:]
    typed = tuple(constant(kind[0], operand) if isinstance(operand, int) else operand
                  for operand in operands)
    return Apply(OPERATIONS[name, tuple(operand.type for operand in typed)], typed)


def fold(name: str, *operands: Expression | int) -> Expression:
    """Like `apply`, but constants stay constants, so that a guard does not hide them."""
    node = apply(name, *operands)
    values = [np.array([operand.value], operand.type.dtype) for operand in node.operands
              if isinstance(operand, Constant)]
    if len(values) < len(operands):
        return node
    return constant(node.type, int(node.operation.evaluate(*values)[0]))


def convert(value: Expression, kind: Type) -> Expression:
    """From any type to an integer type."""
    if value.type is BOOL:
        return apply("Select", value, constant(kind, 1), 0)
    if value.type in FLOATS:
        return convert(apply("ConvertFToS.u32", value), kind)
    return value if value.type is kind else apply(f"UConvert.{kind.name}", value)


def digest(value: Expression) -> Expression:
    """32 bits that depend on every bit of the value."""
    if value.type is U64:
        return apply("IAdd", convert(value, U32), apply("IMul", apply("Half.1", value), 5))
    return convert(value, U32)


def below(value: Expression, limit: int) -> Expression:
    if limit & (limit - 1):
        return fold("UMod", value, limit)
    return fold("BitwiseAnd", value, limit - 1)


def signed_division(a: Expression, b: Expression) -> Operands:
    if isinstance(b, Constant) and b.value not in (0, 2**b.type.bits - 1):
        return a, b
    overflows = fold("LogicalAnd", fold("IEqual", a, 2**(a.type.bits - 1)), fold("IEqual", b, -1))
    return a, fold("Select", fold("LogicalOr", fold("IEqual", b, 0), overflows), 1, b)


def bit_field(*operands: Expression) -> Operands:
    offset = below(operands[-2], 32)
    return *operands[:-2], offset, fold("UMin", below(operands[-1], 64), fold("ISub", 32, offset))


def clamp(sign: str) -> Callable[..., Operands]:
    return lambda x, a, b: (x, fold(f"{sign}Min", a, b), fold(f"{sign}Max", a, b))


def lane_index(x: Expression, index: Expression) -> Operands:
    if isinstance(index, Constant) and index.value < 8:
        return x, index
    return x, apply("BitwiseAnd", index, apply("ISub", Builtin("SubgroupSize"), 1))


def some_bit(bit: int) -> Callable[..., Operands]:
    return lambda x: [apply("LogicalOr", x, apply("Elect")) if x.type is BOOL
                      else fold("BitwiseOr", x, 1 << bit)]


GUARD_GROUPS: dict[tuple[str, ...], Callable[..., Operands]] = {
    ("UDiv", "UMod"): lambda a, b: (a, fold("UMax", b, 1)),
    ("SDiv", "SRem", "SMod"): signed_division,
    ("ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic"):
        lambda a, count: (a, below(count, a.type.bits)),
    ("BitFieldUExtract", "BitFieldSExtract", "BitFieldInsert"): bit_field,
    ("UClamp",): clamp("U"), ("SClamp",): clamp("S"), ("FClamp",): clamp("F"),
    ("ConvertFToU",): lambda x: [fold("FAbs", x)],
    ("Shuffle", "ShuffleXor", "ShuffleUp", "ShuffleDown", "Broadcast", "BallotBitExtract"):
        lane_index,
    ("QuadBroadcast",): lambda x, index: (x, below(index, 4)),
    ("BallotFindLSB",): some_bit(7), ("BallotFindMSB",): some_bit(0)}
GUARDS = {name: guard for names, guard in GUARD_GROUPS.items() for name in names}


def family(operation: Operation) -> str:
    return operation.name.partition(".")[0]


def guarded(operation: Operation, operands: Operands) -> Apply:
    guard = GUARDS.get(family(operation))
    return Apply(operation, tuple(guard(*operands) if guard else operands))
