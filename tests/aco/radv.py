"""Compiles pipelines with Mesa's RADV, for a GPU that need not be present."""

import ctypes
import functools
import os
from collections.abc import Sequence
from typing import Any
from unittest import mock

from bench.compilers import radv_environment
from devices import Shader, Unsupported
from devices.descriptors import generation_of
from devices.lavapipe import ALL_STAGES, specialization_info
from devices.lavapipe_driver import VULKAN_1_3
from devices.resources import Slot
from devices.vulkan import Vulkan

from .binaries import machine_code, pipeline_binaries
from .listing import Listing

#: The shim knows the arguments and the descriptor sizes of this release.
MESA_RELEASE = (25, 0)
FEATURE_GROUPS = ("Vulkan11Features", "Vulkan12Features", "Vulkan13Features",
                  "PipelineExecutablePropertiesFeaturesKHR", "GraphicsPipelineLibraryFeaturesEXT",
                  "Features2")
CAPTURE_STATISTICS_AND_TEXTS = 0x40 | 0x80
LIBRARY = 0x800
VERTEX_INPUT_AND_SHADER = 0x1 | 0x2
STAGE_BITS = (0x01, 0x10)


class Radv(Vulkan):
    def __init__(self, processor: str, wave: int) -> None:
        super().__init__()
        self.processor = processor
        self.generation = generation_of(processor)
        self._types |= {"double": ctypes.c_double, "int64_t": ctypes.c_int64}
        environment = radv_environment(processor, wave, llvm=False)
        with mock.patch.dict(os.environ, environment):
            self.instance = self.handle(
                "vkCreateInstance", {"pApplicationInfo": {"apiVersion": VULKAN_1_3}}, None)
            self.physical = self.enumerate("vkEnumeratePhysicalDevices", self.instance)[0]
            self._check_release(self.physical)
            self.device = self._create_device(self.physical)

    def handle(self, command: str, *arguments: Any) -> int:
        result = ctypes.c_uint64()
        self.call(command, *arguments, result)
        return result.value

    def create(self, kind: str, **info: Any) -> int:
        return self.handle(f"vkCreate{kind}", self.device, info, None)

    def set_layout(self, slots: Sequence[Slot]) -> int:
        return self.create("DescriptorSetLayout", pBindings=[
            {"binding": binding, "descriptorType": kind, "descriptorCount": elements,
             "stageFlags": ALL_STAGES} for binding, kind, elements in slots])

    def compile(self, shaders: Sequence[Shader], set_layout: int,
                state: dict[str, Any]) -> list[Listing]:
        """Takes a vertex shader, alone or with a fragment shader. All descriptors are in set 0."""
        layout = self.create("PipelineLayout", pSetLayouts=[set_layout])
        stages = [{"stage": bit, "pName": shader.entry.encode(),
                   "pSpecializationInfo": specialization_info(shader),
                   "module": self.create("ShaderModule", codeSize=len(shader.spirv),
                                         pCode=shader.spirv)}
                  for bit, shader in zip(STAGE_BITS, shaders)]
        info = {**state, "flags": CAPTURE_STATISTICS_AND_TEXTS, "pStages": stages, "layout": layout}
        if len(shaders) == 1:
            info["flags"] = CAPTURE_STATISTICS_AND_TEXTS | LIBRARY
            info["pNext"] = self.struct("VkGraphicsPipelineLibraryCreateInfoEXT",
                                        pNext=state["pNext"], flags=VERTEX_INPUT_AND_SHADER)
        pipeline = self.handle("vkCreateGraphicsPipelines", self.device, 0, 1, info, None)
        executables = self._list("Properties", {"pipeline": pipeline})
        binaries = pipeline_binaries(self, self.device, pipeline)
        listings = [self._listing({"pipeline": pipeline, "executableIndex": index}, *parts)
                    for index, parts in enumerate(zip(executables, binaries, strict=True))]
        self.call("vkDestroyPipeline", self.device, pipeline, None)
        return listings

    def _list(self, what: str, subject: dict[str, int]) -> Any:
        count, command = ctypes.c_uint32(), f"vkGetPipelineExecutable{what}KHR"
        self.call(command, self.device, subject, count, None)
        items = (self.type(self._members_of(command, "param")[-1].type) * count.value)()
        for item in items:
            item.sType = self.struct(type(item).__name__).sType
        self.call(command, self.device, subject, count, items)
        return items

    def _listing(self, subject: dict[str, int], executable: Any, binary: bytes) -> Listing:
        texts = self._list("InternalRepresentations", subject)
        buffers = [ctypes.create_string_buffer(text.dataSize) for text in texts]
        for text, buffer in zip(texts, buffers):
            text.pData = ctypes.addressof(buffer)
        self.call("vkGetPipelineExecutableInternalRepresentationsKHR", self.device, subject,
                  ctypes.c_uint32(len(texts)), texts)
        statistics = {item.name.decode(): item.value.u64
                      for item in self._list("Statistics", subject)}
        nir, ir, _ = (buffer.value.decode(errors="replace") for buffer in buffers)
        return Listing(executable.subgroupSize, statistics, nir, ir,
                       machine_code(binary, statistics["Code size"]))

    def _check_release(self, physical: int) -> None:
        properties = self.struct("VkPhysicalDeviceProperties")
        self.call("vkGetPhysicalDeviceProperties", physical, properties)
        if (properties.driverVersion >> 22, properties.driverVersion >> 12 & 0x3ff) != MESA_RELEASE:
            raise Unsupported("the shim for RADV needs Mesa {}.{}".format(*MESA_RELEASE))

    def _create_device(self, physical: int) -> int:
        """With every feature of these groups but robustness."""
        chain: list[Any] = [None]
        for group in FEATURE_GROUPS:
            chain.append(self.struct(f"VkPhysicalDevice{group}", pNext=chain[-1]))
        self.call("vkGetPhysicalDeviceFeatures2", physical, chain[-1])
        chain[-1].features.robustBufferAccess = chain[3].robustImageAccess = False
        extensions = self.enumerate("vkEnumerateDeviceExtensionProperties", physical, None)
        return self.handle("vkCreateDevice", physical, {
            "pNext": chain[-1], "pQueueCreateInfos": [{"pQueuePriorities": [1.0]}],
            "ppEnabledExtensionNames": [extension.extensionName for extension in extensions]}, None)


@functools.cache
def radv(processor: str, wave: int) -> Radv:
    return Radv(processor, wave)
