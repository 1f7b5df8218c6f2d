"""Each hazard that our code can meet. Without the remedy, the simulator names the rule."""

import numpy as np
import pytest

from backend import Code, compute, fragment, not_inlined
from backend.listing import build
from devices import (Binding, Color, Framebuffer, Geometry, Sampler, Shader, Shape, Texture, View)

NOP, DEPCTR = r"\ts_nop \d+\n", r"\ts_wait(?:cnt_depctr|_alu) .*\n"
WIDE = "layout(binding = 2) buffer W { uvec4 wide[]; };"


def dispatcher(module):
    data = np.arange(1024, dtype=np.uint32) % 61
    return lambda device: device.run(Shader(module), data, data, data)


def float_bits(expression):
    return f"b[i] = floatBitsToUint({expression});"


COMPUTE = {
    "VALU-written SGPR read by VMEM":
        ("gfx900", "b[i] = uint(bytes[subgroupBroadcastFirst(i)]);"),
    "VALU-written lane select":
        ("gfx900", "b[i] = subgroupShuffle(i * i, subgroupBroadcastFirst(i));"),
    "VALU-written VGPR read by DPP": ("gfx900", "b[i] = subgroupAdd(a[i]);"),
    "wide store's data overwritten": ("gfx900", "wide[i] = uvec4(i + 1, i + 2, i + 3, i + 4);"
                                      "wide[i + 64] = uvec4(i + 5, i + 6, i + 7, i + 8);"),
    "SALU-written M0":
        ("gfx900", "tile[i] = a[i]; tile[i + 64] = b[i]; barrier(); b[i] = tile[i + 9];"),
    "VALU trans use": ("gfx1100", float_bits("exp2(float(i)) * 3")),
    "partial forwarding": ("gfx1100 --wave 64",
                           "uint x = i; if (i < 9) x = a[i] * 77; b[i] = x - (i >> 1);"),
    "mask write": ("gfx1100 --wave 64", "b[i] = (i < 9 ? i * i : 7) + (i > 40 ? i ^ 5 : 3);"),
    "SGPR read": ("gfx1200", "b[i] = (i < 9 ? i * i : 7) + (i > 40 ? i ^ 5 : 3);"),
}
DECLARATIONS = WIDE + """shared uint tile[128];
#extension GL_EXT_shader_8bit_storage : require
layout(binding = 0) buffer Bytes { uint8_t bytes[]; };"""


@pytest.mark.parametrize("rule", COMPUTE)
def test_compute(rule):
    options, body = COMPUTE[rule]
    code = Code(compute(body, DECLARATIONS), options)
    drive = dispatcher(code.spirv)
    drive(code.device())
    assert any(rule in report for report in code.reports_without(f"{NOP}|{DEPCTR}", drive))


@pytest.mark.parametrize("body", [
    "float x = i; for (uint k = 0; k < gl_NumWorkGroups.x + 2; k++) x = exp2(x * 0.1);"
    + float_bits("x"),
    "float x = i; if (a[5] > 1) x = exp2(x + b[i]);" + float_bits("x * 3"),
], ids=["back edge", "branch"])
def test_a_hazard_is_followed_across_edges(body):
    code = Code(compute(body, WIDE), "gfx1100")
    drive = dispatcher(code.spirv)
    drive(code.device())
    assert any("VALU trans use" in report for report in code.reports_without(DEPCTR, drive))


@pytest.mark.parametrize("function, argument",
                         [("exp2(x)", "float(i)"), ("x * 3", "exp2(float(i))")],
                         ids=["return", "call"])
def test_a_hazard_is_followed_across_calls(function, argument):
    module = compute(float_bits(f"f({argument}) * 5"),
                     WIDE + f"float f(float x) {{ return {function}; }}")
    code = Code(not_inlined(module), "gfx1100")
    drive = dispatcher(code.spirv)
    drive(code.device())
    assert code.lines("s_swappc")
    assert any("VALU trans use" in report for report in code.reports_without(DEPCTR, drive))


CORNERS = """layout(location = 0) out vec4 v;
layout(location = 1) out float w;
void main() {
    v = vec4(gl_VertexIndex & 1, gl_VertexIndex >> 1, 0.25, 1);
    w = v.x;
    gl_Position = vec4(v.xy * 4 - 1, 0, 1);
}"""
INPUTS = """layout(location = 0) in vec4 v; layout(location = 1) in float w;
layout(binding = 0) uniform sampler2D t;"""


def drawer(module):
    def draw(device):
        picture = device.image(Shape("R32G32B32A32_SFLOAT", 8, 8))
        texture = Texture(View(device.image(Shape("R8G8B8A8_UNORM", 4, 4))), Sampler())
        device.draw(Shader(build("vert", CORNERS)), Shader(module), Geometry(3),
                    Framebuffer(8, 8, [Color(View(picture))]), [Binding(texture, 0)])
    return draw


@pytest.mark.parametrize("rule, options, body, remedy, weakened", [
    ("SALU-written M0", "gfx900", "color = v;", NOP, ""),
    ("export priority", "gfx1150", "color = v;", r"\ts_setprio .*\n", ""),
    ("LDS direct after VALU", "gfx1100 --disable-pass schedule", "color = vec4(v.x * v.y + v.z);",
     r"wait_vdst:\d+", "wait_vdst:15"),
    ("LDS direct after VMEM", "gfx1100 --disable-pass schedule",
     "float x = texture(t, v.xy).x; color = vec4(x + w);", DEPCTR, ""),
])
def test_fragment(rule, options, body, remedy, weakened):
    code = Code(fragment(body, INPUTS), options)
    draw = drawer(code.spirv)
    draw(code.device())
    assert any(rule in report for report in code.reports_without(remedy, draw, weakened))


def test_a_branch_on_vcc_counts_as_a_reader_of_it():
    module = compute("uint x = i < 9 ? i * i : 7; if (a[5] > 1) a[i] = x;")
    lines = Code(module, "gfx1100 --wave 64").lines()
    (branch,) = (n for n, line in enumerate(lines) if line.startswith("s_cbranch_vcc"))
    assert lines[branch - 1] == "s_waitcnt_depctr 0xfffd"


def test_a_64_bit_multiply_add_keeps_off_its_sources():
    module = compute("uint64_t x = uint64_t(a[i]) * b[i] + i; b[i] = uint(x >> 32) ^ uint(x);",
                     "#extension GL_ARB_gpu_shader_int64 : require")
    code = Code(module, "gfx1100")
    values = np.arange(64, dtype=np.uint32) * 0x3456789
    product = values.astype(np.uint64) ** 2 + np.arange(64, dtype=np.uint64)
    assert code.lines("v_mad_u64_u32")
    expected = (product >> np.uint64(32) ^ product).astype(np.uint32)
    assert (code.run(values, values)[1] == expected).all()


def test_useful_work_is_preferred_to_a_no_op():
    lanes = "subgroupShuffle(i * i, subgroupBroadcastFirst(i))"
    stores = "".join(f"b[i ^ {n}] = x + (i ^ {9 * n});" for n in range(1, 5))
    alone = Code(compute(f"b[0] = {lanes};"), "gfx900")
    busy = Code(compute(f"uint x = {lanes};{stores}"), "gfx900")
    assert alone.lines("s_nop") == ["s_nop 3"] and busy.lines("s_nop") < ["s_nop 3"]


def test_gfx11_is_told_which_result_to_wait_for():
    code = Code(compute("uint x = a[i];" + "x = x * x ^ i;" * 9 + "b[i] = x;"), "gfx1100")
    assert code.lines("s_delay_alu") and not Code(code.spirv, "gfx1030").lines("s_delay_alu")
    cycles = []
    for variant in (code, Code(code.spirv, "gfx1100 --disable-pass delays")):
        device = variant.device()
        device.run(Shader(code.spirv), np.zeros(64, np.uint32), np.zeros(64, np.uint32))
        cycles.append(device.cycles)
    assert cycles[0] < cycles[1]
