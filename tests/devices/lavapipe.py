"""Mesa's CPU Vulkan driver, the reference that the tests themselves are checked against."""

import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sim.draw.state import State

from .drawing import Framebuffer, Geometry
from .interface import Device, Shader, Unsupported
from .lavapipe_driver import Objects, driver
from .lavapipe_resources import LavapipeBuffer, LavapipeImage, buffer_handle, create_sets
from .lavapipe_state import pipeline_key, pipeline_state, rendering_info
from .resources import Binding, Buffer, Image, Shape, Slot, Triple, set_layouts

ALL_STAGES = 0x7fffffff
PUSH_CONSTANT_BYTES = 256
# Lavapipe never splits a subgroup, so it keeps this extension's promises without advertising it.
UNADVERTISED = {"VK_KHR_shader_subgroup_uniform_control_flow"}
SetLayouts = tuple[tuple[Slot, ...], ...]


class Layout(NamedTuple):
    handle: int
    sets: list[int]


def specialization_info(shader: Shader) -> dict[str, Any]:
    entries, data = [], b""
    for spec_id, value in shader.specialization:
        # A VkBool32 has four bytes.
        encoded = (np.uint32(value) if isinstance(value, np.bool_) else value).tobytes()
        entries.append({"constantID": spec_id, "offset": len(data), "size": len(encoded)})
        data += encoded.ljust(8, b"\0")
    return {"pMapEntries": entries, "pData": data}


def indirect_commands(geometry: Geometry) -> bytes:
    """Empty draws come first, as many as give the real one its index."""
    offset = [] if geometry.indices is None else [geometry.vertex_offset]
    words = [geometry.count, geometry.instances, geometry.first, *offset, geometry.first_instance]
    return bytes(4 * len(words) * geometry.draw_index) + struct.pack(f"<{len(words)}i", *words)


class LavapipeDevice(Device):
    def __init__(self) -> None:
        self.subgroup_size = driver().subgroup_size
        self._objects = Objects()
        self._layouts: dict[SetLayouts, Layout] = {}
        self._pipelines: dict[object, int] = {}

    def require(self, name: str) -> None:
        has_extension = name in driver().extensions or name in UNADVERTISED
        if not (has_extension if name.startswith("VK_") else driver().features.get(name, True)):
            raise Unsupported(f"this lavapipe lacks {name}")

    def allocate(self, data: bytes, name: str) -> Buffer:
        buffer = LavapipeBuffer(self._objects, len(data))
        buffer.write(data)
        return buffer

    def allocate_image(self, shape: Shape, name: str) -> Image:
        return LavapipeImage(self._objects, shape)

    def dispatch(self, shader: Shader, bindings: Sequence[Binding] = (),
                 groups: Triple = (1, 1, 1), push_constants: bytes = b"",
                 base: Triple = (0, 0, 0)) -> None:
        layout, passing = self._layout(bindings), Objects()
        key = shader, layout.handle
        if key not in self._pipelines:
            self._pipelines[key] = self._objects.pipeline(
                "Compute", flags="VK_PIPELINE_CREATE_DISPATCH_BASE_BIT", layout=layout.handle,
                stage=stage_info(passing, shader, "COMPUTE"))
        with driver().recording():
            bind(passing, "COMPUTE", self._pipelines[key], layout, bindings, push_constants)
            driver().record("DispatchBase", *base, *groups)

    def draw(self, vertex: Shader, fragment: Shader, geometry: Geometry, framebuffer: Framebuffer,
             bindings: Sequence[Binding] = (), push_constants: bytes = b"",
             state: State = State()) -> None:
        layout, passing = self._layout(bindings), Objects()
        key = vertex, fragment, layout.handle, pipeline_key(geometry, framebuffer, state)
        if key not in self._pipelines:
            stages = [stage_info(passing, vertex, "VERTEX"),
                      stage_info(passing, fragment, "FRAGMENT")]
            self._pipelines[key] = self._objects.pipeline(
                "Graphics", pStages=stages, layout=layout.handle,
                **pipeline_state(geometry, framebuffer, state))
        with driver().recording():
            driver().record("BeginRendering", rendering_info(passing, framebuffer, state))
            bind(passing, "GRAPHICS", self._pipelines[key], layout, bindings, push_constants)
            self._record_draw(geometry)
            driver().record("EndRendering")

    def _record_draw(self, geometry: Geometry) -> None:
        for number, source in enumerate(geometry.vertex_buffers):
            driver().record("BindVertexBuffers", number, 1, [buffer_handle(source.buffer)],
                            [source.offset])
        if geometry.indices is not None:
            indices = self.buffer(np.array(geometry.indices, np.uint32))
            driver().record("BindIndexBuffer", buffer_handle(indices), 0, "VK_INDEX_TYPE_UINT32")
        commands, count = self.buffer(indirect_commands(geometry)), geometry.draw_index + 1
        driver().record("DrawIndirect" if geometry.indices is None else "DrawIndexedIndirect",
                        buffer_handle(commands), 0, count, commands.size // count)

    def _layout(self, bindings: Sequence[Binding]) -> Layout:
        key = set_layouts(bindings)
        if key not in self._layouts:
            sets = [self._objects.create("DescriptorSetLayout", pBindings=[
                {"binding": binding, "descriptorType": kind, "descriptorCount": elements,
                 "stageFlags": ALL_STAGES} for binding, kind, elements in slots]) for slots in key]
            self._layouts[key] = Layout(self._objects.create(
                "PipelineLayout", pSetLayouts=sets,
                pPushConstantRanges=[(ALL_STAGES, 0, PUSH_CONSTANT_BYTES)]), sets)
        return self._layouts[key]


def stage_info(objects: Objects, shader: Shader, stage: str) -> dict[str, Any]:
    module = objects.create("ShaderModule", codeSize=len(shader.spirv), pCode=shader.spirv)
    return {"stage": f"VK_SHADER_STAGE_{stage}_BIT", "module": module,
            "pName": shader.entry.encode(), "pSpecializationInfo": specialization_info(shader)}


def bind(objects: Objects, kind: str, pipeline: int, layout: Layout, bindings: Sequence[Binding],
         push_constants: bytes) -> None:
    if len(push_constants) > PUSH_CONSTANT_BYTES:
        raise Unsupported(f"lavapipe has {PUSH_CONSTANT_BYTES} bytes of push constants")
    point = f"VK_PIPELINE_BIND_POINT_{kind}"
    driver().record("BindPipeline", point, pipeline)
    if bindings:
        sets = create_sets(objects, layout.sets, bindings)
        offsets = [binding.offset for binding in sorted(bindings, key=lambda each: each.place)
                   if binding.is_dynamic]
        driver().record("BindDescriptorSets", point, layout.handle, 0, len(sets), sets,
                        len(offsets), offsets)
    if push_constants:
        driver().record("PushConstants", layout.handle, ALL_STAGES, 0, len(push_constants),
                        push_constants)
