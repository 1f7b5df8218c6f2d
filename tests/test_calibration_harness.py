"""The calibration can fail, drops no table row unnoticed, and rounds as the host does."""

import operator
import random

import numpy
import pytest

from calibration import (assembly, coverage, dual, harness, interpolation, mixed, pixels, real,
                         sampling, scalar, scalar_float, texels, textures, vector)
from calibration.datatypes import TYPES, Error, Mode
from calibration.targets import Outcome, Target

MACHINE = Target("gfx1030", 32)


@pytest.mark.parametrize("op, is_right", [
    (vector.Op("v_sub_nc_u32", "u32 = u32 u32", operator.sub), True),
    (vector.Op("v_sub_nc_u32", "u32 = u32 u32", lambda a, b: b - a), False),
    (vector.Op("v_cmp_lt_u32", "flag = u32 u32", operator.le), False),
    (vector.Op("v_mul_f32", "f32 = f32 f32", lambda a, b: real.fma(a, b, 0.0)), False),
    (vector.Op("v_sqrt_f32", "ftz32 = ftz32", lambda a: real.square_root(a) * (1 + 2**-21),
               error=Error(ulps=1)), False),
])
def test_a_wrong_reference_is_a_fault(op, is_right):
    [(_, outcome)] = harness.run(MACHINE, [next(vector.cases([op], MACHINE))])
    assert not outcome.fault if is_right else ", not " in outcome.fault


def test_a_probe_that_differs_from_its_reference_is_a_fault():
    _, perspective, linear, _ = interpolation.probes(MACHINE)
    sample = sampling.sample(["b", "o"], textures.PLANE)
    offsets, biases, s, t = sample.operands
    store = texels.store(textures.PLANE, texels.DWORDS[32])
    right = [perspective, sample, store]
    wrong = [perspective._replace(wanted=linear.wanted),
             sample._replace(operands=[offsets ^ 1, biases, s, t]),
             sample._replace(operands=[offsets, biases + numpy.float32(0.5), s, t]),
             sample._replace(operands=[offsets, biases, t, s]),
             store._replace(written=store.memory)]
    faults = [outcome.fault for outcome in pixels.run(MACHINE, right + wrong)]
    assert not any(faults[:len(right)])
    assert all(", not " in fault for fault in faults[len(right):]), faults


def test_a_plain_load_does_not_cover_a_load_to_lds(monkeypatch):
    monkeypatch.setattr(coverage, "listed", lambda _: {"buffer_load_b32", "buffer_load_lds_b32"})
    monkeypatch.setattr(coverage, "calibrated", lambda *_: {"buffer_load_dword"})
    assert coverage.uncalibrated("gfx900") == ["buffer_load_lds_b32"]


def test_coverage_lists_a_new_row_and_an_opcode_whose_calibration_fails(monkeypatch, tmp_path):
    table = tmp_path / "opcodes.def"
    table.write_text("OP(LABEL)\nOP(S_LOAD_B32)\nOP(S_MOV_B32)\nOP(V_LERP_U8)\n")
    monkeypatch.setattr(coverage, "OPCODE_TABLE", table)
    monkeypatch.setattr(assembly, "run", lambda target: [])
    monkeypatch.setattr(coverage.graphics, "run", lambda target: [])
    monkeypatch.setattr(coverage.compiled, "run", lambda target: [
        Outcome("right", "", {"s_mov_b32"}), Outcome("wrong", "a fault", {"s_load_dword"})])
    assert coverage.uncalibrated("gfx900") == ["s_load_dword", "v_lerp_u8"]


def test_every_row_and_every_form_assembles_for_some_target():
    proposed, kept = set(), set()
    for target in (Target("gfx906", 64), Target("gfx1150", 32)):
        cases = [*vector.cases(assembly.vector_ops(target), target), *scalar.cases(target),
                 *scalar_float.cases(target), *mixed.cases(target), *dual.cases(target)]
        proposed |= {case.form or case.name for case in cases}
        kept |= {case.form or case.name for case, _ in harness.encodable(target, cases)}
    assert kept == proposed


@pytest.mark.parametrize("name", ["f16", "f32", "f64"])
@pytest.mark.parametrize("exact, native", [(real.add, numpy.add), (real.multiply, numpy.multiply)])
def test_the_references_round_as_the_host_does(name, exact, native):
    kind, rng = TYPES[name], random.Random(name)
    pool = kind.edges + [kind.random(rng) for _ in range(30)]
    values = [kind.decode(bits, Mode()) for bits in pool]
    with numpy.errstate(all="ignore"):
        for a in values:
            results = native(numpy.array([a], kind.code), numpy.array(values, kind.code))
            for b, wanted in zip(values, results):
                got = kind.encode(exact(a, b), Mode())
                assert kind.matches(got, kind.bits(wanted), Error()), (a, b)
