"""The examples compile to the bytes that tests/golden pins. `make golden` accepts a change."""

import pytest

import golden


@pytest.mark.parametrize("shader", golden.SHADERS)
@pytest.mark.parametrize("gpu", golden.GPUS)
def test_binary_is_unchanged(compiler, gpu, shader):
    old, new = golden.record_path(gpu, shader).read_text(), golden.record(compiler, gpu, shader)
    if new != old:
        pytest.fail(f"{golden.difference(old, new)}\nIf that is meant, run `make golden`.",
                    pytrace=False)


def test_a_difference_shows_the_assembly_and_the_statistics(compiler):
    new = golden.record(compiler, "gfx900", "reduction.comp")
    vgprs = golden.facts(new)["vgprs"]
    old = new.replace(f"; vgprs {vgprs}", "; vgprs 200").replace("s_barrier", "s_nop 7")
    lines = golden.difference(old, new).splitlines()
    assert {"-\ts_nop 7", "+\ts_barrier", f"vgprs 200 -> {vgprs}"} <= set(lines)
