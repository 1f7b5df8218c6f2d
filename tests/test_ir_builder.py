"""The builder against plain evaluation, on large functions and in small scenes. For a longer run,
give build/ir-tool more seeds."""

import pytest

from ir import Refusal, ir_tool


@pytest.mark.parametrize("kind, count", [("expressions", 40000), ("control", 3000)])
def test_built_function_computes_what_was_asked(kind, count):
    assert ir_tool(kind, 1, count) == f"{count} passed\n"


@pytest.mark.parametrize("shape, phis", [
    ("diamonds", 30000), ("switch", 1), ("loops", 30000), ("variables", 30000)])
def test_large_function_fits_the_stack_and_has_only_needed_phis(shape, phis):
    assert int(ir_tool("shape", shape, 30000)) == phis


@pytest.mark.parametrize("scene", [
    "reuses_a_dominating_value", "keeps_a_branch_s_values_to_itself",
    "keeps_a_loop_s_values_to_itself", "reuses_a_ballot_only_in_its_block", "tells_loads_apart",
    "tells_float_flags_apart", "extracts_from_a_vector"])
def test_numbering(scene):
    assert ir_tool("scene", scene) == "holds\n"


@pytest.mark.parametrize("scene, message", [
    ("jumps_back", "back to an earlier block"), ("enters_a_loop_sideways", "past its header")])
def test_unstructured_control_flow_is_refused(scene, message):
    with pytest.raises(Refusal, match=message):
        ir_tool("scene", scene)
