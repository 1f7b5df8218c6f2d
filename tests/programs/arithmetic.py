"""Operations within a lane: how each is written in SPIR-V, and what it computes."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .tree import BOOL, FLOATS, INTEGERS, U32, U64, Lanes, Operation, Type

Evaluate = Callable[..., Any]
ORDERINGS: dict[str, Evaluate] = {"LessThan": np.less, "LessThanEqual": np.less_equal,
                                  "GreaterThan": np.greater, "GreaterThanEqual": np.greater_equal}


def signed(x: Lanes) -> Lanes:
    return x.view(f"i{x.itemsize}")


def with_sign(function: Evaluate) -> Evaluate:
    return lambda *operands: function(*map(signed, operands))


def negated_where(negative: Lanes, x: Lanes) -> Lanes:
    return np.where(negative, -x, x)


def magnitude(x: Lanes) -> Lanes:
    return negated_where(signed(x) < 0, x)


def signed_quotient(a: Lanes, b: Lanes) -> Lanes:
    return negated_where(signed(a ^ b) < 0, magnitude(a) // magnitude(b))


def signed_remainder(a: Lanes, b: Lanes) -> Lanes:
    return negated_where(signed(a) < 0, magnitude(a) % magnitude(b))


def signed_modulus(a: Lanes, b: Lanes) -> Lanes:
    remainder = signed_remainder(a, b)
    return np.where((remainder != 0) & (signed(a ^ b) < 0), remainder + b, remainder)


def divisible_with_sign(a: Lanes, b: Lanes) -> Any:
    return (b != 0) & ((signed(a) != np.iinfo(signed(a).dtype).min) | (signed(b) != -1))


def high_product(a: Lanes, b: Lanes) -> Any:
    bits = a.itemsize * 8
    return (a.astype(object) * b.astype(object) >> bits) % 2**bits


def bits_of(x: Lanes) -> Lanes:
    """A row for each 32-bit value, with its lowest bit first."""
    return np.unpackbits(np.ascontiguousarray(x).view(np.uint8), bitorder="little").reshape(-1, 32)


def highest_bit(x: Lanes) -> Any:
    return np.frexp(x.astype(np.float64))[1] - 1


def field_mask(offset: Lanes, count: Lanes) -> Any:
    return ((np.int64(1) << count) - 1 << offset).astype(np.uint32)


def field_fits(*operands: Lanes) -> Any:
    return operands[-2].astype(np.int64) + operands[-1] <= 32


def signed_field(x: Lanes, offset: Lanes, count: Lanes) -> Any:
    return np.where(count == 0, 0, signed(x << (32 - offset - count)) >> (32 - count))


def core(opcode: str, result: Type, operands: tuple[Type, ...], evaluate: Evaluate,
         defined: Evaluate | None = None, *, name: str = "") -> Operation:
    places = " ".join(f"{{{i}}}" for i in range(len(operands)))
    return Operation(name or opcode, result, operands,
                     f"{{r}} = Op{opcode} %{result.name} {places}", evaluate, defined)


def extended(name: str, kind: Type, arity: int, evaluate: Evaluate,
             defined: Evaluate | None = None) -> Operation:
    places = " ".join(f"{{{i}}}" for i in range(arity))
    return Operation(name, kind, (kind,) * arity,
                     f"{{r}} = OpExtInst %{kind.name} %glsl {name} {places}", evaluate, defined)


def member(opcode: str, index: int, kind: Type, evaluate: Evaluate) -> Operation:
    """One of the two results of an instruction."""
    return Operation(f"{opcode}.{index}", kind, (kind, kind),
                     f"{{r}}_pair = Op{opcode} %pair_{kind.name} {{0}} {{1}}\n"
                     f"{{r}} = OpCompositeExtract %{kind.name} {{r}}_pair {index}", evaluate)


def conversion(opcode: str, result: Type, source: Type, evaluate: Evaluate,
               defined: Evaluate | None = None) -> Operation:
    return core(opcode, result, (source,), evaluate, defined, name=f"{opcode}.{result.name}")


def integer_arithmetic(kind: Type) -> Iterator[Operation]:
    two = (kind, kind)
    wrapping: dict[str, Evaluate] = {
        "IAdd": np.add, "ISub": np.subtract, "IMul": np.multiply, "BitwiseAnd": np.bitwise_and,
        "BitwiseOr": np.bitwise_or, "BitwiseXor": np.bitwise_xor}
    for opcode, function in wrapping.items():
        yield core(opcode, kind, two, function)
    yield core("SNegate", kind, (kind,), np.negative)
    yield core("Not", kind, (kind,), np.invert)
    yield core("UDiv", kind, two, np.floor_divide, lambda a, b: b != 0)
    yield core("UMod", kind, two, np.remainder, lambda a, b: b != 0)
    yield core("SDiv", kind, two, signed_quotient, divisible_with_sign)
    yield core("SRem", kind, two, signed_remainder, divisible_with_sign)
    yield core("SMod", kind, two, signed_modulus, divisible_with_sign)
    yield member("IAddCarry", 0, kind, np.add)
    yield member("IAddCarry", 1, kind, lambda a, b: a + b < a)
    yield member("ISubBorrow", 0, kind, np.subtract)
    yield member("ISubBorrow", 1, kind, np.less)
    yield member("UMulExtended", 0, kind, np.multiply)
    yield member("UMulExtended", 1, kind, high_product)
    yield member("SMulExtended", 0, kind, np.multiply)
    yield member("SMulExtended", 1, kind, with_sign(high_product))
    yield extended("SAbs", kind, 1, magnitude)
    yield extended("SSign", kind, 1, with_sign(np.sign))


def integer_orderings(kind: Type) -> Iterator[Operation]:
    yield core("IEqual", BOOL, (kind, kind), np.equal)
    yield core("INotEqual", BOOL, (kind, kind), np.not_equal)
    views: dict[str, Callable[[Evaluate], Evaluate]] = {"U": lambda plain: plain, "S": with_sign}
    for sign, view in views.items():
        for name, function in ORDERINGS.items():
            yield core(sign + name, BOOL, (kind, kind), view(function))
        yield extended(f"{sign}Min", kind, 2, view(np.minimum))
        yield extended(f"{sign}Max", kind, 2, view(np.maximum))
        yield extended(f"{sign}Clamp", kind, 3, view(np.clip), view(lambda x, a, b: a <= b))


def shifts(kind: Type) -> Iterator[Operation]:
    functions: dict[str, Evaluate] = {
        "ShiftLeftLogical": lambda a, count: a << count.astype(a.dtype),
        "ShiftRightLogical": lambda a, count: a >> count.astype(a.dtype),
        "ShiftRightArithmetic": lambda a, count: signed(a) >> signed(count.astype(a.dtype))}
    for count_type in dict.fromkeys((kind, U32)):
        for opcode, function in functions.items():
            yield core(opcode, kind, (kind, count_type), function, lambda a, b: b < kind.bits)


def bit_operations() -> Iterator[Operation]:
    """Vulkan has these for 32 bits only."""
    yield core("BitCount", U32, (U32,), lambda x: bits_of(x).sum(axis=1))
    yield core("BitReverse", U32, (U32,),
               lambda x: np.packbits(bits_of(x)[:, ::-1], bitorder="little").view(np.uint32))
    yield extended("FindILsb", U32, 1, lambda x: highest_bit(x & -x))
    yield extended("FindUMsb", U32, 1, highest_bit)
    yield extended("FindSMsb", U32, 1, lambda x: highest_bit(np.where(signed(x) < 0, ~x, x)))
    yield core("BitFieldUExtract", U32, (U32,) * 3,
               lambda x, offset, count: (x & field_mask(offset, count)) >> offset, field_fits)
    yield core("BitFieldSExtract", U32, (U32,) * 3, signed_field, field_fits)
    yield core("BitFieldInsert", U32, (U32,) * 4,
               lambda x, new, offset, count: x ^ (x ^ new << offset) & field_mask(offset, count),
               field_fits)


def integer_conversions(kind: Type) -> Iterator[Operation]:
    for result in INTEGERS:
        if result is not kind:
            yield conversion("UConvert", result, kind, lambda x: x)
            yield conversion("SConvert", result, kind, signed)


def halves(half: Type, whole: Type) -> Iterator[Operation]:
    vector = f"%vec2_{half.name}"
    yield Operation("Join", whole, (half, half),
                    f"{{r}}_parts = OpCompositeConstruct {vector} {{0}} {{1}}\n"
                    f"{{r}} = OpBitcast %{whole.name} {{r}}_parts",
                    lambda low, high: np.stack((low, high), axis=1).view(whole.dtype)[:, 0])
    parts: tuple[Evaluate, ...] = (lambda x: x, lambda x: x // 2**half.bits)
    for index, part in enumerate(parts):
        yield Operation(f"Half.{index}", half, (whole,),
                        f"{{r}}_parts = OpBitcast {vector} {{0}}\n"
                        f"{{r}} = OpCompositeExtract %{half.name} {{r}}_parts {index}", part)


def logic() -> Iterator[Operation]:
    functions: dict[str, Evaluate] = {"And": np.logical_and, "Or": np.logical_or,
                                      "Equal": np.equal, "NotEqual": np.not_equal}
    for name, function in functions.items():
        yield core(f"Logical{name}", BOOL, (BOOL, BOOL), function)
    yield core("LogicalNot", BOOL, (BOOL,), np.logical_not)
    for kind in (BOOL, *INTEGERS, *FLOATS):
        yield core("Select", kind, (BOOL, kind, kind), np.where)


def float_operations(kind: Type) -> Iterator[Operation]:
    two = (kind, kind)
    yield core("FAdd", kind, two, np.add)
    yield core("FSub", kind, two, np.subtract)
    yield core("FMul", kind, two, np.multiply)
    yield core("FNegate", kind, (kind,), np.negative)
    yield extended("FAbs", kind, 1, np.abs)
    yield extended("FSign", kind, 1, np.sign)
    yield extended("FMin", kind, 2, np.minimum)
    yield extended("FMax", kind, 2, np.maximum)
    yield extended("FClamp", kind, 3, np.clip, lambda x, low, high: low <= high)
    yield extended("Fma", kind, 3, lambda a, b, c: a * b + c)
    relations: dict[str, Evaluate] = {**ORDERINGS, "Equal": np.equal, "NotEqual": np.not_equal}
    for name, function in relations.items():
        yield core(f"FOrd{name}", BOOL, two, function)
        yield core(f"FUnord{name}", BOOL, two, function)
    for other in FLOATS:
        if other is not kind:
            yield conversion("FConvert", kind, other, lambda x: x)
    for integer in INTEGERS:
        yield from float_conversions(kind, integer)


def float_conversions(kind: Type, integer: Type) -> Iterator[Operation]:
    yield conversion("ConvertSToF", kind, integer, signed)
    yield conversion("ConvertUToF", kind, integer, lambda x: x)
    half_range = 2.0**(integer.bits - 1)
    yield conversion("ConvertFToS", integer, kind, lambda x: x.astype(np.int64),
                     lambda x: np.abs(x) < half_range)
    yield conversion("ConvertFToU", integer, kind, lambda x: x.astype(np.int64),
                     lambda x: (x >= 0) & (x < 2 * half_range))


def operations() -> Iterator[Operation]:
    for kind in INTEGERS:
        for family in integer_arithmetic, integer_orderings, shifts, integer_conversions:
            yield from family(kind)
    yield from bit_operations()
    yield from halves(U32, U64)
    yield from halves(INTEGERS[1], U32)
    yield from logic()
    for kind in FLOATS:
        yield from float_operations(kind)


ARITHMETIC = tuple(operations())
