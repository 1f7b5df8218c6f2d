"""References for the bit operations that the scalar and the vector unit share."""

import operator

from .datatypes import ones, signed

RELATIONS = {"lt": operator.lt, "eq": operator.eq, "le": operator.le, "gt": operator.gt,
             "ne": operator.ne, "ge": operator.ge}


def reverse(value, width):
    return int(f"{value:0{width}b}"[::-1], 2)


def trailing_zeros(value):
    return (value & -value).bit_length() - 1


def leading_zeros(value, width):
    return width - value.bit_length() if value else -1


def leading_sign_bits(value, width):
    return leading_zeros(~value if value < 0 else value, width)


def extract(value, offset, count, is_signed):
    field = value >> offset & ones(count)
    return signed(field, count) if is_signed and count else field


def fields(value, width):
    """The equal parts of a dword, lowest first."""
    return [extract(value, at, width, False) for at in range(0, 32, width)]
