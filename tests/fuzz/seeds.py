"""Writes the fuzzers' first inputs into a folder: `python3 -m fuzz.seeds FOLDER`.

The modules are the examples, and all that the tests have compiled so far, which is nearly every
feature once `make check` has run.
"""

import json
import sys
from pathlib import Path

import cli
from amber.shaders import CACHE, compile_glsl
from devices.make import ROOT
from passes.cases import read_cases

LARGEST_BYTES = 16384
STRUCT_OF_TWO = (4 << 16 | 30).to_bytes(4, "little")
STAGES = {".comp": "compute", **cli.STAGES}
STATE = {
    "schema": 1,
    "setLayouts": [
        {"bindings": [{"binding": 0, "descriptorType": 8},
                      {"binding": 1, "descriptorType": 1, "descriptorCount": 2}]}],
    "pushConstantRanges": [{"offset": 0, "size": 16}],
    "vertexBindingDescriptions": [{"binding": 0, "stride": 16, "inputRate": 1, "divisor": 3}],
    "vertexAttributeDescriptions": [
        {"location": n, "binding": 0, "format": "VK_FORMAT_R8G8B8A8_SNORM", "offset": 4 * n}
        for n in range(3)],
    "colorAttachments": [{"format": "VK_FORMAT_R16G16B16A16_SFLOAT", "colorWriteMask": 7}],
    "rasterizationSamples": 4, "viewMask": 3, "exportPrimitiveId": True,
    "specializationConstants": [{"constantID": 7, "value": 5}],
    "requiredSubgroupSize": 64, "maxMemoryClause": 4,
    "functions": [{"name": "main", "maxMemoryClause": 2}],
}


def examples() -> list[bytes]:
    return [compile_glsl(path.read_text(), stage=STAGES[path.suffix])
            for path in sorted((ROOT / "examples").iterdir()) if path.suffix in STAGES]


def modules() -> list[bytes]:
    found = {*examples(), *(path.read_bytes() for path in CACHE.glob("*.spv"))}
    # spirv-val takes exponential time over the tests' structs that double.
    return sorted(module for module in found
                  if len(module) <= LARGEST_BYTES and module.count(STRUCT_OF_TWO) < 20)


def write(folder: Path, inputs: list[bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(inputs):
        (folder / str(number)).write_bytes(content)


def main(folder: Path) -> None:
    write(folder / "reader", modules())
    write(folder / "ir", [*(case.text.encode() for case in read_cases()),
                          *(path.read_bytes() for path in ROOT.glob("tests/ir/*.ir"))])
    write(folder / "pipeline", [json.dumps(STATE).encode(),
                                *(json.dumps({key: STATE[key]}).encode() for key in STATE),
                                *(path.read_bytes() for path in ROOT.glob("examples/**/*.json"))])
    write(folder / "stages", [compile_glsl(cli.SCALE), compile_glsl(cli.VERTEX, stage="vertex"),
                              compile_glsl(cli.FRAGMENT, stage="fragment")])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
