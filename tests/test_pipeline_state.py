"""What the pipeline's state does to the code, and that --info gives all of it back."""

import re

import pytest

from cli import FRAGMENT, SCALE, VERTEX, crowded

UNIFORM, STORAGE = "VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER", "VK_DESCRIPTOR_TYPE_STORAGE_BUFFER"
GIVEN = "--pipeline state.json"
CONSTANTS = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(constant_id = 9) const bool B = true;
layout(constant_id = 1) const int I = -2147483647 - 1;
layout(constant_id = 2) const uint64_t U = 18446744073709551615ul;
layout(constant_id = 3) const float F = 0.1;
layout(constant_id = 4) const double D = 0.1234567890123lf;
layout(constant_id = 5) const float16_t H = 1.5hf;
layout(constant_id = 6) const int16_t S = -3s;
layout(binding = 0) buffer Out { uint b; int i; uint64_t u; float f; double d; float h; int s; };
void main() { b = uint(B); i = I; u = U; f = F; d = D; h = H; s = S; }
"""
SHARED_ID = """#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint WIDTH = 64;
layout(binding = 0) buffer Out { uint width; };
void main() { width = WIDTH; }
"""
SHADERS = {"scale.spv": SCALE, "constants.spv": CONSTANTS, "shared-id.spv": SHARED_ID,
           "mesh.vert.spv": VERTEX, "mesh.frag.spv": FRAGMENT}


@pytest.fixture(autouse=True)
def shaders(shop):
    for name, source in SHADERS.items():
        shop.add(name, source)


def binding(number, kind, count=1):
    return {"binding": number, "descriptorType": kind, "descriptorCount": count}


def scale_layout(limits=(binding(1, UNIFORM),), values=(binding(0, STORAGE, 2),)):
    return {"setLayouts": [{"bindings": limits}, {}, {"bindings": values}]}


def vertex_input(*formats):
    return {"vertexBindingDescriptions": [{"binding": 5, "stride": 64}],
            "vertexAttributeDescriptions": [
                {"location": n, "binding": 5, "format": f"VK_FORMAT_{name}", "offset": 16 * n}
                for n, name in enumerate(formats)]}


def constants_of(info):
    return {constant["constantID"]: constant["value"]
            for constant in info["pipeline"]["specializationConstants"]}


def check_feedback(shop, command, options=""):
    expected = shop.succeed(f"{command} {options} -o -")
    state = shop.info(f"{command} {options}")["pipeline"]
    shop.write_state(state)
    assert shop.succeed(f"{command} {GIVEN} -o -") == expected
    assert shop.info(f"{command} {GIVEN}")["pipeline"] == state


@pytest.mark.parametrize("processor", ["gfx900", "gfx1030", "gfx1100"])
@pytest.mark.parametrize("name", SHADERS)
def test_the_defaults_give_the_same_bytes(shop, name, processor):
    check_feedback(shop, f"-t {processor} {name}")


def test_options_reach_the_state(shop):
    shop.add("crowded.spv", crowded(20))
    check_feedback(shop, "-t gfx1030 scale.spv", "--wave 64 --spec 7=99")
    check_feedback(shop, "-t gfx1030 shared-id.spv", "--spec 0=16")
    check_feedback(shop, "-t gfx1030 crowded.spv", "--max-memory-clause 3")
    check_feedback(shop, "-t gfx1030 crowded.spv", "--max-memory-clause main=2")


@pytest.mark.parametrize("name, state", [
    ("scale.spv", scale_layout(limits=[binding(1, UNIFORM), binding(0, STORAGE, 3)])),
    ("scale.spv", scale_layout(values=[binding(0, f"{STORAGE}_DYNAMIC", 2)])),
    ("scale.spv", {"pushConstantRanges": [{"offset": 64, "size": 4}, {"size": 8}]}),
    ("mesh.vert.spv", vertex_input("R16G16B16A16_SFLOAT", "R8G8_UNORM", "R32_SFLOAT")),
    ("mesh.vert.spv", vertex_input(*["R32G32B32A32_SFLOAT"] * 3) | {"vertexBindingDescriptions": [
        {"binding": 5, "stride": 64, "inputRate": "VK_VERTEX_INPUT_RATE_INSTANCE", "divisor": 0}]}),
    ("mesh.vert.spv", {"exportPrimitiveId": True}),
    ("mesh.frag.spv", {"colorAttachments": [{"format": "VK_FORMAT_R8G8B8A8_UNORM"}]}),
    ("mesh.frag.spv", {"colorAttachments": []}),
])
def test_given_state_changes_the_code_and_comes_back(shop, name, state):
    shop.write_state(state)
    command = f"-t gfx1030 {name}"
    assert shop.succeed(f"{command} {GIVEN} --emit raw -o -") != shop.succeed(
        f"{command} --emit raw -o -")
    check_feedback(shop, command, GIVEN)


def test_a_layout_places_the_bindings(shop):
    shop.write_state(scale_layout(
        limits=[binding(1, UNIFORM), binding(0, "VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER", 2)],
        values=[binding(0, f"{STORAGE}_DYNAMIC", 2)]))
    info = shop.info(f"-t gfx900 scale.spv {GIVEN}")
    assert [(place["type"], place["offset_bytes"]) for place in info["bindings"]] == [
        ("combined_image_sampler", 0), ("uniform_buffer", 96), ("storage_buffer_dynamic", 64)]
    assert (info["arguments"][-1]["offset_bytes"], info["arguments"][-1]["size_bytes"]) == (64, 32)


@pytest.mark.parametrize("name, state, place", [
    ("scale.spv", {"setLayouts": []}, "setLayouts"),
    ("scale.spv", scale_layout(limits=[]), "setLayouts[0]"),
    ("scale.spv", scale_layout(limits=[binding(1, STORAGE)]), "setLayouts[0]"),
    ("scale.spv", scale_layout(values=[binding(0, STORAGE, 1)]), "setLayouts[2]"),
    ("scale.spv", {"pushConstantRanges": []}, "pushConstantRanges"),
    ("mesh.vert.spv", vertex_input("R32G32B32_SFLOAT"), "vertexAttributeDescriptions"),
    ("mesh.vert.spv", vertex_input(*["R32_UINT"] * 3), "vertexAttributeDescriptions"),
    ("mesh.frag.spv", {"colorAttachments": [{"format": "VK_FORMAT_R8_UINT"}]}, "colorAttachments"),
])
def test_state_that_contradicts_the_shader(shop, name, state, place):
    shop.write_state(state)
    message = shop.fail(2, f"-t gfx1030 {name} {GIVEN} -o out")
    assert message.startswith(name) and place in message


def test_the_defaults_of_the_graphics_stages(shop):
    vertex, fragment = (shop.info(f"-t gfx1030 mesh.{stage}.spv")["pipeline"]
                        for stage in ("vert", "frag"))
    assert vertex["vertexBindingDescriptions"][0] == {
        "binding": 0, "stride": 12, "inputRate": "VK_VERTEX_INPUT_RATE_VERTEX"}
    assert vertex["vertexAttributeDescriptions"][1] == {
        "location": 1, "binding": 1, "format": "VK_FORMAT_R32G32_SFLOAT", "offset": 0}
    assert fragment["colorAttachments"] == [{
        "format": "VK_FORMAT_R32G32B32A32_SFLOAT",
        "colorWriteMask": [f"VK_COLOR_COMPONENT_{channel}_BIT" for channel in "RGBA"]}]
    assert fragment["rasterizationSamples"] == "VK_SAMPLE_COUNT_1_BIT"


def test_the_defaults_of_constants(shop):
    assert constants_of(shop.info("-t gfx900 constants.spv")) == {
        1: "-2147483648", 2: "18446744073709551615", 3: "0.1", 4: "0.1234567890123", 5: "0x3e00",
        6: "-3", 9: "true"}
    assert constants_of(shop.info("-t gfx900 shared-id.spv")) == {}


def test_json_values_specialize_as_spec_does(shop):
    values = {9: False, 1: -5, 2: "0xffffffff00000000", 3: 0.3, 4: 2, 5: "inf"}
    shop.write_state({"specializationConstants": [{"constantID": number, "value": value}
                                                  for number, value in values.items()]})
    options = " ".join(f"--spec {number}={str(value).lower()}" for number, value in values.items())
    command = "-t gfx900 constants.spv -o -"
    assert shop.succeed(f"{command} {GIVEN}") == shop.succeed(f"{command} {options}")
    assert shop.succeed(f"{command} {GIVEN}") != shop.succeed(command)


def test_the_command_line_wins_wherever_it_stands(shop):
    shop.write_state({"requiredSubgroupSize": 32, "maxMemoryClause": 2,
                      "functions": [{"name": "main", "maxMemoryClause": 3}],
                      "specializationConstants": [{"constantID": 1, "value": 1},
                                                  {"constantID": 2, "value": 2}]})
    info = shop.info("-t gfx1030 constants.spv --wave 64 --spec 2=20 --max-memory-clause 4 "
                     f"--max-memory-clause main=5 {GIVEN} --spec 3=30")
    assert (info["wave"], info["pipeline"]["maxMemoryClause"]) == (64, 4)
    assert info["pipeline"]["functions"] == [{"name": "main", "maxMemoryClause": 5}]
    assert [constants_of(info)[number] for number in (1, 2, 3)] == ["1", "20", "30"]
    assert "state.json: error: gfx900 has no wave32" in shop.fail(
        2, f"-t gfx900 constants.spv {GIVEN} -o out")


@pytest.mark.parametrize("name, wave, abi", [("scale.spv", 32, "hsa"), ("mesh.vert.spv", 32, "pal"),
                                             ("mesh.frag.spv", 64, "pal")])
def test_the_stage_decides_the_wave_size_and_the_abi(shop, name, wave, abi):
    info = shop.info(f"-t gfx1030 {name}")
    assert (info["wave"], info["abi"]) == (wave, abi)
    assert shop.info(f"-t gfx1030 {name} --wave {96 - wave}")["wave"] == 96 - wave


def test_abi(shop):
    def os_abi(options):
        return shop.succeed(f"-t gfx900 scale.spv {options} -o -")[7]

    assert (os_abi(""), os_abi("--abi hsa"), os_abi("--abi pal")) == (64, 64, 65)
    assert b"AMDPAL" in shop.succeed("-t gfx900 scale.spv --abi pal --emit c -o -")
    assert "compute" in shop.fail(2, "-t gfx900 mesh.vert.spv --abi hsa -o out")


@pytest.mark.parametrize("processor", ["gfx900", "gfx1030", "gfx1100"])
def test_info_tells_a_graphics_loader_what_to_set(shop, processor):
    vertex, fragment = (shop.info(f"-t {processor} mesh.{stage}.spv") for stage in ("vert", "frag"))
    assert (vertex["attributes"], fragment["attributes"]) == ([0, 1], [])
    assert vertex["varyings"] == fragment["varyings"] == [
        {"slot": 3, "components": [0, 1], "mode": "interpolated"}]
    assert {"set0", "vertex_buffer_table"} <= {entry["holds"] for entry in vertex["user_data"]}

    start = {argument["name"]: argument["offset_bytes"] for argument in fragment["arguments"]}
    pushed = [entry for entry in fragment["user_data"] if entry["holds"] == "push_constants"]
    assert [entry["offset_bytes"] for entry in pushed] == [0, 4, 8, 12]
    listing = shop.succeed(f"-t {processor} mesh.frag.spv --emit asm -o -").decode()
    for entry in pushed:
        assert fragment["registers"][f"SPI_SHADER_USER_DATA_PS_{entry['index']}"] == (
            start["push_constants"] + entry["offset_bytes"]) // 4
        assert re.search(rf"v_mul_f32.* s{entry['sgpr']}\b", listing)
