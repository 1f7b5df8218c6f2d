"""The script runner must notice what is wrong, or a pass would mean nothing."""

import subprocess
import sys
from pathlib import Path

import pytest

import amber
from devices import LAVAPIPE

SHADER = """#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { float data[]; };
void main() { data[gl_LocalInvocationIndex] *= 2.0; }
"""
AMBER_SCRIPT = f"""#!amber
SHADER compute twice GLSL
{SHADER}END
BUFFER data DATA_TYPE float SIZE 4 SERIES_FROM 1 INC_BY 1
BUFFER even DATA_TYPE float DATA 2 4 6 8 END
BUFFER near DATA_TYPE float DATA 2 4 6 9 END
PIPELINE compute pipeline
  ATTACH twice
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN pipeline 1 1 1
"""
VK_SCRIPT = f"""[compute shader]
{SHADER}[test]
ssbo 0:0 subdata float 0 1 2 3 4
compute 1 1 1
"""
ORANGE = """#version 450
layout(location = 0) out vec4 color;
void main() { color = vec4(1, 0.2, 0, 1); }
"""
DRAWING_SCRIPT = f"""#!amber
SHADER vertex corners PASSTHROUGH
SHADER fragment orange GLSL
{ORANGE}END
BUFFER picture FORMAT B8G8R8A8_UNORM
PIPELINE graphics pipeline
  ATTACH corners
  ATTACH orange
  FRAMEBUFFER_SIZE 8 4
  BIND BUFFER picture AS color LOCATION 0
END
CLEAR_COLOR pipeline 0 0 9 0
CLEAR pipeline
RUN pipeline DRAW_RECT POS 2 1 SIZE 4 2
"""


@pytest.mark.parametrize("ending, verdict, reason", [
    ("EXPECT data IDX 0 EQ 2 4 6 8", "PASS", ""),
    ("EXPECT data IDX 4 EQ 4 6 9", "FAIL", "data at byte 12 is 8.0, expected 9.0"),
    ("EXPECT data IDX 12 EQ 8 0", "FAIL", "past the buffer's end"),
    ("EXPECT data IDX 0 TOLERANCE 0.2 EQ 2.1", "PASS", ""),
    ("EXPECT data IDX 0 TOLERANCE 1% EQ 2.1", "FAIL", "expected 2.1"),
    ("EXPECT data IDX 0 LT 2", "FAIL", "expected LT 2"),
    ("EXPECT data IDX 0 NE 2", "FAIL", "expected NE 2"),
    ("EXPECT data EQ_BUFFER even", "PASS", ""),
    ("EXPECT data EQ_BUFFER near", "FAIL", "1 of 4 values differ"),
    ("EXPECT data IDX 0 EQ", "FAIL", "ends too early"),
    ("EXCEPT data IDX 0 EQ 2", "FAIL", "unknown command"),
    ("SHADER geometry fins GLSL", "SKIP", "geometry shaders")])
def test_amberscript_verdict(ending, verdict, reason):
    outcome = amber.run_text(AMBER_SCRIPT + ending, LAVAPIPE)
    assert outcome.verdict == verdict and reason in outcome.reason


@pytest.mark.parametrize("values, verdict", [("2 4 6 8", "PASS"), ("2 4 6 7", "FAIL")])
def test_vkscript_verdict(values, verdict):
    script = f"{VK_SCRIPT}probe ssbo float 0:0 0 == {values}"
    assert amber.run_text(script, LAVAPIPE).verdict == verdict


@pytest.mark.parametrize("ending, verdict, reason", [
    ("IDX 2 1 SIZE 4 2 EQ_RGBA 255 51 0 255", "PASS", ""),
    ("IDX 0 0 SIZE 8 1 EQ_RGB 0 0 9", "PASS", ""),
    ("IDX 2 1 SIZE 5 2 EQ_RGBA 255 51 0 255", "FAIL", "at 6, 1 is 0 0 9 0, expected 255 51 0 255"),
    ("IDX 2 1 SIZE 1 1 EQ_RGBA 255 52 0 255", "FAIL", "1 of 1 pixels differ"),
    ("IDX 2 1 SIZE 1 1 EQ_RGBA 255 52 0 255 TOLERANCE 1", "PASS", ""),
    ("IDX 2 1 SIZE 1 1 EQ_RGBA 255 53 0 255 TOLERANCE 1", "FAIL", "expected 255 53"),
    ("IDX 0 3 SIZE 1 2 EQ_RGB 0 0 9", "FAIL", "past the edge")])
def test_verdict_on_a_picture(ending, verdict, reason):
    outcome = amber.run_text(f"{DRAWING_SCRIPT}EXPECT picture {ending}", LAVAPIPE)
    assert outcome.verdict == verdict and reason in outcome.reason


@pytest.mark.parametrize("width, verdict", [(125, "PASS"), (126, "FAIL")])
def test_vkscript_verdict_on_a_picture(width, verdict):
    script = (f"[vertex shader passthrough]\n[fragment shader]\n{ORANGE}[test]\nclear\n"
              f"draw rect -1 -1 1 2\nprobe rect rgba (0, 0, {width}, 250) (1, 0.2, 0, 1)")
    assert amber.run_text(script, LAVAPIPE).verdict == verdict


def test_command_reports_each_file_and_keeps_what_failed(tmp_path):
    for name, value in ("right", 2), ("wrong", 3):
        (tmp_path / f"{name}.amber").write_text(f"{AMBER_SCRIPT}EXPECT data IDX 0 EQ {value}")
    result = subprocess.run(
        [sys.executable, Path(__file__).with_name("run_amber.py"), "-t", "lavapipe", "-j2",
         "--keep", "kept", "right.amber", "wrong.amber"],
        cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    verdicts = [line.partition(":")[0] for line in result.stdout.splitlines()]
    assert verdicts == ["PASS right.amber", "FAIL wrong.amber"]
    assert [path.name for path in (tmp_path / "kept").iterdir()] == ["wrong.spv"]
