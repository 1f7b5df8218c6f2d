"""What the file of `spv2gcn --pipeline` holds for a dispatch or a draw (docs/pipeline.md)."""

from collections.abc import Sequence
from typing import Any

from sim.draw.state import State

from .drawing import Framebuffer, Geometry
from .resources import Binding, Kind, set_layouts

# Without a layout, the compiler takes each binding for what the module declares.
UNDECLARED_KINDS = (Kind.UNIFORM_BUFFER_DYNAMIC, Kind.STORAGE_BUFFER_DYNAMIC,
                    Kind.COMBINED_IMAGE_SAMPLER)


def layout_state(bindings: Sequence[Binding]) -> dict[str, Any]:
    return {"setLayouts": [
        {"bindings": [{"binding": binding, "descriptorType": f"VK_DESCRIPTOR_TYPE_{kind.name}",
                       "descriptorCount": elements} for binding, kind, elements in slots]}
        for slots in set_layouts(bindings)]}


def compute_state(bindings: Sequence[Binding]) -> dict[str, Any]:
    """Nothing where the defaults will do, so that they are tested too."""
    needed = any(binding.descriptor_type in UNDECLARED_KINDS for binding in bindings)
    return layout_state(bindings) if needed else {}


def draw_state(geometry: Geometry, framebuffer: Framebuffer, bindings: Sequence[Binding],
               state: State) -> dict[str, Any]:
    buffers = list(enumerate(geometry.vertex_buffers))
    return {
        **layout_state(bindings),
        "vertexBindingDescriptions": [
            {"binding": number, "stride": buffer.stride,
             **({} if buffer.divisor is None else
                {"inputRate": "VK_VERTEX_INPUT_RATE_INSTANCE", "divisor": buffer.divisor})}
            for number, buffer in buffers],
        "vertexAttributeDescriptions": [
            {"location": location, "binding": number, "format": f"VK_FORMAT_{name}",
             "offset": offset}
            for number, buffer in buffers for location, name, offset in buffer.attributes],
        "colorAttachments": [
            {"format": f"VK_FORMAT_{color.view.image.shape.format}",
             "colorWriteMask": color.write_mask} if color else {"format": "VK_FORMAT_UNDEFINED"}
            for color in framebuffer.colors],
        "rasterizationSamples": framebuffer.samples,
        "viewMask": state.view_mask}
