"""The file of --pipeline in itself: its spellings, its mistakes, and its documentation."""

import json
import re

import pytest

from cli import FRAGMENT, VERTEX
from devices.make import ROOT

GUIDE = (ROOT / "docs" / "pipeline.md").read_text()
COMPILE = "-t gfx1030 scale.spv --pipeline state.json -o -"
BUFFER = {"binding": 0, "descriptorType": "VK_DESCRIPTOR_TYPE_STORAGE_BUFFER"}
STREAM = {"binding": 0, "stride": 4}
ATTRIBUTE = {"location": 0, "binding": 0, "format": "VK_FORMAT_R32_SFLOAT"}
COLOR = {"format": "VK_FORMAT_R8_UNORM"}


def layout(*bindings):
    return {"setLayouts": [{}, {"bindings": list(bindings)}]}


def streams(*bindings):
    return {"vertexBindingDescriptions": list(bindings)}


def attributes(*descriptions):
    return {**streams(STREAM), "vertexAttributeDescriptions": list(descriptions)}


def refusal(shop, status, state):
    shop.write_state(state)
    message = shop.fail(status, COMPILE)
    assert message.startswith("state.json: error: ")
    return message.removeprefix("state.json: error: ")


@pytest.mark.parametrize("state, start", [
    ([], "expected an object"),
    ({"setLayout": []}, "setLayout: unknown key; the keys here are schema, setLayouts,"),
    ({"schema": 2, "newKey": 1}, "schema: 2 needs a later spv2gcn"),
    ({"schema": "1"}, "schema: expected a whole number"),
    ({"setLayouts": {}}, "setLayouts: expected an array"),
    ({"setLayouts": None}, "setLayouts: expected an array"),
    ({"setLayouts": [[]]}, "setLayouts[0]: expected an object"),
    (layout(BUFFER | {"count": 1}), "setLayouts[1].bindings[0].count: unknown key"),
    (layout({"binding": 0}), "setLayouts[1].bindings[0]: the key descriptorType is missing"),
    (layout(BUFFER | {"binding": -1}), "setLayouts[1].bindings[0].binding: expected a whole"),
    (layout(BUFFER | {"binding": 2**32}), "setLayouts[1].bindings[0].binding: expected a whole"),
    (layout(BUFFER | {"binding": 1.5}), "setLayouts[1].bindings[0].binding: expected a whole"),
    (layout(BUFFER | {"descriptorType": "SSBO"}), 'setLayouts[1].bindings[0].descriptorType: "SS'),
    (layout(BUFFER | {"descriptorType": 11}), "setLayouts[1].bindings[0].descriptorType: 11 is"),
    (layout(BUFFER | {"stageFlags": ["PIXEL"]}), "setLayouts[1].bindings[0].stageFlags[0]: "),
    (layout(BUFFER, BUFFER | {"binding": 4}, BUFFER), "setLayouts[1].bindings: binding 0 is list"),
    ({"pushConstantRanges": [{"size": 6}]}, "pushConstantRanges[0]: the offset and size must"),
    ({"pushConstantRanges": [{"size": 0}]}, "pushConstantRanges[0]: the offset and size must"),
    (streams(STREAM, STREAM), "vertexBindingDescriptions[1]: binding 0 is listed twice"),
    (streams(STREAM | {"divisor": 0}), "vertexBindingDescriptions[0].divisor: it needs"),
    (streams(STREAM | {"inputRate": True}), "vertexBindingDescriptions[0].inputRate: expected"),
    (attributes(ATTRIBUTE, ATTRIBUTE), "vertexAttributeDescriptions[1]: location 0 is listed"),
    (attributes(ATTRIBUTE | {"binding": 32}), "vertexAttributeDescriptions[0].binding: vertexB"),
    (attributes(ATTRIBUTE | {"binding": 1}), "vertexAttributeDescriptions[0].binding: vertexB"),
    (attributes(ATTRIBUTE | {"format": 0}), "vertexAttributeDescriptions[0].format: 0 is not"),
    ({"colorAttachments": [{"format": "VK_FORMAT_D32_SFLOAT"}]}, "colorAttachments[0].format: "),
    ({"colorAttachments": [COLOR | {"colorWriteMask": 16}]}, "colorAttachments[0].colorWriteMask"),
    ({"rasterizationSamples": 3}, "rasterizationSamples: 3 is not"),
    ({"rasterizationSamples": 0}, "rasterizationSamples: 0 is not"),
    ({"exportPrimitiveId": 1}, "exportPrimitiveId: expected true or false"),
    ({"requiredSubgroupSize": 16}, "requiredSubgroupSize: expected 32 or 64"),
    ({"maxMemoryClause": 0}, "maxMemoryClause: expected a whole number from 1"),
    ({"specializationConstants": [{"constantID": 7, "value": None}]},
     "specializationConstants[0].value: expected true"),
    ({"specializationConstants": [{"constantID": 7, "value": 1}] * 2},
     "specializationConstants[1]: constantID 7 is listed twice"),
    ({"functions": [{"name": "main", "maxMemoryClause": 1}] * 2}, "functions[1]: the function"),
    ({"functions": [{"name": "", "maxMemoryClause": 1}]}, "functions[0].name: expected a string"),
])
def test_a_mistake_is_named_by_its_place(shop, state, start):
    assert refusal(shop, 2, state).startswith(start)


@pytest.mark.parametrize("state, start", [
    ({"setLayouts": [{}] * 33}, "setLayouts: more than 32"),
    (layout(BUFFER | {"descriptorType": "VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR"}),
     "setLayouts[1].bindings[0].descriptorType: "),
    (layout(BUFFER | {"descriptorType": 9, "descriptorCount": 2**32 - 1}), "setLayouts: more than"),
    ({"pushConstantRanges": [{"offset": 2**32 - 4, "size": 8}]}, "pushConstantRanges[0]: it ends"),
    (streams(STREAM | {"binding": 32}), "vertexBindingDescriptions[0].binding: 32 is beyond"),
    (streams(STREAM | {"stride": 16384}), "vertexBindingDescriptions[0].stride: "),
    (attributes(ATTRIBUTE | {"location": 32}), "vertexAttributeDescriptions[0].location: "),
    ({"colorAttachments": [COLOR] * 9}, "colorAttachments: "),
    ({"rasterizationSamples": "VK_SAMPLE_COUNT_16_BIT"}, "rasterizationSamples: more than 8"),
])
def test_state_beyond_the_limits_is_unsupported(shop, state, start):
    assert refusal(shop, 3, state).startswith(start)


@pytest.mark.parametrize("text, words", [
    (b"", "state.json:1:"),
    (b'{\r\n  "viewMask": 1,\r\n}', "state.json:3:1: "),
    (b'{"viewMask": 1, "viewMask": 2}', "duplicate"),
    (b"{} {}", "state.json:1:"),
    (b"[" * 100000, "depth"),
    ("{}".encode("utf-16"), "UTF-16"),
], ids=["empty", "comma", "repeated", "two", "deep", "utf-16"])
def test_malformed_json(shop, text, words):
    (shop / "state.json").write_bytes(text)
    assert words in shop.fail(2, COMPILE)


def test_the_file_is_an_input(shop):
    assert "state.json: error: cannot read" in shop.fail(1, COMPILE)
    shop.write_state({})
    assert "replace the input" in shop.fail(2, f"{COMPILE} --info state.json")
    assert "only once" in shop.fail(2, "-t gfx900 - --pipeline - -o out")


def test_a_file_from_windows_and_one_from_a_pipe(shop):
    text = b'{\r\n"requiredSubgroupSize": 64\r\n}\r\n'
    (shop / "state.json").write_bytes(b"\xef\xbb\xbf" + text)
    expected = shop.succeed("-t gfx1030 scale.spv --wave 64 -o -")
    assert shop.succeed(COMPILE) == expected != shop.succeed("-t gfx1030 scale.spv -o -")
    assert shop.succeed("-t gfx1030 scale.spv --pipeline=- -o -", text) == expected


@pytest.mark.parametrize("mask", [2, "VK_COLOR_COMPONENT_G_BIT", ["VK_COLOR_COMPONENT_G_BIT"]])
def test_numbers_mean_the_same_as_names(shop, mask):
    shop.add("mesh.frag.spv", FRAGMENT)
    shop.write_state({"colorAttachments": [{"format": 44, "colorWriteMask": mask}],
                      "rasterizationSamples": 4})
    state = shop.info("-t gfx900 mesh.frag.spv --pipeline state.json")["pipeline"]
    assert state["colorAttachments"] == [{"format": "VK_FORMAT_B8G8R8A8_UNORM",
                                          "colorWriteMask": ["VK_COLOR_COMPONENT_G_BIT"]}]
    assert state["rasterizationSamples"] == "VK_SAMPLE_COUNT_4_BIT"


def test_names_have_vulkan_s_numbers():
    with open("/usr/include/vulkan/vulkan_core.h", encoding="utf-8") as header:
        vulkan = dict(re.findall(r"^    (VK_\w+) = (\d\w*),", header.read(), re.M))
    ours = re.findall(r'\{"(VK_\w+)", (\w+)\}', (ROOT / "driver/cli/vulkan_names.c").read_text())
    formats = re.findall(r"^FORMAT\((\w+), +(\d+)", (ROOT / "ir/formats.def").read_text(), re.M)
    ours += [(f"VK_FORMAT_{name}", number) for name, number in formats]
    known = {name: int(number, 0) for name, number in ours if name in vulkan}
    assert len(known) >= len(ours) - 2 > 150, "only two formats are newer than Debian 12's header"
    assert known == {name: int(vulkan[name], 0) for name in known}


def test_the_guide_names_every_key():
    source = (ROOT / "driver/cli/pipeline_read.c").read_text()
    keys = set(re.findall(r'"(\w+)"', "".join(re.findall(r"KEYS\((.*?)\)", source, re.S))))
    assert len(keys) > 25
    assert keys <= set(re.findall(r"`(\w+)`", GUIDE))


def test_the_guide_s_example_serves_both_stages(shop):
    shop.write_state(json.loads(re.search(r"```json\n(.*?)```", GUIDE, re.S)[1]))
    shop.add("mesh.vert.spv", VERTEX)
    shop.add("mesh.frag.spv", FRAGMENT)
    vertex, fragment = (shop.info(f"-t gfx1100 mesh.{stage}.spv --pipeline state.json")
                        for stage in ("vert", "frag"))
    assert vertex["bindings"] == fragment["bindings"] and len(vertex["bindings"]) == 2
    assert vertex["arguments"] == fragment["arguments"]
