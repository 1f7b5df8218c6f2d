"""The SDWA forms of a vector ALU instruction, after AMD's ISA manuals for GCN3 to RDNA2.

Every row gets two with random selectors, and a subtraction gets each selector in each place.
"""

import functools
import itertools
import random

from .datatypes import ones, signed
from .forms import OUTPUT_MODIFIER_MODE, Fixed, Form, Part, is_float

BYTES = [Part(f"BYTE_{n}", 8 * n, 8) for n in range(4)]
WORDS = [Part(f"WORD_{n}", 16 * n, 16) for n in range(2)]
DWORD = Part("DWORD", 0, 32)
PARTS = [*BYTES, *WORDS, DWORD]
UNUSED = ("PAD", "SEXT", "PRESERVE")
THOROUGH = ("v_sub_co_u32", "v_sub_nc_u32")


def form(name, sources, extended, result, modifiers="", **more):
    def select(index, bits):
        part = sources[index] if index < len(sources) else DWORD
        value = bits >> part.at & ones(part.width)
        return signed(value, part.width) if index in extended else value

    text = [f"dst_sel:{result.name} dst_unused:UNUSED_{result.unused}"] if result else []
    text += [f"src{index}_sel:{part.name}" for index, part in enumerate(sources)]
    return Form(name, "_sdwa", " ".join([modifiers, *text]), select=select, extended=extended,
                part=result, result_at=result.at if result else 0, generations=range(8, 11), **more)


def meaningful_parts(kind):
    """A piece of a float is no float."""
    return PARTS if not is_float(kind) else WORDS if kind.width == 16 else [DWORD]


def result_part(op, rng):
    """The manuals do not say what dst_sel:DWORD makes of a 16-bit result on RDNA."""
    if not op.result:
        return None
    if any(source.is_accumulator for source in op.sources):
        return DWORD
    parts = [part for part in meaningful_parts(op.result) if part.width <= op.result.width]
    return rng.choice(parts)._replace(
        unused=rng.choice(UNUSED[::2] if is_float(op.result) else UNUSED))


def random_form(name, op, rng, **more):
    kinds = [source.type for source in op.sources if not source.is_accumulator]
    extended = tuple(index for index, kind in enumerate(kinds)
                     if not kind.has_sign_modifiers and rng.getrandbits(1))
    negated, absolute = (tuple(index for index in op.signed_sources if rng.getrandbits(1))
                         for _ in range(2))
    return form(name, [rng.choice(meaningful_parts(kind)) for kind in kinds], extended,
                result_part(op, rng), negated=negated, absolute=absolute, **more)


def thorough_forms():
    for index, part, sext in itertools.product((0, 1), PARTS, (False, True)):
        yield form("sdwa", [DWORD, part] if index else [part, DWORD], (index,) * sext, DWORD)
    for part, unused in itertools.product(PARTS, UNUSED):
        yield form("sdwa", [DWORD, DWORD], (), part._replace(unused=unused))
    for index, bits in itertools.product((0, 1), (33, ones(32) - 15)):
        yield form("sdwa of a constant", [BYTES[0], WORDS[1]], (1,), DWORD,
                   fixed=Fixed(index, bits))


@functools.cache
def forms(op):
    free = [source for source in op.sources if not source.is_accumulator]
    if not op.is_narrow or op.is_packed or len(free) > 2:
        return []
    rng = random.Random(op.name)
    index = rng.randrange(len(free))
    scalar = Fixed(index, rng.getrandbits(32), in_sgpr=True)
    chosen = [random_form("sdwa", op, rng),
              random_form("sdwa of an sgpr", op, rng, fixed=scalar,
                          spare_mask=not op.result and not op.writes_exec)]
    if op.name in ("v_add_f32", "v_add_f16", "v_cvt_f32_i32", "v_add_nc_u16"):
        chosen.append(random_form("sdwa with clamp", op, rng, modifiers="clamp", clamp=True))
    if op.name in ("v_sub_f32", "v_sub_f16"):
        chosen.append(form("sdwa of a constant", [DWORD, meaningful_parts(op.result)[-1]], (),
                           result_part(op, rng), fixed=Fixed(0, op.result.bits(-2.0))))
    if op.name in ("v_mul_f32", "v_cvt_f32_u32"):
        chosen.append(random_form("sdwa with omod", op, rng, modifiers="mul:4", scale=4,
                                  mode=OUTPUT_MODIFIER_MODE))
    return chosen + list(thorough_forms() if op.name in THOROUGH else ())
