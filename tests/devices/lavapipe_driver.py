"""The one Vulkan device that a process opens on lavapipe, and the lives of its objects."""

import contextlib
import ctypes
import functools
import glob
import os
import weakref
from collections.abc import Iterator
from typing import Any

from .interface import DeviceError
from .vulkan import Vulkan

VULKAN_1_3 = 1 << 22 | 3 << 12
FEATURE_GROUPS = ("Vulkan11Features", "Vulkan12Features", "Vulkan13Features",
                  "ShaderAtomicFloatFeaturesEXT", "ShaderAtomicFloat2FeaturesEXT",
                  "VertexAttributeDivisorFeaturesEXT", "FragmentShaderBarycentricFeaturesKHR")


class Driver:
    """Has all that lavapipe offers turned on, except robustness, which hides a stray access."""

    def __init__(self) -> None:
        # Left to itself the loader opens every installed driver, and each loads LLVM.
        manifests = glob.glob("/usr/share/vulkan/icd.d/lvp_icd*.json")
        if manifests:
            os.environ.setdefault("VK_ICD_FILENAMES", os.pathsep.join(manifests))
        self.vk = Vulkan()
        self.vk.instance = self.handle(
            "vkCreateInstance", {"pApplicationInfo": {"apiVersion": VULKAN_1_3}}, None)
        self.physical, self.subgroup_size = self._find_lavapipe()
        self.extensions = [extension.extensionName.decode() for extension in self.vk.enumerate(
            "vkEnumerateDeviceExtensionProperties", self.physical, None)]
        self.features: dict[str, bool] = {}
        self.abandoned: list[list[tuple[str, int]]] = []  #: groups of destructors and handles
        self.device = self._create_device()
        self._queue = self.handle("vkGetDeviceQueue", self.device, 0, 0)
        pool = self.handle("vkCreateCommandPool", self.device,
                           {"flags": "VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT"}, None)
        self._commands = self.handle("vkAllocateCommandBuffers", self.device,
                                     {"commandPool": pool, "commandBufferCount": 1})

    def handle(self, command: str, *arguments: Any) -> int:
        """Calls a command that leaves a handle or a pointer in its last parameter."""
        result = ctypes.c_uint64()
        self.vk.call(command, *arguments, result)
        return result.value

    def call(self, command: str, *arguments: Any) -> Any:
        return self.vk.call(command, self.device, *arguments)

    def query(self, command: str, result_type: str, *arguments: Any) -> Any:
        result = self.vk.struct(result_type)
        self.vk.call(command, *arguments, result)
        return result

    def record(self, command: str, *arguments: Any) -> None:
        self.vk.call(f"vkCmd{command}", self._commands, *arguments)

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        """Runs the commands that are recorded within, and waits for them."""
        self.vk.call("vkResetCommandBuffer", self._commands, 0)
        self.vk.call("vkBeginCommandBuffer", self._commands, {})
        yield
        self.vk.call("vkEndCommandBuffer", self._commands)
        self.vk.call("vkQueueSubmit", self._queue, 1, {"pCommandBuffers": [self._commands]}, 0)
        self.vk.call("vkQueueWaitIdle", self._queue)

    def destroy_abandoned(self) -> None:
        while self.abandoned:
            for command, handle in reversed(self.abandoned.pop()):
                self.call(command, handle, None)

    def _find_lavapipe(self) -> tuple[int, int]:
        for physical in self.vk.enumerate("vkEnumeratePhysicalDevices", self.vk.instance):
            subgroup = self.vk.struct("VkPhysicalDeviceSubgroupProperties")
            identity = self.vk.struct("VkPhysicalDeviceDriverProperties", pNext=subgroup)
            self.vk.call("vkGetPhysicalDeviceProperties2", physical, {"pNext": identity})
            if identity.driverID == self.vk.enumerators["VK_DRIVER_ID_MESA_LLVMPIPE"]:
                return physical, subgroup.subgroupSize
        raise DeviceError("no Vulkan device is lavapipe")

    def _create_device(self) -> int:
        chain: list[Any] = [None]
        for group in (*FEATURE_GROUPS, "Features2"):
            chain.append(self.vk.struct(f"VkPhysicalDevice{group}", pNext=chain[-1]))
        head = chain[-1]
        self.vk.call("vkGetPhysicalDeviceFeatures2", self.physical, head)
        for features in (head.features, *chain[1:-1]):
            for name, _ in features._fields_:
                if name.startswith("robust"):
                    setattr(features, name, False)
                self.features[name] = bool(getattr(features, name))
        return self.handle("vkCreateDevice", self.physical, {
            "pNext": head, "pQueueCreateInfos": [{"pQueuePriorities": [1.0]}],
            "ppEnabledExtensionNames": [name.encode() for name in self.extensions]}, None)


@functools.cache
def driver() -> Driver:
    return Driver()


class Objects:
    """Creates Vulkan objects, which are destroyed once nothing refers to this any more."""

    def __init__(self) -> None:
        driver().destroy_abandoned()
        self._created: list[tuple[str, int]] = []
        # A finalizer can run while another call's structures are half built, so it only takes note.
        weakref.finalize(self, driver().abandoned.append, self._created)

    def create(self, kind: str, **info: Any) -> int:
        return self._own(f"vkDestroy{kind}", f"vkCreate{kind}", info)

    def pipeline(self, kind: str, **info: Any) -> int:
        return self._own("vkDestroyPipeline", f"vkCreate{kind}Pipelines", 0, 1, info)

    def memory(self, size: int) -> int:
        """Lavapipe has one type of memory, host-visible and coherent."""
        flags = driver().vk.struct("VkMemoryAllocateFlagsInfo",
                                   flags="VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT")
        return self._own("vkFreeMemory", "vkAllocateMemory",
                         {"pNext": flags, "allocationSize": size})

    def _own(self, destructor: str, command: str, *arguments: Any) -> int:
        handle = driver().handle(command, driver().device, *arguments, None)
        self._created.append((destructor, handle))
        return handle
