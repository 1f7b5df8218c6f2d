"""A device that draws in the simulator with ACO's code, and RADV's descriptors and tables."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace

from devices import (Binding, Device, Framebuffer, Geometry, Kind, Shader, State, Target,
                     Unsupported)
from devices.lavapipe_state import pipeline_state
from devices.resources import Triple, set_layouts
from devices.simulated import (SimulatedDevice, simulated_framebuffer, simulated_geometry,
                               simulating)
from sim import draw
from sim.draw import Stage
from sim.draw.launch import SCRATCH_RING
from sim.draw.vertex import RING_ADDRESS

from . import shim
from .descriptors import descriptor_table
from .flatten import PUSH_CONSTANT_BINDING, flatten
from .listing import Listing
from .radv import radv

STATIC_KINDS = {Kind.UNIFORM_BUFFER_DYNAMIC: Kind.UNIFORM_BUFFER,
                Kind.STORAGE_BUFFER_DYNAMIC: Kind.STORAGE_BUFFER}
FIRST_ATTRIBUTE = 15  #: in NIR's numbers
TABLE_SPACING = 1 << 20
# Dword 3 of RADV's descriptors for vertex buffers: the identity swizzle, 32-bit integers, and on
# RDNA a range check by index.
VERTEX_WORD = {8: 0xfac | 4 << 12 | 4 << 15, 9: 0xfac | 4 << 12 | 4 << 15,
               10: 0xfac | 20 << 12 | 1 << 24 | 1 << 28, 11: 0xfac | 20 << 12 | 1 << 28,
               12: 0xfac | 20 << 12 | 1 << 28}
RAW_RANGE_CHECK = 3 << 28
ATTRIBUTE_RING_OFFSET = 160
#: For 1, 2, 4 and 8 samples in turn, in sixteenths of a pixel. They follow the attribute ring.
SAMPLE_POSITIONS = (8, 8, 12, 12, 4, 4, 6, 2, 14, 6, 2, 10, 10, 14,
                    9, 5, 7, 11, 13, 9, 5, 3, 3, 13, 1, 7, 11, 15, 15, 1)


def ring_table(generation: int) -> bytes:
    """The shader adds the attribute ring's stride. From gfx9 on, it also takes the swizzle bit off
    the scratch address, and takes 1 from its top 16 bits, since RADV's addresses have them all set.
    """
    scratch = struct.pack("<Q", SCRATCH_RING | 1 << 63 | (generation > 8) << 48)
    ring = struct.pack("<QII", RING_ADDRESS | 3 << 62, 1 << 24, 0xfac | 63 << 12 | 2 << 21)
    return scratch.ljust(ATTRIBUTE_RING_OFFSET, b"\0") + ring + struct.pack(
        f"<{len(SAMPLE_POSITIONS)}f", *(place / 16 for place in SAMPLE_POSITIONS))


def vertex_buffer_table(generation: int, listing: Listing, geometry: Geometry) -> bytes:
    """It has only the bindings that the shader reads."""
    locations = {number - FIRST_ATTRIBUTE for number in listing.numbers("inputs_read")}
    table = b""
    for buffer, stride, attributes, _, offset in geometry.vertex_buffers:
        if any(attribute.location in locations for attribute in attributes):
            word = VERTEX_WORD[generation] | RAW_RANGE_CHECK * (generation > 9 and not stride)
            unit = stride if stride and generation > 8 else 1
            table += struct.pack("<QII", buffer.address + offset | stride << 48,
                                 -(-(buffer.size - offset) // unit), word)
    return table


def pixel_state(samples: int, per_sample: bool) -> int:
    """The sample count, and which samples the first invocation of a pixel stands for."""
    return samples | (1 if per_sample else 0xffff) << 6


class AcoDevice(SimulatedDevice):
    def __init__(self, processor: str, wave: int, seed: int) -> None:
        super().__init__((), wave, seed)
        self._driver = radv(processor, wave)

    def dispatch(self, shader: Shader, bindings: Sequence[Binding] = (),
                 groups: Triple = (1, 1, 1), push_constants: bytes = b"",
                 base: Triple = (0, 0, 0)) -> None:
        raise Unsupported("the shim for RADV only draws")

    def draw(self, vertex: Shader, fragment: Shader, geometry: Geometry, framebuffer: Framebuffer,
             bindings: Sequence[Binding] = (), push_constants: bytes = b"",
             state: State = State()) -> None:
        (first, second), arguments = self._compile(
            [vertex, fragment], geometry, framebuffer, bindings, push_constants, state)
        processor = self._driver.processor
        with simulating():
            rendered = draw.render(
                self.machine,
                Stage(shim.vertex_shader(processor, first, second, state), arguments),
                Stage(shim.fragment_shader(processor, second, framebuffer), arguments),
                simulated_geometry(geometry), simulated_framebuffer(framebuffer), state,
                seed=self._seed)
        self.cycles += rendered.statistics.cycles

    def vertex_stage(self, shader: Shader, geometry: Geometry, bindings: Sequence[Binding],
                     push_constants: bytes) -> Stage:
        """Compiled alone, so that it keeps all its outputs."""
        (listing,), arguments = self._compile(
            [shader], geometry, Framebuffer(1, 1), bindings, push_constants, State())
        return Stage(shim.vertex_shader(self._driver.processor, listing, None, State()), arguments)

    def _compile(self, shaders: Sequence[Shader], geometry: Geometry, framebuffer: Framebuffer,
                 bindings: Sequence[Binding], push_constants: bytes,
                 state: State) -> tuple[list[Listing], bytes]:
        """Also returns the user data entries, in the order of `shim.Entry`."""
        driver = self._driver
        places = sorted({binding.place[:2] for binding in bindings})
        numbers = {place: number for number, place in enumerate(places, PUSH_CONSTANT_BINDING + 1)}
        flat = self._flat_bindings(bindings, numbers, push_constants)
        layout = driver.set_layout(set_layouts(flat)[0])
        listings = driver.compile(
            [replace(shader, spirv=flatten(shader.spirv, numbers)) for shader in shaders],
            layout, pipeline_state(geometry, framebuffer, state))
        per_sample = state.sample_shading or bool(listings[-1].fact("uses_sample_shading"))
        return listings, struct.pack(
            "<Q3I", self._table(ring_table(driver.generation), "RADV's rings"),
            self._table(vertex_buffer_table(driver.generation, listings[0], geometry),
                        "RADV's vertex buffers") & 0xffffffff,
            self._table(descriptor_table(driver, layout, flat), "RADV's set") & 0xffffffff,
            pixel_state(framebuffer.samples, per_sample))

    def _flat_bindings(self, bindings: Sequence[Binding], numbers: dict[tuple[int, int], int],
                       push_constants: bytes) -> list[Binding]:
        constants = self.buffer(push_constants.ljust(256, b"\0"), "the push constants")
        return [Binding(constants, PUSH_CONSTANT_BINDING, kind=Kind.UNIFORM_BUFFER),
                *(each._replace(set=0, binding=numbers[each.place[:2]],
                                kind=STATIC_KINDS.get(each.descriptor_type, each.descriptor_type))
                  for each in bindings)]

    def _table(self, data: bytes, name: str) -> int:
        base = shim.LOW_ADDRESSES if self._driver.generation > 8 else TABLE_SPACING
        address = base + TABLE_SPACING * len(self.machine.buffers)
        return self.machine.allocate(data, name, writable=False, address=address).address


@dataclass(frozen=True)
class AcoTarget(Target):
    def open(self) -> Device:
        return AcoDevice(self.name, self.wave or 64, self.seed)


#: Without a GPU, RADV compiles for gfx1150 as for gfx1100, which breaks the export-priority rule.
ACO_TARGETS = (AcoTarget("gfx900", 64), AcoTarget("gfx1030", 32), AcoTarget("gfx1030", 64),
               AcoTarget("gfx1100", 32), AcoTarget("gfx1100", 64), AcoTarget("gfx803", 64),
               AcoTarget("gfx1200", 32), AcoTarget("gfx1200", 64))
