"""A draw's fixed-function state, as the members of Vulkan's structures."""

from collections.abc import Sequence
from typing import Any

from sim.draw.state import State, Viewport

from .drawing import Color, Framebuffer, Geometry, VertexBuffer
from .interface import Unsupported
from .lavapipe_driver import Objects, driver
from .lavapipe_resources import GENERAL, bit, create_view, format_features
from .resources import View

Members = dict[str, Any]


def check_formats(geometry: Geometry, framebuffer: Framebuffer) -> None:
    for buffer in geometry.vertex_buffers:
        for _, name, _ in buffer.attributes:
            if not format_features(name).bufferFeatures & bit("FORMAT_FEATURE_VERTEX_BUFFER"):
                raise Unsupported(f"lavapipe lacks {name} attributes")
    for name in (color.view.image.shape.format for color in framebuffer.colors if color):
        if not format_features(name).optimalTilingFeatures & bit("FORMAT_FEATURE_COLOR_ATTACHMENT"):
            raise Unsupported(f"lavapipe lacks {name} attachments")
    if framebuffer.depth and framebuffer.stencil:
        raise Unsupported("lavapipe needs depth and stencil in one image")


def vertex_input(buffers: Sequence[VertexBuffer]) -> Members:
    divisors = [{"binding": number, "divisor": buffer.divisor}
                for number, buffer in enumerate(buffers) if buffer.divisor is not None]
    return {
        "pNext": driver().vk.struct(
            "VkPipelineVertexInputDivisorStateCreateInfoEXT", pVertexBindingDivisors=divisors),
        "pVertexBindingDescriptions": [
            {"binding": number, "stride": buffer.stride, "inputRate": buffer.divisor is not None}
            for number, buffer in enumerate(buffers)],
        "pVertexAttributeDescriptions": [
            {"location": location, "binding": number, "format": f"VK_FORMAT_{name}",
             "offset": offset}
            for number, buffer in enumerate(buffers)
            for location, name, offset in buffer.attributes]}


def viewport_state(framebuffer: Framebuffer, state: State) -> Members:
    whole = 0, 0, framebuffer.width, framebuffer.height
    viewports = list(state.viewports or [Viewport(*whole)])
    scissor = state.scissor or whole
    return {"pViewports": viewports, "pScissors": [(scissor[:2], scissor[2:])] * len(viewports)}


def depth_stencil(state: State) -> Members:
    members: Members = {"depthTestEnable": state.depth_compare is not None,
                        "depthWriteEnable": state.depth_write,
                        "depthCompareOp": state.depth_compare or 0}
    if state.depth_bounds:
        if not driver().features["depthBounds"]:
            raise Unsupported("lavapipe lacks depthBounds")
        members |= {"depthBoundsTestEnable": True, "minDepthBounds": state.depth_bounds[0],
                    "maxDepthBounds": state.depth_bounds[1]}
    if stencil := state.stencil:
        face = {"failOp": stencil.on_fail, "passOp": stencil.on_pass,
                "depthFailOp": stencil.on_depth_fail, "compareOp": stencil.compare,
                "compareMask": stencil.compare_mask, "writeMask": stencil.write_mask,
                "reference": stencil.reference}
        members |= {"stencilTestEnable": True, "front": face, "back": face}
    return members


def blend_attachment(color: Color | None) -> Members:
    factors = ("srcColor", "dstColor", "srcAlpha", "dstAlpha")
    return {"colorWriteMask": color.write_mask, "blendEnable": bool(color.blend),
            **{f"{name}BlendFactor": factor for name, factor in zip(factors, color.blend or ())}
            } if color else {}


def attachment_format(view: View | None) -> str:
    return f"VK_FORMAT_{view.image.shape.format if view else 'UNDEFINED'}"


def pipeline_state(geometry: Geometry, framebuffer: Framebuffer, state: State) -> Members:
    """The members of VkGraphicsPipelineCreateInfo, for the very next call to Vulkan."""
    check_formats(geometry, framebuffer)
    return {
        "pDepthStencilState": depth_stencil(state),
        "pNext": driver().vk.struct(
            "VkPipelineRenderingCreateInfo", viewMask=state.view_mask,
            pColorAttachmentFormats=[attachment_format(color.view if color else None)
                                     for color in framebuffer.colors],
            depthAttachmentFormat=attachment_format(framebuffer.depth),
            stencilAttachmentFormat=attachment_format(framebuffer.stencil)),
        "pVertexInputState": vertex_input(geometry.vertex_buffers),
        "pInputAssemblyState": {"topology": geometry.topology},
        "pViewportState": viewport_state(framebuffer, state),
        "pRasterizationState": {"depthClampEnable": state.depth_clamp, "cullMode": state.cull,
                                "frontFace": state.clockwise_is_front, "lineWidth": 1},
        "pMultisampleState": {"rasterizationSamples": framebuffer.samples,
                              "sampleShadingEnable": state.sample_shading, "minSampleShading": 1,
                              "pSampleMask": [state.sample_mask]},
        "pColorBlendState": {"pAttachments": list(map(blend_attachment, framebuffer.colors))}}


def pipeline_key(geometry: Geometry, framebuffer: Framebuffer, state: State) -> str:
    """Equal for two draws only if `pipeline_state` is."""
    return repr((
        geometry.topology, [(buffer.stride, buffer.attributes, buffer.divisor)
                            for buffer in geometry.vertex_buffers],
        [color and (attachment_format(color.view), color[1:]) for color in framebuffer.colors],
        attachment_format(framebuffer.depth), attachment_format(framebuffer.stencil),
        framebuffer.width, framebuffer.height, framebuffer.samples, state))


def rendering_info(objects: Objects, framebuffer: Framebuffer, state: State) -> Members:
    def attachment(view: View | None) -> Members:
        return {"imageView": create_view(objects, view, 1), "imageLayout": GENERAL} if view else {}

    return {"renderArea": ((0, 0), (framebuffer.width, framebuffer.height)),
            "layerCount": framebuffer.layers, "viewMask": state.view_mask,
            "pColorAttachments": [attachment(color.view if color else None)
                                  for color in framebuffer.colors],
            "pDepthAttachment": attachment(framebuffer.depth),
            "pStencilAttachment": attachment(framebuffer.stencil)}
