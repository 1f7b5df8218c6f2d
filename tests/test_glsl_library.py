"""The tests' shortcut to glslang gives what its command does."""

import pytest

from amber.glsl import compile_in_process
from amber.shaders import ShaderError, compile_glsl, run_tool
from cli import FRAGMENT, SCALE


@pytest.mark.parametrize("source, options", [(SCALE, "comp --target-env spirv1.5"),
                                             (FRAGMENT, "frag")], ids=["compute", "fragment"])
def test_the_modules_are_the_same(source, options):
    command = f"glslangValidator -V --quiet -S {options}".split()
    assert compile_in_process(command, source.encode()) == run_tool(command, source.encode())


def test_an_error_has_the_commands_message():
    with pytest.raises(ShaderError, match="undeclared identifier"):
        compile_glsl("#version 450\nvoid main() { missing = 1; }\n")
