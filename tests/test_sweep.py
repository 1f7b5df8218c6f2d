"""The sweep passes right code, catches a changed instruction, and counts no empty comparison."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from amber.shaders import compile_glsl
from devices import Target, compiler_path
from devices.simulated import SimulatedDevice
from sweep import Status, check, reference
from sweep.check import SCENES
from sweep.command import main
from sweep.partner import HEIGHT, WIDTH
from sweep.reflect import Module
from sweep.scene import generate

GFX900 = [Target("gfx900")]
EXAMPLES = Path(__file__).parents[1] / "examples"
STAGES = {".vert": "vertex", ".frag": "fragment"}
HEAD = """#version 450
#extension GL_EXT_buffer_reference : enable
"""
PIXEL = "layout(location = 0) in vec4 given; layout(location = 0) out vec4 color;\n"
SHADERS = {
    "vertex": """layout(push_constant) uniform Push { layout(row_major) mat4 transform; int row; };
        layout(set = 1, binding = 2) uniform Table { vec4 table[2]; };
        layout(location = 0) in vec3 place; layout(location = 3) in uint flags;
        layout(location = 2) out vec3 tint; layout(location = 5) flat out uint id;
        out gl_PerVertex { vec4 gl_Position; float gl_PointSize, gl_ClipDistance[2]; };
        void main() {
            gl_Position = transform * vec4(place, 1);
            gl_ClipDistance[1] = place.x - place.y;
            tint = table[row].xyz * place;
            id = flags ^ gl_InstanceIndex;
        }""",
    "fragment": PIXEL + """layout(binding = 1) uniform sampler2D albedo;
        void main() {
            color = texture(albedo, given.xy) * given.w;
            gl_FragDepth = 0.5 + 0.25 * sin(given.x);
            if (given.z > 0.6) discard;
        }""",
    "compute": """layout(local_size_x = 8) in;
        layout(buffer_reference) buffer Cells { float cells[]; };
        layout(push_constant) uniform Push { Cells far; uint count; };
        layout(binding = 0) buffer Links { Cells links[]; };
        layout(binding = 1, rgba8) uniform image2D picture;
        void main() {
            uint i = gl_GlobalInvocationID.x;
            if (i >= count) return;
            float value = far.cells[i] = sqrt(far.cells[i]);
            links[i] = far;
            imageStore(picture, ivec2(i, 1), vec4(value - 0.25));
        }"""}


def build(source, stage="fragment"):
    return compile_glsl(HEAD + source, stage=stage)


def machine_code(line):
    listing = subprocess.run(["llvm-mc-22", "-triple=amdgcn", "-mcpu=gfx900", "-show-encoding"],
                             input=line, capture_output=True, text=True, check=True).stdout
    return bytes(int(byte, 16) for byte in re.findall(r"0x(..)\b", listing.split("encoding")[1]))


class FaultyDevice(SimulatedDevice):
    """Changes the first instruction of one module that matches a pattern."""

    def __init__(self, fault):
        super().__init__(("-t", "gfx900"), 64, 0)
        self.fault = fault

    def compile(self, shader, pipeline):
        compiled = super().compile(shader, pipeline)
        if shader.spirv != self.fault.spirv:
            return compiled
        listing = subprocess.run([compiler_path(), "-t", "gfx900", "--emit", "asm", "-", "-o", "-"],
                                 input=shader.spirv, capture_output=True, check=True).stdout
        line = re.search(rf"\t{self.fault.old}.*", listing.decode())[0]
        right, wrong = map(machine_code, (line, re.sub(self.fault.old, self.fault.new, line)))
        assert right in compiled.elf and len(right) == len(wrong)
        return compiled._replace(elf=compiled.elf.replace(right, wrong, 1))


@dataclass(frozen=True)
class Fault(Target):
    spirv: bytes = b""
    old: str = ""
    new: str = ""

    def open(self):
        return FaultyDevice(self)


@pytest.mark.parametrize("stage", SHADERS)
def test_each_stage_is_compared(stage):
    verdict = check(build(SHADERS[stage], stage))
    assert (verdict.status, verdict.reason, verdict.constant) == (Status.COMPARED, "", False)
    assert verdict.tally.values > 50
    assert len(verdict.cycles) == 3 and all(verdict.cycles.values())


@pytest.mark.parametrize("stage, old, new, output", [
    ("vertex", "v_sub_f32", "v_subrev_f32", "ClipDistance"),
    ("vertex", "v_xor_b32", "v_or_b32", "location 5"),
    ("fragment", "v_sin_f32", "v_cos_f32", "depth"),
    ("fragment", r"v_cmp_(n?)(lt|gt|le|ge)_f32", "v_cmp_eq_f32", "location 0"),
    ("compute", "v_sqrt_f32", "v_rsq_f32", "set 0 binding 1")])
def test_a_changed_instruction_is_caught(stage, old, new, output):
    spirv = build(SHADERS[stage], stage)
    verdict = check(spirv, [Fault("gfx900", spirv=spirv, old=old, new=new)])
    assert verdict.status is Status.DIFFERS and verdict.reason.startswith(f"gfx900: {output}")


def test_an_error_of_a_thousandth_is_caught():
    spirv = build(PIXEL + "void main() { color = given * 1.5; }")
    fault = Fault("gfx900", spirv=spirv, old=r"(v_mul_f32\S* v\d+, )0x3fc00000", new=r"\g<1>1.5015")
    assert check(spirv, [fault]).status is Status.DIFFERS


@pytest.mark.parametrize("body, reason", [
    ("if (given.x < 2) discard; color = given;", "discards every pixel"),
    ("color = sqrt(-1 - abs(given));", "undefined or NaN"),
    ("vec4 unset; color = unset + given;", "undefined or NaN"),
    ("color = fract(given * 1234567.8);", "swing with the rounding")])
def test_what_shows_nothing_is_not_compared(body, reason):
    verdict = check(build(PIXEL + f"void main() {{ {body} }}"), GFX900)
    assert verdict.status is Status.NOT_COMPARED and reason in verdict.reason


def test_only_the_undefined_output_is_left_out():
    verdict = check(build(PIXEL + """layout(location = 1) out uint count;
        void main() { color = given; if (given.x > 5) count = 77; }"""), GFX900)
    assert verdict.status is Status.COMPARED and verdict.tally.values == SCENES * 4 * WIDTH * HEIGHT


def test_lavapipe_is_started_again_after_a_crash():
    crashing = Module(build("""layout(local_size_x = 1) in;
        layout(buffer_reference) buffer Cell { uint cell; };
        layout(push_constant) uniform Push { Cell far; };
        void main() { far.cell = 1; }""", "compute"))
    scene = generate(crashing, 0, 0)
    scene.push_constants.pointers.clear()
    with pytest.raises(reference.Crashed):
        reference.run_reference(crashing, scene)
    assert check(crashing.binary, GFX900).status is Status.COMPARED


def test_the_command_sweeps_the_graphics_examples(tmp_path, capsys):
    sources = [path for path in EXAMPLES.iterdir() if path.suffix in STAGES]
    for path in sources:
        (tmp_path / f"{path.name}.spv").write_bytes(
            compile_glsl(path.read_text(), stage=STAGES[path.suffix]))
    assert main([str(tmp_path)]) == 0
    assert f"{len(sources)} of {len(sources)} modules match" in capsys.readouterr().out
    (tmp_path / "empty.spv").write_bytes(build("void main() {}"))
    assert main(["-t", "gfx900", str(tmp_path)]) == 1
    assert "1 not compared: it writes nothing" in capsys.readouterr().out
