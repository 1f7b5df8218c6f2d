"""Turns a row of a vector ALU table into cases: one for each form that the row can take.

A signature reads "results = sources". The sources come from a, b and c in that order, and the
result goes to d. Beside the names of `datatypes.TYPES` it may hold `flag`, a lane mask; `exec`, the
result of v_cmpx; `d:TYPE`, the accumulator; and `k:TYPE`, a literal that is part of the opcode.
"""

import functools
import math

from . import sdwa
from .datatypes import TYPES, Error, Float, Mode, Unspecified, ones, signed
from .forms import forms, is_float
from .harness import Case
from .states import Check, Slack, State, inputs, insert

FIRST_VGPR = {"a": 4, "b": 8, "c": 12, "d": 16}
SGPR_SOURCE = 32


class Source:
    def __init__(self, token, register):
        place, _, self.type_name = token.rpartition(":")
        self.type = TYPES[self.type_name]
        self.register = "d" if place == "d" else register
        self.is_accumulator = place == "d"
        self.is_literal = place == "k"


class Op:
    """`reference` takes the sources' values, and returns the result or (result, flag).

    `error` marks an approximation. `saturates` says that clamp applies to an integer result.
    `plain` keeps the row out of other float modes, and a packed result away from clamp, where the
    manuals do not say what it does. `gfx9_keeps_high_half` is for 16-bit results: gfx9 zeroes
    the rest of the register, as gfx8 did, except in the opcodes that it redefined.
    """
    by_meaning = {}

    def __init__(self, name, signature, reference, *, error=Error(), saturates=False, plain=False,
                 gfx9_keeps_high_half=False, every_constant=False):
        self.name = name
        self.reference = reference
        self.error = error
        self.saturates = saturates
        self.plain = plain
        self.gfx9_keeps_high_half = gfx9_keeps_high_half
        self.every_constant = every_constant
        results, sources = (side.split() for side in signature.split("="))
        self.result = TYPES.get(results[0])
        self.writes_exec = "exec" in results
        self.writes_flag = "flag" in results or self.writes_exec
        self.reads_flag = "flag" in sources
        self.sources = [Source(token, register)
                        for token, register in zip(sources, "abcd") if token != "flag"]
        self.is_packed = name.startswith("v_pk_")
        #: Rows that compute the same, such as v_cmp's and v_cmpx's, share their expected results.
        self.first_alike = Op.by_meaning.setdefault(
            (signature.replace("exec", "flag"), reference, error), self)
        self.is_narrow = not any(kind.endswith("64") for kind in signature.split())
        self.signed_sources = tuple(index for index, source in enumerate(self.sources)
                                    if source.type.has_sign_modifiers and not source.is_accumulator)


def registers(bank, first, kind):
    return f"{bank}[{first}:{first + 1}]" if kind.width == 64 else f"{bank}{first}"


def vgpr_text(register, kind, half):
    return registers("v", FIRST_VGPR[register], kind) + (half and f".{half}")


def source_text(source, index, form):
    if source.is_literal:
        return hex(source.type.literal())
    text = vgpr_text(source.register, source.type, form.halves[index] if form.halves else "")
    if form.fixed and form.fixed.index == index:
        text = (registers("s", SGPR_SOURCE, source.type) if form.fixed.in_sgpr
                else form.fixed.text or constant_text(source.type, form.fixed.bits))
    text = f"sext({text})" if index in form.extended else text
    text = f"|{text}|" if index in form.absolute else text
    return f"-{text}" if index in form.negated else text


def constant_text(kind, bits):
    """The assembler reads an integer that is no inline constant as a double's upper half."""
    is_literal_double = isinstance(kind, Float) and kind.width == 64 and bits == kind.literal()
    return hex(bits >> 32 if is_literal_double else bits)


def code(op, form, generation):
    mask = "{spare_mask}" if form.spare_mask else "{vcc}"
    half = form.halves[-1] if form.halves else ""
    operands = [vgpr_text("d", op.result, half)] if op.result else []
    operands += [mask] * (op.writes_flag and not (op.writes_exec and generation >= 10))
    operands += [source_text(source, index, form)
                 for index, source in enumerate(op.sources) if not source.is_accumulator]
    operands += [mask] * op.reads_flag
    lines = [f"{op.name}{form.suffix} {', '.join(operands)} {form.modifiers}"]
    if form.fixed and form.fixed.in_sgpr:
        lines[:0] = [f"s_mov_b32 s{SGPR_SOURCE + half}, {form.fixed.bits >> 32 * half & ones(32)}"
                     for half in (0, 1)]
    if form.spare_mask:
        lines = ["s_mov_{mask} {spare_mask}, {vcc}", "s_not_{mask} {vcc}, {vcc}", "{settle}",
                 *lines, "{settle}", "s_mov_{mask} {vcc}, {spare_mask}"]
    if op.writes_exec:
        lines += ["{settle}", "s_mov_{mask} {vcc}, {exec}"]
    return "\n".join(lines)


@functools.cache
def decoded(given, register, kind, mode):
    return [kind.decode(getattr(state, register), mode) for state in given.states]


def source_values(given, source, index, form):
    """What the instruction computes with, for each of the states."""
    kind, count = source.type, len(given.states)
    sign = 1 << kind.width - 1
    keep, flip = ~sign if index in form.absolute else -1, sign * (index in form.negated)

    def value(bits):
        return kind.decode((form.select(index, bits) if form.select else bits) & keep ^ flip,
                           form.mode)

    if form.fixed and form.fixed.index == index:
        return [value(form.fixed.bits)] * count
    if source.is_literal:
        return [value(kind.literal())] * count
    if form.select or keep != -1 or flip:
        values = [value(getattr(state, source.register)) for state in given.states]
    else:
        values = decoded(given, source.register, kind, form.mode)
    return [values[lane ^ form.dpp] for lane in range(count)] if form.dpp and not index else values


def scaled(kind, value, form):
    """An output modifier. It also flushes, in ways that the manuals leave open."""
    rounded = kind.decode(kind.encode(value, form.mode), form.mode)
    if rounded == 0 or math.isinf(rounded):
        raise Unspecified
    if kind.decode(kind.encode(rounded * form.scale, form.mode), form.mode) == 0:
        raise Unspecified
    return rounded * form.scale


def result_bits(op, form, value):
    if form.scale:
        value = scaled(TYPES[f"f{op.result.width}"], value, form)
    return op.result.encode(op.result.clamp(value) if form.clamp else value, form.mode)


def place_part(register, bits, part):
    """SDWA's dst_unused: the rest of the dword is zeros, or the sign above the part, or kept."""
    if part.unused == "PRESERVE":
        return insert(register, bits, part.width, part.at)
    value = signed(bits, part.width) if part.unused == "SEXT" else bits & ones(part.width)
    return insert(register, value << part.at, 32)


def expected_state(op, form, state, values, zeroes_high_half):
    a, b, c, d, flag, active = state
    if not active:
        return State(a, b, c, d, 0 if op.writes_flag else flag)
    value = op.reference(*values, flag) if op.reads_flag else op.reference(*values)
    if not op.result:
        return State(a, b, c, d, int(value))
    value, flag = value if op.writes_flag else (value, flag)
    bits = result_bits(op, form, value)
    d = (place_part(d, bits, form.part) if form.part
         else insert(d, bits, 32 if zeroes_high_half else op.result.width, form.result_at))
    return State(a, b, c, d, int(flag))


@functools.cache
def shared_check(op, form, zeroes_high_half):
    given = inputs(**{source.register: source.type_name for source in op.sources},
                   exhaustive=form.exhaustive, all_active=form.all_active)
    columns = [source_values(given, source, index, form) for index, source in enumerate(op.sources)]
    wanted = []
    for state, values in zip(given.states, zip(*columns)):
        try:
            wanted.append(expected_state(op, form, state, values, zeroes_high_half))
        except Unspecified:
            wanted.append(None)
    slack = Slack(op.result, op.error, form.result_at) if is_float(op.result) else None
    return Check(given, wanted, slack)


def essence(op, form):
    """The form without its spelling, and without the modes of the widths that the row lacks."""
    kinds = [op.result, *(source.type for source in op.sources)]
    used = {getattr(kind, "element", kind).width != 32 for kind in kinds if is_float(kind)}
    mode = Mode(form.mode.rounding, tuple(form.mode.flush[n] and n in used for n in (0, 1)))
    return form._replace(name="", suffix="", modifiers="", mode=mode, spare_mask=False)


@functools.cache
def check(op, form, zeroes_high_half):
    return shared_check(op.first_alike, essence(op, form), zeroes_high_half)


def case(op, form, target, zeroes_high_half=False):
    return Case(f"{op.name} {form.name}".strip(), code(op, form, target.generation),
                functools.partial(check, op, form, zeroes_high_half),
                mode=form.mode, form=form.name)


def cases(ops, target):
    for op in ops:
        zeroes_high_half = (bool(op.result) and op.result.width == 16
                            and target.generation <= (8 if op.gfx9_keeps_high_half else 9))
        for form in forms(op):
            if target.generation in form.generations and not (form.select and zeroes_high_half):
                yield case(op, form, target, zeroes_high_half)
        yield from (case(op, form, target) for form in sdwa.forms(op)
                    if target.generation in form.generations)
