"""Assembles primitives, checks a vertex stage's registers against each other, and runs it."""

import struct
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..device import Buffer
from . import native
from .launch import GLOBAL_TABLE, VERTEX_BUFFER_TABLE, Command, Launcher
from .registers import Register, Registers, require
from .shader import Shader, Stage
from .state import Geometry, Topology

VERTEX_FORMAT_WORD = {8: 0x00024fac, 9: 0x00024fac, 10: 0x11014fac, 11: 0x10014fac, 12: 0x10014fac}
RAW_RANGE_CHECK = 1 << 29
RING_ADDRESS = 0x5200_0000_0000
RING_DESCRIPTOR_OFFSET = 176
RING_PLACES = 17  #: one for each resident group, and one that is never given out
POSITION_4_COMPONENTS = 4
USES_VIEWPORT = 1 << 19


class NggVgprs(NamedTuple):
    """The VGPRs of the primitive come first. Each of the two sorts is loaded up to a count."""

    primitive_id: int
    vertex_id: int
    instance_id: int


NGG_VGPRS = {10: NggVgprs(2, 5, 8), 11: NggVgprs(2, 5, 8), 12: NggVgprs(1, 3, 4)}


def ring_descriptor(address: int, size: int) -> bytes:
    return struct.pack("<QII", address | 16 << 48 | 3 << 62, size, 0x0043ffac)


@dataclass(frozen=True)
class Vertices:
    """A row for each corner of each primitive. What the shader did not export is garbage."""

    position: NDArray[np.float32]
    point_size: NDArray[np.float32]
    layer: NDArray[np.uint32]
    viewport: NDArray[np.uint32]
    shading_rate: NDArray[np.uint32]  #: in Vulkan's bits
    distances: NDArray[np.float32]  #: those that clip, then those that cull
    varyings: dict[int, NDArray[np.uint32]]  #: by slot


@dataclass(frozen=True)
class Shaded:
    """What the vertex stage hands to the rasterizer."""

    shader: Shader
    primitives: NDArray[Any]
    vertices: NDArray[Any]
    corners: int

    def native(self) -> native.Geometry:
        return native.Geometry(
            self.primitives.ctypes.data, self.vertices.ctypes.data, len(self.primitives),
            self.corners, self.shader.registers[Register.PA_CL_VS_OUT_CNTL])

    def by_corner(self) -> Vertices:
        rows = self.vertices[self.primitives["vertices"][:, :self.corners].ravel()]
        own_rows = self.vertices[self.primitives["own_vertex"].repeat(self.corners)]
        per_vertex, _ = parameter_counts(self.shader)
        size, rate, place, _ = rows["misc"].T
        if self.shader.generation == 10:
            rate = (rate & 0xc) << 2 | (rate & 0x30) >> 2
        return Vertices(
            rows["position"], size.view(np.float32),
            place & (0x7ff if self.shader.generation <= 9 else 0x1fff), place >> 16 & 15,
            rate >> 2 & 15, rows["distances"],
            {slot: (rows if index < per_vertex else own_rows)["parameters"][:, index]
             for index, slot in enumerate(self.shader.varyings)})


def corner_places(topology: Topology, count: int) -> NDArray[np.int64]:
    """For each primitive, where in the draw its vertices are. The first is the provoking one."""
    if topology in (Topology.POINT_LIST, Topology.TRIANGLE_LIST):
        corners = 1 if topology == Topology.POINT_LIST else 3
        return np.arange(count - count % corners).reshape(-1, corners)
    first = np.arange(max(count - 2, 0))
    if topology == Topology.TRIANGLE_FAN:
        return np.stack([first + 1, first + 2, 0 * first], axis=1)
    return np.stack([first, first + 1 + first % 2, first + 2 - first % 2], axis=1)


def assemble(geometry: Geometry) -> tuple[NDArray[Any], int]:
    """The primitives of all instances, and how many corners each has. Ids are without the bases."""
    ids = corner_places(geometry.topology, geometry.count)
    if geometry.indices is not None:
        ids = np.asarray(geometry.indices, np.int64)[geometry.first + ids]
    count, corners = ids.shape
    primitives = np.zeros((geometry.instances, count), native.PRIMITIVE)
    primitives["vertex_ids"][:, :, :corners] = ids
    primitives["instance"] = np.arange(geometry.instances)[:, None]
    primitives["id"] = np.arange(count)
    return primitives.ravel(), corners


def vertex_buffer_table(geometry: Geometry, generation: int) -> bytearray:
    table = bytearray(16 * 32)
    for binding, (address, size, stride) in geometry.vertex_buffers.items():
        word = VERTEX_FORMAT_WORD[generation]
        if generation > 9 and not stride:
            word |= RAW_RANGE_CHECK
        in_bytes = geometry.robust or generation == 8 or not stride
        struct.pack_into("<QII", table, 16 * binding, address | stride << 48,
                         size if in_bytes else -(-size // stride), word)
    return table


def parameter_counts(shader: Shader) -> tuple[int, int]:
    """How many parameters a vertex has, and how many a primitive has."""
    registers, config = shader.registers, Register.SPI_VS_OUT_CONFIG
    if shader.generation <= 9:
        return registers.field(config, 1, 5) + 1, 0
    of_vertex, of_primitive, none = 1, 8, 7
    if shader.generation == 12:
        config, of_vertex, of_primitive, none = Register.SPI_SHADER_GS_OUT_CONFIG_PS, 0, 5, 10
        require(not registers[config] >> 11, "the vertex stage counts the fragment stage's inputs")
    if registers.field(config, none):
        return 0, 0
    return registers.field(config, of_vertex, 5) + 1, registers.field(config, of_primitive, 5)


def check_outputs(shader: Shader) -> None:
    control = shader.registers[Register.PA_CL_VS_OUT_CNTL]
    misc, low, high, side_bus = (control >> bit & 1 for bit in range(21, 25))
    positions = 1 + misc + low + high
    formats = sum(POSITION_4_COMPONENTS << 4 * number for number in range(positions))
    require(shader.registers[Register.SPI_SHADER_POS_FORMAT] == formats,
            f"PA_CL_VS_OUT_CNTL enables {positions} position vector(s), "
            f"so SPI_SHADER_POS_FORMAT must be {formats:#x}")
    require(misc or not control & 0x100d0000,
            "PA_CL_VS_OUT_CNTL uses a value of the misc vector, which is off")
    require((low or not control & 0x0f0f) and (high or not control & 0xf0f0),
            "PA_CL_VS_OUT_CNTL uses a distance whose vector is off")
    require(side_bus or not (misc if shader.generation <= 9 else positions > 1),
            "PA_CL_VS_OUT_CNTL needs VS_OUT_MISC_SIDE_BUS_ENA")
    require(shader.generation > 8 or not control & USES_VIEWPORT
            or shader.registers.field(Register.VGT_REUSE_OFF, 0),
            "gfx803 needs VGT_REUSE_OFF to take the viewport from a vertex")
    require(not control & 0x00120000, "edge flags and kill flags", "unsupported")
    require(len(shader.varyings) <= sum(parameter_counts(shader)) <= native.MAX_PARAMETERS,
            f"the registers count {sum(parameter_counts(shader))} parameter(s) "
            f"for {len(shader.varyings)} varying(s)")


def hardware_vs(shader: Shader) -> native.VertexStage:
    registers = shader.registers
    require(shader.generation < 11, f"{shader.processor} has no hardware VS")
    require(not registers[Register.VGT_SHADER_STAGES_EN] & 0x20ff,
            "VGT_SHADER_STAGES_EN enables more than a hardware VS")
    last_vgpr = registers.field(Register.SPI_SHADER_PGM_RSRC1_VS, 24, 2)
    instance_vgpr = 1 if shader.generation <= 9 else 3
    has_primitive_id = last_vgpr >= 2 and registers.field(Register.VGT_PRIMITIVEID_EN, 0)
    return native.VertexStage(
        group_vertices=shader.wave_size, group_primitives=0xffffffff,
        instance_vgpr=instance_vgpr if last_vgpr >= instance_vgpr else -1,
        primitive_id_vgpr=2 if has_primitive_id else -1, viewport_in_w=shader.generation == 8)


def subgroup_size(registers: Registers, generation: int) -> tuple[int, int]:
    """The most vertices and primitives."""
    if generation >= 11:
        vertices, primitives = (registers.field(Register.GE_CNTL, low, 9) for low in (9, 0))
        require(registers.field(Register.GE_CNTL, 21, 9), "GE_CNTL has no PRIM_GRP_SIZE")
    else:
        vertices, primitives, instanced = (
            registers.field(Register.VGT_GS_ONCHIP_CNTL, *place)
            for place in ((0, 11), (11, 11), (22, 10)))
        require(instanced >= primitives, "VGT_GS_ONCHIP_CNTL has too few GS_INST_PRIMS_IN_SUBGRP")
    # Smaller groups of vertices hang gfx10.3.
    least = 3 if generation >= 11 else 29
    require(least <= vertices <= 256 and 1 <= primitives <= 256,
            f"no NGG subgroup has up to {vertices} vertices and {primitives} primitives")
    require(registers.field(Register.GE_MAX_OUTPUT_PER_SUBGROUP, 0, 10) >= vertices,
            f"GE_MAX_OUTPUT_PER_SUBGROUP is below the subgroup's {vertices} vertices")
    return vertices, primitives


def is_passthrough(shader: Shader) -> bool:
    """Whether primitives arrive packed for export. On gfx12, which has only NGG, they always do."""
    enables = shader.registers[Register.VGT_SHADER_STAGES_EN]
    if shader.generation == 12:
        require(not enables & ~(1 << 22 | 1 << 26),
                "VGT_SHADER_STAGES_EN has more than GS_W32_EN and PRIMGEN_PASSTHRU_NO_MSG")
        return True
    require(enables & 0x20ff == 0x2010,
            "VGT_SHADER_STAGES_EN does not enable a real ES with PRIMGEN_EN, and nothing else")
    return bool(enables >> 25 & 1)


def ngg(shader: Shader) -> native.VertexStage:
    require(shader.generation in NGG_VGPRS, f"{shader.processor} has no NGG")
    registers, vgprs = shader.registers, NGG_VGPRS[shader.generation]
    passthrough, silent = is_passthrough(shader), registers.field(Register.VGT_SHADER_STAGES_EN, 26)
    require(passthrough or not silent, "PRIMGEN_PASSTHRU_NO_MSG needs passthrough mode")
    require(not silent or shader.processor not in ("gfx1030", "gfx1031"),
            f"{shader.processor} has no PRIMGEN_PASSTHRU_NO_MSG")
    require(registers[Register.SPI_SHADER_IDX_FORMAT] == 1, "SPI_SHADER_IDX_FORMAT is not 1COMP")
    require(registers.field(Register.GE_NGG_SUBGRP_CNTL, 0, 9) == 1,
            "GE_NGG_SUBGRP_CNTL does not give one primitive for each")
    primitive_vgprs = registers.field(Register.SPI_SHADER_PGM_RSRC1_GS, 29, 2) + 1
    last_vgpr = vgprs.vertex_id + registers.field(Register.SPI_SHADER_PGM_RSRC2_GS, 16, 2)
    require(shader.vgprs > last_vgpr,
            f"RSRC1 has {shader.vgprs} VGPRs, fewer than the hardware loads")
    vertices, primitives = subgroup_size(registers, shader.generation)
    return native.VertexStage(
        ngg=True, passthrough=passthrough, sends_allocation=not silent, group_vertices=vertices,
        group_primitives=primitives, vertex_stride=registers[Register.VGT_ESGS_RING_ITEMSIZE],
        primitive_vgprs=primitive_vgprs, vertex_vgpr=vgprs.vertex_id,
        index_bits=8 if shader.generation == 12 else 9,
        instance_vgpr=vgprs.instance_id if vgprs.instance_id <= last_vgpr else -1,
        primitive_id_vgpr=vgprs.primitive_id if vgprs.primitive_id < primitive_vgprs else -1)


def add_ring(launcher: Launcher, stage: native.VertexStage) -> None:
    """A place has room for whole waves, since shaders store from more lanes than have a vertex."""
    wave = launcher.shader.wave_size
    threads = -(-max(stage.group_vertices, stage.group_primitives) // wave) * wave
    stage.ring_place_bytes = 16 * threads * (stage.vertex_parameters + stage.primitive_parameters)
    ring = Buffer(RING_ADDRESS, bytes(RING_PLACES * stage.ring_place_bytes),
                  "the attribute ring", True)
    stage.ring = ring.region.bytes
    stage.awaits_ring = launcher.shader.generation == 12
    launcher.buffers.append(ring)
    launcher.tables[GLOBAL_TABLE][RING_DESCRIPTOR_OFFSET:RING_DESCRIPTOR_OFFSET + 16] = (
        ring_descriptor(ring.address, ring.size))


def shade_vertices(command: Command, stage: Stage, geometry: Geometry) -> Shaded:
    shader = stage.shader
    require(shader.stage in ("vs", "gs"), f"a .{shader.stage} shader is not a vertex stage")
    check_outputs(shader)
    vertex_stage = ngg(shader) if shader.stage == "gs" else hardware_vs(shader)
    vertex_stage.vertex_parameters, vertex_stage.primitive_parameters = parameter_counts(shader)
    launcher = Launcher(command, stage)
    launcher.tables[VERTEX_BUFFER_TABLE] = vertex_buffer_table(geometry, shader.generation)
    if shader.generation >= 11:
        add_ring(launcher, vertex_stage)
    vertex_stage.launch = launcher.launch()
    primitives, corners = assemble(geometry)
    garbage = np.random.default_rng(command.seed).bytes(
        len(primitives) * corners * native.VERTEX.itemsize)
    shaded = Shaded(shader, primitives, np.frombuffer(bytearray(garbage), native.VERTEX), corners)
    native.call("sim_run_vertices", "vertex", command.result, vertex_stage, shaded.native())
    return shaded
