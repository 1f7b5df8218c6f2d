"""Evaluates GLSL expressions in 64 lanes of any stage, for the tests of SPIR-V's extensions.

What Debian's glslang cannot say is spelt with GL_EXT_spirv_intrinsics, by number.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.testing import assert_array_equal
from numpy.typing import NDArray

from devices import GENERATIONS, Binding, Device, Geometry, Target, Topology
from devices.target import ALL_TARGETS
from scenes import fragment, paint, shader, vertex

LANES = 64
INDEX = np.arange(LANES)
WORDS = np.random.default_rng(7).integers(2**32, size=LANES, dtype=np.uint32)
UNOPTIMIZED = Target("gfx1030", 32, optimize=False)
GPUS = (UNOPTIMIZED, *(GENERATIONS if ALL_TARGETS else (
    Target("gfx803", 64), Target("gfx900", 64), Target("gfx1030", 32), Target("gfx1100", 64),
    Target("gfx1200", 32))))
ALWAYS = ("EXT_shader_explicit_arithmetic_types", "EXT_spirv_intrinsics",
          "KHR_shader_subgroup_ballot")
STARTS = {
    "compute": "i = gl_LocalInvocationIndex;",
    "vertex": "i = gl_VertexIndex; gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 1;",
    "fragment": "i = uint(gl_FragCoord.x) + 8 * uint(gl_FragCoord.y);"}


def lanes(device: Device, expressions: Sequence[str], declarations: str = "",
          extensions: Sequence[str] = (), *, stage: str = "compute", prologue: str = "",
          bindings: Sequence[Binding] = (), width: int = LANES,
          push_constants: bytes = b"") -> NDArray[np.uint32]:
    """Each expression as a uint, by `i`, the lane's number. `x` is WORDS[i]; set 0 is free."""
    stores = "".join(f"results[{n}][i] = uint({text});\n" for n, text in enumerate(expressions))
    size = f"layout(local_size_x = {width}, local_size_y = {LANES // width}) in;"
    program = shader(stage, f"""{size if stage == "compute" else ""}
        layout(set = 1, binding = 0) buffer Results {{ uint results[][{LANES}]; }};
        layout(set = 1, binding = 1) readonly buffer Words {{ uint words[]; }};
        uint i, x;
        {declarations}
        void main() {{ {STARTS[stage]} x = words[i]; {prologue} {stores} }}""",
                     *ALWAYS, *extensions)
    results = device.buffer(np.full((len(expressions), LANES), 0x5a5a5a5a, np.uint32))
    bindings = [*bindings, Binding(results, 0, set=1), Binding(device.buffer(WORDS), 1, set=1)]
    if stage == "compute":
        device.dispatch(program, bindings, push_constants=push_constants)
    elif stage == "vertex":
        paint(device, (program, fragment("void main() {}")),
              Geometry(LANES, (), Topology.POINT_LIST), bindings, push_constants=push_constants)
    else:
        paint(device, (vertex(), program), Geometry(3), bindings, push_constants=push_constants)
    return results.array(np.uint32).reshape(-1, LANES)


def check(device: Device, expected: Mapping[str, Any], declarations: str = "",
          extensions: Sequence[str] = (), **options: Any) -> None:
    """`expected` gives the value of each expression: one for all lanes, or one for each."""
    results = lanes(device, list(expected), declarations, extensions, **options)
    for (text, values), actual in zip(expected.items(), results):
        assert_array_equal(actual, np.broadcast_to(values, LANES).astype(np.uint32), text)
