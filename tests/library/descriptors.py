"""The descriptor helpers of spv2gcn.h, called from Python."""

import subprocess
from collections.abc import Sequence
from ctypes import CDLL, Structure, byref, c_char_p, c_float, c_uint32, c_uint64
from pathlib import Path
from typing import Any

from devices import Binding, Kind, Sampler, Texture, View
from devices.resources import Buffer, TexelBuffer

IMAGE_STORAGE, IMAGE_TILED = 1, 2
ROBUST = 1 << 4
UNTOUCHED = 0xdeadbeef


class Refusal(Exception):
    pass


def words(names: str) -> list[tuple[str, Any]]:
    return [(name, c_uint32) for name in names.split()]


class ImageView(Structure):
    _fields_ = [("address", c_uint64),
                *words("format view_type width height depth layers levels samples first_level "
                       "level_count first_layer layer_count"),
                ("components", c_uint32 * 4), *words("flags tile_mode pitch_texels")]


class SamplerState(Structure):
    _fields_ = [*words("mag_filter min_filter mipmap_mode"), ("address_modes", c_uint32 * 3),
                *words("compare_op border_color reduction_mode unnormalized_coordinates"),
                *((name, c_float) for name in ("min_lod", "max_lod", "lod_bias", "max_anisotropy"))]


def load_library(archive: Path, folder: Path) -> CDLL:
    shared = folder / "libspv2gcn.so"
    subprocess.run(["cc", "-shared", "-o", shared, "-Wl,--whole-archive", archive,
                    "-Wl,--no-whole-archive", "-lm"], check=True)
    return CDLL(str(shared))


class Helpers:
    def __init__(self, library: CDLL, target: str, format_numbers: dict[str, int]) -> None:
        self.library, self.target, self.format_numbers = library, target, format_numbers
        #: Fields for every image view or sampler, which the tests' own types cannot express.
        self.view_fields: dict[str, Any] = {}
        self.sampler_fields: dict[str, Any] = {}

    def fill(self, kind: str, arguments: Sequence[Any]) -> bytes:
        out = (c_uint32 * 9)(*[UNTOUCHED] * 9)
        dwords = 8 if kind == "image" else 4
        function = getattr(self.library, f"spv2gcn_{kind}_descriptor")
        function.restype = c_char_p
        problem = function(self.target.encode(), *arguments, out)
        assert set(out[0 if problem else dwords:]) == {UNTOUCHED}
        if problem:
            raise Refusal(problem.decode())
        return bytes(out)[:4 * dwords]

    def buffer(self, kind: str, address: int, *numbers: int) -> bytes:
        return self.fill(kind, [c_uint64(address), *map(c_uint32, numbers)])

    def image(self, **fields: Any) -> bytes:
        return self.fill("image", [byref(ImageView(**fields, **self.view_fields))])

    def sampler(self, **fields: Any) -> bytes:
        return self.fill("sampler", [byref(SamplerState(**fields, **self.sampler_fields))])

    def of_view(self, view: View, kind: Kind) -> bytes:
        shape = view.image.shape
        return self.image(
            address=view.image.memory.address, format=self.format_numbers[shape.format],
            view_type=view.view_type, width=shape.width, height=shape.height, depth=shape.depth,
            layers=shape.layers, levels=shape.levels, samples=shape.samples,
            first_level=view.base_level, first_layer=view.base_layer,
            flags=IMAGE_STORAGE if kind is Kind.STORAGE_IMAGE else 0)

    def of_sampler(self, sampler: Sampler) -> bytes:
        return self.sampler(
            mag_filter=sampler.mag_filter, min_filter=sampler.min_filter,
            mipmap_mode=sampler.mip_filter, address_modes=sampler.address,
            compare_op=sampler.compare or 0, border_color=sampler.border,
            unnormalized_coordinates=sampler.unnormalized, min_lod=sampler.min_lod,
            max_lod=sampler.max_lod, lod_bias=sampler.lod_bias)

    def of_binding(self, binding: Binding) -> bytes:
        resource, kind = binding.resource, binding.descriptor_type
        if isinstance(resource, Buffer):
            return self.buffer("buffer", resource.address + binding.offset,
                               resource.size - binding.offset)
        if isinstance(resource, TexelBuffer):
            return self.buffer("texel_buffer", resource.buffer.address + binding.offset,
                               resource.buffer.size - binding.offset,
                               self.format_numbers[resource.format])
        if isinstance(resource, View):
            return self.of_view(resource, kind)
        if isinstance(resource, Texture):
            return self.of_view(resource.view, kind) + self.of_sampler(resource.sampler)
        return self.of_sampler(resource)
