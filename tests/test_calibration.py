"""The simulator agrees with LLVM's code and AMD's pseudocode, for all that spv2gcn can emit."""

import pytest

from calibration import assembly, compiled, coverage, graphics
from calibration.targets import GENERATIONS, TARGETS


def together(value, processor):
    """Results are kept for each process, so one worker should take all tests of a processor."""
    return pytest.param(value, id=str(value), marks=pytest.mark.xdist_group(processor))


each_target = pytest.mark.parametrize("machine", [together(t, t.processor) for t in TARGETS])
each_processor = pytest.mark.parametrize("processor", [together(p, p) for p in GENERATIONS])


def assert_no_faults(outcomes):
    faults = [f"{outcome.name}: {outcome.fault}" for outcome in outcomes if outcome.fault]
    assert outcomes
    assert not faults, f"{len(faults)} of {len(outcomes)} fail:\n" + "\n".join(faults[:40])


@each_target
def test_llvm_code_matches_the_host_without_a_report(machine):
    assert_no_faults(compiled.run(machine))


@each_target
def test_llvm_shaders_match_the_host_without_a_report(machine):
    assert_no_faults(graphics.run(machine))


@each_target
def test_instructions_match_their_pseudocode(machine):
    assert_no_faults([outcome for _, outcome in assembly.run(machine)])


@each_target
def test_every_encoding_is_calibrated(machine):
    assert not coverage.uncalibrated_forms(machine)


@each_processor
def test_every_opcode_that_can_be_emitted_is_calibrated(processor):
    missing = coverage.uncalibrated(processor)
    assert not missing, "no passing calibration runs " + ", ".join(missing)


@each_processor
def test_opcodes_left_out_of_coverage_are_those_the_processor_lacks(processor):
    assert len(coverage.listed(processor)) > 100, "the opcode table was not understood"
    assert coverage.unknown_to_assembler(processor) == coverage.declared_absent(processor), (
        "add the other name to calibration/spelling.py, or the absence to calibration/coverage.py")
