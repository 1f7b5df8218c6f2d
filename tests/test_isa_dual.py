"""VOPD against llvm-mc, and the rules that only the hardware has."""

import itertools
import random

import pytest

from isa import check_roundtrip
from isa.spelling import spell
from isa.tool import (NEG, NONE, VCC, Inst, Kernel, Target, build, constant, encode_each, rows,
                      sgpr, vgpr)
from test_isa_encoding import assemble_each

GFX11, GFX12 = Target("gfx1100", 32), Target("gfx1200", 32)
FIRST = [f"V_{name}_F32" for name in "FMAC FMAAK FMAMK MUL ADD SUB SUBREV MAX MIN".split()] + [
    "V_MOV_B32", "V_CNDMASK_B32"]
SECOND = [*FIRST, "V_ADD_NC_U32", "V_LSHLREV_B32", "V_AND_B32"]
K = constant(0x4321)


def half(op, result, first, second=NONE):
    sources = {"V_FMAC_F32": (first, second, result), "V_FMAAK_F32": (first, second, K),
               "V_FMAMK_F32": (first, K, second), "V_MOV_B32": (first, NONE, NONE),
               "V_CNDMASK_B32": (first, second, sgpr(VCC))}
    return Inst(op, (result,), sources.get(op, (first, second, NONE)))


def dual(x, y):
    table = rows(GFX11)
    return Inst("V_DUAL", x.defs + y.defs, x.srcs[:2] + y.srcs[:2],
                table[x.op].number | table[y.op].number << 16, addresses=(x.srcs[2], y.srcs[2]))


def text(target, inst):
    written = inst.srcs[:2] if inst.op in ("V_FMAC_F32", "V_CNDMASK_B32") else inst.srcs
    operands = ", ".join(spell(operand) for operand in inst.defs + written if operand != NONE)
    return f"v_dual{rows(target)[inst.op].mnemonic[1:]} {operands}"


def kernel_of(target, *insts):
    return Kernel(insts).with_all_registers(target)


def pairs():
    """Every two opcodes, once in banks that suit any chip and then with operands by chance."""
    chance = random.Random(0)

    def any_half(op):
        scalars = [sgpr(4), sgpr(105), constant(3), K, constant(0x1234)]
        first = chance.choice([vgpr(chance.randrange(8, 16))] * 4 + scalars)
        return half(op, vgpr(chance.randrange(250, 256)), first, vgpr(chance.randrange(128, 136)))

    for x, y in itertools.product(FIRST, SECOND):
        yield half(x, vgpr(0), vgpr(2), vgpr(4)), half(y, vgpr(255), vgpr(7), vgpr(9))
        yield from ((any_half(x), any_half(y)) for _ in range(8))


@pytest.mark.parametrize("target", (GFX11, GFX12), ids=str)
def test_what_we_accept_llvm_encodes_alike(target):
    cases = list(pairs())
    ours = encode_each(target, kernel_of(target, *itertools.starmap(dual, cases)))
    theirs = assemble_each(target, [f"{text(target, x)} :: {text(target, y)}" for x, y in cases])
    accepted = [(case, mine, other) for case, mine, other in zip(cases, ours, theirs)
                if isinstance(mine, bytes)]
    assert [case for case, mine, other in accepted if not other or other[1] != mine] == []
    assert {(x.op, y.op) for (x, y), _, _ in accepted} == set(itertools.product(FIRST, SECOND))
    assert None in theirs
    check_roundtrip(*build(target, kernel_of(target, *(dual(*x[0]) for x in accepted)))[:2])


X = half("V_ADD_F32", vgpr(0), vgpr(2), vgpr(4))


@pytest.mark.parametrize("target, x, y, reason", [
    (Target("gfx1100", 64), X, half("V_MOV_B32", vgpr(1), vgpr(3)), "wave32"),
    (Target("gfx1030", 32), X, half("V_MOV_B32", vgpr(1), vgpr(3)), "no such opcode"),
    (GFX11, X, half("V_MOV_B32", vgpr(1), vgpr(8)), "same bank"),
    (GFX11, X, half("V_ADD_F32", vgpr(1), vgpr(3), vgpr(6)), "same bank"),
    (GFX12, X, half("V_MOV_B32", vgpr(1), vgpr(0)), "the other's result"),
    (GFX12, X, half("V_CNDMASK_B32", vgpr(1), sgpr(3), vgpr(5)), "no dual form"),
    (GFX12, X, half("V_OR_B32", vgpr(1), vgpr(3), vgpr(5)), "no dual form"),
    (GFX12, X, half("V_MUL_F32", vgpr(1), vgpr(3)._replace(modifiers=NEG), vgpr(5)),
     "no dual form"),
    (GFX12, half("V_AND_B32", vgpr(1), vgpr(3), vgpr(5)), X, "no dual form"),
])
def test_refusals(target, x, y, reason):
    (message,) = encode_each(target, kernel_of(target, dual(x, y)))
    assert isinstance(message, str) and reason in message
