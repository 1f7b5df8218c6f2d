"""AMDPAL objects: their container, their user data, and their registers beside LLVM's."""

import re
import subprocess

import msgpack
import pytest

from cli import FRAGMENT, SCALE, VERTEX
from devices.make import ROOT
from isa import check_roundtrip
from isa.roundtrip import read_object, sections

TARGETS = [("gfx803", 64), ("gfx900", 64), ("gfx1030", 32), ("gfx1030", 64), ("gfx1100", 32),
           ("gfx1100", 64), ("gfx1200", 32)]
GLOBAL_TABLE, SPILL_TABLE, BASE_VERTEX, BASE_INSTANCE, DRAW_INDEX = (
    0x10000000 + n for n in (0, 2, 3, 4, 5))
VERTEX_BUFFER_TABLE = 0x1000000f

INDEXED = """
    float list[64];
    for (int i = 0; i < count; i++) list[i & 63] = float(i);
    float value = list[count >> 1];
"""
WITH_SCRATCH = {
    "compute": "#version 450\nlayout(local_size_x = 8, local_size_y = 8) in;\n"
               "layout(binding = 0) buffer B { int count; float result; }; shared float both[200];"
               f"void main() {{ {INDEXED} both[gl_LocalInvocationID.y] = value; barrier();"
               " result = both[gl_WorkGroupID.y]; }",
    "vertex": "#version 450\nlayout(location = 0) in int count;"
              f"void main() {{ {INDEXED} gl_Position = vec4(value); }}",
    "fragment": "#version 450\nlayout(location = 0) flat in int count;"
                "layout(location = 1) in float alpha; layout(location = 0) out vec4 color;"
                f"void main() {{ {INDEXED} color = vec4(value, gl_FragCoord.yw, alpha); }}",
}
SUFFIXES = {"compute": "comp", "vertex": "vert", "fragment": "frag"}

on_each_target = pytest.mark.parametrize("chip, wave", TARGETS)


class Compiled:
    def __init__(self, shop, stage, glsl, options, state=None):
        name = f"shader.{SUFFIXES[stage]}.spv"
        shop.add(name, glsl)
        shop.write_state(state or {})
        command = f"{name} {options} --abi pal --pipeline state.json --verify"
        self.elf = shop.succeed(f"{command} -o -")
        self.asm = shop.succeed(f"{command} --emit asm -o -").decode()
        self.pipeline = pipeline_of(sections(self.elf)[".note"])
        (self.stage,) = self.pipeline[".hardware_stages"].values()
        self.registers = {name: self.pipeline[".registers"][int(number, 16)]
                          for number, name in re.findall(r"'(0x\w+) \((\w+)\)'", self.asm)}

    def user_data(self):
        return {int(name.rpartition("_")[2]): value for name, value in self.registers.items()
                if "USER_DATA" in name}


def pipeline_of(note):
    size = int.from_bytes(note[4:8], "little")
    (pipeline,) = msgpack.unpackb(note[20:20 + size], strict_map_key=False)["amdpal.pipelines"]
    return pipeline


@pytest.mark.parametrize("target", ["gfx803", "gfx900:xnack-", "gfx902:xnack+", "gfx906",
                                    "gfx1030", "gfx1100", "gfx1150", "gfx1200"])
@pytest.mark.parametrize("stage, glsl", [("compute", SCALE), ("vertex", VERTEX),
                                         ("fragment", FRAGMENT)], ids=SUFFIXES.values())
def test_the_object_equals_the_assembled_one(shop, stage, glsl, target):
    shader = Compiled(shop, stage, glsl, f"-t {target}")
    check_roundtrip(shader.asm, shader.elf)
    vertex = "vs" if target.startswith(("gfx8", "gfx9")) else "gs"
    hardware = {"compute": "cs", "vertex": vertex, "fragment": "ps"}[stage]
    assert list(shader.pipeline[".hardware_stages"]) == [f".{hardware}"]
    assert shader.stage[".entry_point"] == f"_amdgpu_{hardware}_main"
    assert re.search(rf"Name: _amdgpu_{hardware}_main .*\n *Value: 0x0\n(.*\n)+ *Section: \.text",
                     read_object(shader.elf, "--symbols"))


def test_llvm_has_the_same_names_for_the_registers_that_it_knows(shop):
    compared = set()
    for stage, glsl in WITH_SCRATCH.items():
        for target in ("gfx900", "gfx1030"):
            asm = Compiled(shop, stage, glsl, f"-t {target}").asm
            printed = subprocess.run(["llvm-mc-22", *asm.split("\n")[0].split()[2:]], input=asm,
                                     text=True, capture_output=True, check=True).stdout
            ours, theirs = (dict(re.findall(r"(0x\w+) \((\w+)\)", text)) for text in (asm, printed))
            assert theirs.items() <= ours.items()
            compared |= set(theirs.values())
    assert len(compared) >= 40


def documented_numbers(is_gfx12):
    """By name, from the manual's tables of graphics registers."""
    numbers = {}
    for line in (ROOT / "docs/abi-graphics.md").read_text().splitlines():
        if row := re.match(r"\| ([^|]*) \| (`0x[^|(]*)(\([^|]*)?\|", line):
            offsets = re.findall(r"0x\w+", is_gfx12 and row[3] or row[2])
            numbers |= zip(re.findall(r"`(\w+)`", row[1]), (int(n, 16) for n in offsets))
    return numbers


@pytest.mark.parametrize("chip", ("gfx803", "gfx1030", "gfx1200"))
@pytest.mark.parametrize("stage", ("vertex", "fragment"))
def test_registers_are_where_the_manual_says(shop, stage, chip):
    asm = Compiled(shop, stage, WITH_SCRATCH[stage], f"-t {chip}").asm
    ours = {name: int(number, 16) for number, name in re.findall(r"'(0x\w+) \((\w+)\)'", asm)
            if not re.search(r"PGM_RSRC|USER_DATA|INPUT_CNTL_[1-9]", name)}
    assert len(ours) >= 7
    assert ours.items() <= documented_numbers(chip == "gfx1200").items()


@pytest.mark.parametrize("chip", ("gfx803", "gfx900"))
def test_gcn_refuses_post_depth_coverage(shop, chip):
    shop.add("a.frag.spv", """#version 450
        #extension GL_ARB_post_depth_coverage : require
        layout(post_depth_coverage) in; layout(location = 0) out vec4 color;
        void main() { color = vec4(gl_SampleMaskIn[0]); }""")
    assert "PostDepthCoverage" in shop.fail(3, f"-t {chip} a.frag.spv -o a.elf")
    shop.succeed("-t gfx1030 a.frag.spv -o a.elf")


def llvm_registers(chip, wave, shader, stage):
    """What llc writes for a function with the shader's inputs, registers, LDS and scratch."""
    (key,) = shader.pipeline[".hardware_stages"]
    users = shader.registers[program_register(key, 2)] >> 1 & 31
    parameters = ["i32 inreg"] * users
    attributes = f'"amdgpu-lds-size"="{shader.stage[".lds_size"]}" ' \
                 '"denormal-fp-math-f32"="preserve-sign,preserve-sign"'
    body = ""
    if stage == "fragment":
        parameters += ["i32 inreg", "<2 x float>", "<2 x float> %center", "<2 x float>",
                       "<3 x float>", *["<2 x float>"] * 3, "float", "float",
                       "float %y", "float", "float %w"]
        body = 'call void asm sideeffect "", "v,v,v"(<2 x float> %center, float %y, float %w)'
    special = {"gfx803": 2 * ("vcc" in shader.asm), "gfx900": 4}.get(chip, 0)
    module = f"""
        define amdgpu_{key[1:]} void @f({", ".join(parameters)}) {attributes} {{
          %list = alloca [63 x float], addrspace(5)
          store volatile float 0.0, ptr addrspace(5) %list
          {body}
          call void asm sideeffect "", "~{{v{shader.stage[".vgpr_count"] - 1}}},\
~{{s{shader.stage[".sgpr_count"] - special - 1}}}{",~{vcc}" * bool(special)}"()
          ret void
        }}
        !amdgpu.pal.metadata.msgpack = !{{!0}}
        !0 = !{{!"\\81\\AEamdpal.version\\92\\02\\06"}}"""
    listing = subprocess.run(["llc-22", "-mtriple=amdgcn-amd-amdpal", f"-mcpu={chip}",
                              f"-mattr=+wavefrontsize{wave},+cumode"], input=module, text=True,
                             capture_output=True, check=True).stdout
    return {name: int(value, 0) for name, value in re.findall(r"\((\w+)\)': (\w+)", listing)}


def program_register(key, number):
    if key == ".cs":
        return f"COMPUTE_PGM_RSRC{number}"
    return f"SPI_SHADER_PGM_RSRC{number}_{key[1:].upper()}"


@on_each_target
@pytest.mark.parametrize("stage", WITH_SCRATCH)
def test_register_values_equal_llvms(shop, stage, chip, wave):
    shader = Compiled(shop, stage, WITH_SCRATCH[stage], f"-t {chip} --wave {wave}")
    theirs = llvm_registers(chip, wave, shader, stage)
    (key,) = shader.pipeline[".hardware_stages"]
    assert {program_register(key, 1), program_register(key, 2)} <= set(theirs)
    assert shader.stage[".scratch_memory_size"] == 256
    if chip == "gfx1200" and stage != "compute":
        # LLVM still sets MEM_ORDERED, a bit that AMD's register headers for gfx12 reserve.
        theirs[program_register(key, 1)] &= ~(1 << 25)
    # LLVM leaves the other fields of these to its caller.
    fields = {program_register(key, 2): 1, "SPI_PS_IN_CONTROL": 1 << 15,
              "VGT_SHADER_STAGES_EN": 7 << 21}
    assert {name: shader.registers[name] & fields.get(name, -1) for name in theirs} == \
        {name: value & fields.get(name, -1) for name, value in theirs.items()}


def pushing(stage, members, body):
    head = {"compute": "layout(local_size_x = 1) in; layout(binding = 0) buffer B { float r; };",
            "vertex": "#define r gl_PointSize\n"}[stage]
    return f"#version 460\n{head} layout(push_constant) uniform P {{ {members} }};" \
           f"void main() {{ {body} }}"


def test_only_the_arguments_that_are_read_get_registers(shop):
    glsl = pushing("compute", "float p[8];", "r = p[1] + p[3];")
    shader = Compiled(shop, "compute", glsl, "-t gfx1030")
    assert shader.user_data() == {0: GLOBAL_TABLE, 2: 0, 3: 1, 4: 3, 5: 5}
    assert shader.pipeline[".spill_threshold"] == 0xffff
    assert shader.pipeline[".user_data_limit"] == 2 + 8 + 6
    assert "s_getpc" not in shader.asm


@pytest.mark.parametrize("stage, chip, room, last", [
    ("compute", "gfx900", 12, 15), ("vertex", "gfx900", 28, 29), ("vertex", "gfx803", 14, 15)])
def test_the_spill_table_comes_only_when_the_registers_run_out(shop, stage, chip, room, last):
    for count in (room, room + 1):
        total = " + ".join(f"p[{i}]" for i in range(count))
        glsl = pushing(stage, "float p[32];", f"r = {total};")
        shader = Compiled(shop, stage, glsl, f"-t {chip}")
        spills = count > room
        assert (SPILL_TABLE in shader.user_data().values()) == spills
        assert (shader.pipeline[".spill_threshold"] == 0) == spills
        assert max(shader.user_data()) == last


def test_a_run_time_index_reads_the_spill_table(shop):
    glsl = pushing("vertex", "float p[8];", "r = p[gl_InstanceIndex + gl_DrawID];")
    assert Compiled(shop, "vertex", glsl, "-t gfx1100").user_data() == \
        {0: GLOBAL_TABLE, 2: BASE_INSTANCE, 3: DRAW_INDEX, 4: SPILL_TABLE}


def test_a_vertex_shader_asks_for_what_it_fetches_with(shop):
    shader = Compiled(shop, "vertex", VERTEX, "-t gfx1030")
    assert shader.user_data() == {0: GLOBAL_TABLE, 2: 0, 3: 1, 4: BASE_VERTEX,
                                  5: VERTEX_BUFFER_TABLE}
    assert shader.pipeline["spv2gcn.varyings"] == [3]


@pytest.mark.parametrize("expression, inputs", [
    ("1", 0x2), ("smooth_in", 0x2), ("linear_in", 0x20), ("centroid_in", 0x4),
    ("linear_in + gl_FragCoord.w", 0x822), ("gl_FragCoord.z + float(gl_FrontFacing)", 0x1402),
    ("gl_SampleMaskIn[0]", 0x4002), ("linear_in + gl_Layer", 0x2020)])
def test_only_the_needed_pixel_inputs_are_enabled(shop, expression, inputs):
    glsl = f"""#version 450
        layout(location = 0) in float smooth_in;
        layout(location = 1) noperspective in float linear_in;
        layout(location = 2) centroid in float centroid_in;
        layout(location = 0) out vec4 color;
        void main() {{ color = vec4({expression}); }}"""
    registers = Compiled(shop, "fragment", glsl, "-t gfx1030").registers
    assert registers["SPI_PS_INPUT_ENA"] == registers["SPI_PS_INPUT_ADDR"] == inputs


@pytest.mark.parametrize("name", ["R8G8B8A8_SRGB", "R5G6B5_UNORM_PACK16", "E5B9G9R9_UFLOAT_PACK32"])
def test_a_format_that_the_hardware_cannot_fetch_is_refused(shop, name):
    shop.add("a.vert.spv", "#version 450\nlayout(location = 0) in vec4 a;"
                           "void main() { gl_Position = a; }")
    shop.write_state({"vertexBindingDescriptions": [{"binding": 0, "stride": 4}],
                      "vertexAttributeDescriptions": [
                          {"location": 0, "binding": 0, "format": f"VK_FORMAT_{name}"}]})
    assert name in shop.fail(3, "-t gfx1030 a.vert.spv --pipeline state.json -o a.elf")
