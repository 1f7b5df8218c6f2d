"""The variations of a vector ALU instruction: encodings, operand kinds, modifiers and modes.

They are proposed freely. The assembler decides which of them a processor can encode.
"""

import functools
import random
from typing import Callable, NamedTuple, Optional

from .datatypes import DOWN, NEAREST, TO_ZERO, UP, Error, Float, Mode

# The two halves of the mode differ in each, so that reading the wrong half shows.
MODES = {
    "flush 32": Mode(flush=(True, False), ieee=False),
    "flush 16 and 64": Mode(flush=(False, True)),
    "round to zero, up": Mode(rounding=(TO_ZERO, UP)),
    "round down, to zero": Mode(rounding=(DOWN, TO_ZERO)),
    "round up, down": Mode(rounding=(UP, DOWN)),
}
# Output modifiers work only outside IEEE mode, with denormals flushed.
OUTPUT_MODIFIER_MODE = Mode(flush=(True, True), ieee=False)
OUTPUT_MODIFIERS = {"mul:2": 2, "mul:4": 4, "div:2": 0.5}


class Fixed(NamedTuple):
    """A source that is the same in all lanes. The assembler chooses how to encode a constant."""
    index: int
    bits: int
    in_sgpr: bool = False
    text: str = ""  #: if the assembler would misread the bits


class Part(NamedTuple):
    """The bits of a register that SDWA selects, and what it does with a result's other bits."""
    name: str
    at: int
    width: int
    unused: str = "PAD"


class Form(NamedTuple):
    name: str
    suffix: str = ""
    modifiers: str = ""
    mode: Mode = Mode()
    exhaustive: bool = False  #: all pairs of edge values, instead of one workgroup of samples
    all_active: bool = False  #: an exhaustive form's lanes always are
    fixed: Optional[Fixed] = None
    absolute: tuple = ()
    negated: tuple = ()
    select: Optional[Callable] = None  #: (index, bits) -> the bits that op_sel and the like give
    result_at: int = 0
    clamp: bool = False
    scale: float = 0
    dpp: int = 0  #: the first source comes from the lane whose number differs in these bits
    spare_mask: bool = False  #: the lane mask is in an SGPR other than VCC
    extended: tuple = ()  #: the sources with SDWA's sext
    part: Optional[Part] = None  #: SDWA's dst_sel
    halves: tuple = ()  #: true16: "l", "h" or "" for each source, then for the result
    generations: range = range(8, 13)  #: those to which it is proposed


def is_float(kind):
    return isinstance(getattr(kind, "element", kind), Float)


def operand_forms(op, rng):
    free = [index for index, source in enumerate(op.sources)
            if not source.is_accumulator and not source.is_literal]
    index = rng.choice(free)
    yield Form("sgpr", fixed=Fixed(index, op.sources[index].type.random(rng), in_sgpr=True))
    yield Form("literal", fixed=Fixed(0, op.sources[0].type.literal()))
    index = free[-1] if op.every_constant else rng.choice(free)
    constants = op.sources[index].type.inline_constants()
    for bits in constants if op.every_constant else [rng.choice(constants)]:
        yield Form("inline constant", fixed=Fixed(index, bits))
    if op.reads_flag or op.writes_flag and not op.writes_exec:
        yield Form("lane mask in an sgpr", "_e64", spare_mask=True)
    if op.is_narrow:
        yield Form("dpp", "_dpp", "quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf", dpp=1,
                   all_active=True)


def modifier_forms(op, rng):
    signs = op.signed_sources
    if signs and op.is_narrow:
        yield Form("dpp with neg and abs", "_dpp", "row_mirror", dpp=15, all_active=True,
                   negated=signs[:1], absolute=signs[rng.getrandbits(1):])
    if op.is_narrow:
        yield Form("vop3 dpp", "_e64_dpp", "row_xmask:5", dpp=5, all_active=True,
                   negated=signs[1:], absolute=signs[:1], generations=range(11, 13))
    if signs:
        yield Form("neg and abs", "_e64", negated=signs[::2], absolute=signs[1:])
        yield Form("neg and abs", "_e64", negated=signs[1:2], absolute=signs[:1])
    if op.saturates or isinstance(op.result, Float) or is_float(op.result) and not op.plain:
        yield Form("clamp", modifiers="clamp", clamp=True, exhaustive=op.saturates)
    if isinstance(op.result, Float) and not op.error.absolute:
        text, scale = rng.choice(list(OUTPUT_MODIFIERS.items()))
        yield Form("omod", "_e64", text, OUTPUT_MODIFIER_MODE, scale=scale)


def bit_list(name, bits):
    return f"{name}:[{','.join(map(str, bits))}]"


def half_forms(op):
    """op_sel takes a 16-bit source from, or puts the result in, a register's upper half."""
    kinds = [source.type for source in op.sources] + [op.result]
    if not op.result or any(source.is_accumulator or source.is_literal for source in op.sources):
        return
    for parity in (0, 1):
        high = [int(kind.width == 16 and index % 2 == parity) for index, kind in enumerate(kinds)]
        if any(high):
            yield Form("op_sel", modifiers=bit_list("op_sel", high), result_at=16 * high[-1],
                       select=lambda index, bits, high=high: bits >> 16 * high[index])


def true16_forms(op, rng):
    """From gfx11 an operand names its half: in the 32-bit formats by bit 7 of its number."""
    kinds = [source.type for source in op.sources] + [op.result]
    narrow = [bool(kind) and kind.width == 16 for kind in kinds]
    for suffix in ("_e32", "_e64") * any(narrow):
        high = [is_narrow and rng.getrandbits(1) for is_narrow in narrow]
        high[rng.choice([index for index in range(len(kinds)) if narrow[index]])] = 1
        for index, source in enumerate(op.sources):
            high[index] = high[-1] if source.is_accumulator else high[index] > source.is_literal
        yield Form("true16" + suffix.replace("_", " "), suffix, result_at=16 * high[-1],
                   select=lambda index, bits, high=high: bits >> 16 * high[index],
                   halves=tuple("lh"[h] * n for h, n in zip(high, narrow)),
                   generations=range(11, 13))


def packed_form(op, rng):
    """Each half of the result has its own choice of source halves, and its own negations."""
    names = ["op_sel", "op_sel_hi"] + ["neg_lo", "neg_hi"] * is_float(op.result)
    fields = {name: [rng.getrandbits(1) for _ in op.sources] for name in names}

    def half(index, bits, choice, negation):
        sign = fields[negation][index] << 15 if negation in fields else 0
        return (bits >> 16 * fields[choice][index] & 0xffff) ^ sign

    def select(index, bits):
        high = half(index, bits, "op_sel_hi", "neg_hi")
        return half(index, bits, "op_sel", "neg_lo") | high << 16

    text = " ".join(bit_list(name, bits) for name, bits in fields.items())
    return Form("packed op_sel", modifiers=text, select=select)


def mode_forms(op):
    kinds = [op.result, *(source.type for source in op.sources)]
    if op.plain or not any(map(is_float, kinds)):
        return
    rounds = is_float(op.result) and op.error == Error()
    for name, mode in MODES.items():
        if rounds or mode.rounding == (NEAREST, NEAREST):
            # Denormals are rare among random values, so flushing needs the edges.
            yield Form(name, mode=mode, exhaustive=bool(op.result) and any(mode.flush))


@functools.cache
def forms(op):
    rng = random.Random(op.name)
    packed = [packed_form(op, rng) for _ in range(3)] if op.is_packed else []
    return [Form("", exhaustive=True), Form("vop3", "_e64"), *operand_forms(op, rng),
            *modifier_forms(op, rng), *half_forms(op), *true16_forms(op, rng), *packed,
            *mode_forms(op)]
