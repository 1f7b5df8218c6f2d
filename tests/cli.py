"""What the tests of the command line and the library share: a way to run it, and small modules."""

import json
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

from amber.shaders import compile_glsl

TIMEOUT_SECONDS = 60
STAGES = {".vert": "vertex", ".frag": "fragment"}

SCALE = """#version 450
layout(local_size_x = 64, local_size_y = 2) in;
layout(constant_id = 7) const uint FACTOR = 3;
layout(set = 0, binding = 1) uniform Limits { uint count; };
layout(set = 2, binding = 0) buffer Values { uint values[]; } arrays[2];
layout(push_constant) uniform Push { uint bias; uint unused; };
uint scaled(uint x) { return x * FACTOR; }
uint fetch(uint i) { return arrays[0].values[i]; }
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < count) arrays[1].values[i] = scaled(fetch(i)) + bias;
}
"""
VERTEX = """#version 450
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 texel;
layout(location = 2) in vec4 unused;
layout(location = 3) out vec2 uv;
layout(binding = 0) uniform Camera { mat4 transform; };
void main() { uv = texel; gl_Position = transform * vec4(position, 1); }
"""
FRAGMENT = """#version 450
layout(location = 3) in vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D albedo;
layout(push_constant) uniform Push { vec4 tint; };
void main() { color = texture(albedo, uv) * tint; }
"""
EMPTY = "#version 450\nlayout(local_size_x = 1) in;\nvoid main() {}\n"


def crowded(count: int) -> str:
    """A shader that holds `count` values for each lane across a barrier."""
    loads = "".join(f"uint v{n} = data[i + {64 * n}];" for n in range(count))
    stores = "".join(f"data[i + {64 * n}] = v{count - 1 - n};" for n in range(count))
    return ("#version 450\nlayout(local_size_x = 128) in;\n"
            "layout(binding = 0) coherent buffer Data { uint data[]; };\n"
            f"void main() {{ uint i = gl_LocalInvocationIndex; {loads} memoryBarrierBuffer();"
            f" barrier(); {stores} }}\n")


class Run(NamedTuple):
    status: int
    output: bytes
    errors: str


class Workshop:
    """A folder in which spv2gcn runs. It starts with scale.spv."""

    def __init__(self, compiler: Path, folder: Path) -> None:
        self.compiler = compiler
        self.folder = folder
        self.add("scale.spv", SCALE)

    def __truediv__(self, name: str) -> Path:
        return self.folder / name

    def add(self, name: str, glsl: str) -> None:
        (self / name).parent.mkdir(exist_ok=True)
        stage = STAGES.get(Path(name).with_suffix("").suffix, "compute")
        (self / name).write_bytes(compile_glsl(glsl, stage=stage))

    def write_state(self, state: Any) -> None:
        (self / "state.json").write_text(json.dumps(state))

    def files(self) -> dict[str, bytes]:
        return {str(path.relative_to(self.folder)): path.read_bytes()
                for path in self.folder.rglob("*") if path.is_file()}

    def run(self, arguments: str, stdin: bytes = b"", **options: Any) -> Run:
        result = subprocess.run([self.compiler, *arguments.split()], cwd=self.folder, input=stdin,
                                capture_output=True, timeout=TIMEOUT_SECONDS, check=False,
                                **options)
        return Run(result.returncode, result.stdout, result.stderr.decode(errors="replace"))

    def succeed(self, arguments: str, stdin: bytes = b"") -> bytes:
        run = self.run(arguments, stdin)
        assert (run.status, run.errors) == (0, ""), run
        return run.output

    def fail(self, status: int, arguments: str, **options: Any) -> str:
        """Expects one message, and every file as it was. Returns the message."""
        before = self.files()
        run = self.run(arguments, **options)
        assert (run.status, run.output, run.errors.count("\n")) == (status, b"", 1), run
        assert ": error: " in run.errors, run
        assert self.files() == before
        return run.errors

    def info(self, arguments: str) -> Any:
        return json.loads(self.succeed(f"{arguments} --info -"))
