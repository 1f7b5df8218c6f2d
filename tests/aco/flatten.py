"""Moves all of a module's resources into set 0, and its push constants into a uniform buffer there.

RADV does not tell which sets and push constants it gave user SGPRs to. After this there is only one
candidate. Derivatives that may be coarse or fine become fine, as lavapipe's are and ACO's are not.
"""

import struct
from collections.abc import Iterator, Mapping

HEADER_WORDS = 5
OP_TYPE_POINTER, OP_VARIABLE, OP_DECORATE = 32, 59, 71
FINE_DERIVATIVES = {207: 210, 208: 211, 209: 212}
DERIVATIVE_CONTROL = [2 << 16 | 17, 51]  #: its OpCapability
BINDING, DESCRIPTOR_SET = 33, 34
UNIFORM, PUSH_CONSTANT = 2, 9
PUSH_CONSTANT_BINDING = 0


def instructions(spirv: bytes) -> Iterator[list[int]]:
    words = struct.unpack(f"<{len(spirv) // 4}I", spirv)
    at = HEADER_WORDS
    while at < len(words):
        yield list(words[at:at + (words[at] >> 16)])
        at += words[at] >> 16


def flatten(spirv: bytes, numbers: Mapping[tuple[int, int], int]) -> bytes:
    """`numbers` has the new binding for each set and binding. An unused one may be missing."""
    module = [DERIVATIVE_CONTROL, *instructions(spirv)]
    decorations = [each for each in module if each[0] & 0xffff == OP_DECORATE]
    sets = {each[1]: each[3] for each in decorations if each[2] == DESCRIPTOR_SET}
    for each in decorations:
        if each[2] == BINDING:
            each[3] = numbers.get((sets.get(each[1], 0), each[3]), len(numbers) + 1)
        elif each[2] == DESCRIPTOR_SET:
            each[3] = 0
    for each in module:
        if each[0] & 0xffff in FINE_DERIVATIVES:
            each[0] = each[0] & ~0xffff | FINE_DERIVATIVES[each[0] & 0xffff]
        elif each[0] & 0xffff == OP_TYPE_POINTER and each[2] == PUSH_CONSTANT:
            each[2] = UNIFORM
        elif each[0] & 0xffff == OP_VARIABLE and each[3] == PUSH_CONSTANT:
            each[3] = UNIFORM
            decorations[0] += [4 << 16 | OP_DECORATE, each[2], DESCRIPTOR_SET, 0,
                               4 << 16 | OP_DECORATE, each[2], BINDING, PUSH_CONSTANT_BINDING]
    words = [word for each in module for word in each]
    return spirv[:4 * HEADER_WORDS] + struct.pack(f"<{len(words)}I", *words)
