"""The loader's part of any launch: the tables, and the user data that the registers ask for."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass, field

from .. import library
from ..device import Buffer, Device
from . import native
from .registers import Register, require
from .shader import Shader, Stage

# PAL's values for a user data register, other than the number of an entry.
GLOBAL_TABLE = 0x10000000
SPILL_TABLE = 0x10000002
BASE_VERTEX = 0x10000003
BASE_INSTANCE = 0x10000004
DRAW_INDEX = 0x10000005
VIEW_INDEX = 0x1000000b
VERTEX_BUFFER_TABLE = 0x1000000f

TABLE_SPACING = 1 << 24
GLOBAL_TABLE_BYTES = 256
GRAPHICS_SCRATCH_OFFSET = 0
COMPUTE_SCRATCH_OFFSET = 16
SCRATCH_RING = 0x4000_0000_0000
SCRATCH_FORMAT_WORD = {8: 0x00e80000, 9: 0x00e00000, 10: 0x31e16000}


@dataclass
class Command:
    """What the stages of one draw or dispatch share."""

    device: Device
    seed: int
    step_limit: int
    caches: bool
    #: The values of PAL's special user data, apart from the tables.
    specials: dict[int, int] = field(default_factory=dict)
    result: library.Result = field(default_factory=library.Result)


class Launcher:
    """Keeps a stage's tables alive. Add to `tables` and `buffers`, then call `launch`."""

    def __init__(self, command: Command, stage: Stage) -> None:
        self.command = command
        self.shader = stage.shader
        self.entries = stage.arguments
        self.buffers: list[Buffer] = []
        self.tables: dict[int, bytearray] = {
            GLOBAL_TABLE: global_table(self.shader),
            SPILL_TABLE: bytearray(stage.arguments + bytes(-len(stage.arguments) % 64))}

    def launch(self) -> native.Launch:
        shader, command = self.shader, self.command
        registers, layout = shader.registers, shader.layout
        rsrc1, rsrc2 = layout.rsrc1, layout.rsrc1 + 1
        require(not registers.field(rsrc1, layout.fp16_overflow_bit), "FP16_OVFL", "unsupported")
        require(registers.field(rsrc2, 0) or not shader.scratch_bytes,
                "the shader has scratch, and RSRC2 does not enable it")
        user_data = self._user_data()
        buffers = [*self.buffers, *command.device.buffers]
        rdna = shader.generation > 9
        launch = native.Launch(
            shader.program, library.Dispatch(
                (library.Region * len(buffers))(*(buffer.region for buffer in buffers)),
                len(buffers), lds_bytes=512 * registers.field(rsrc2, *layout.lds_size),
                scratch_bytes=shader.scratch_bytes, seed=command.seed,
                step_limit=command.step_limit, caches=command.caches,
                mesa_rules=shader.mesa_rules, llvm22_rules=shader.llvm22_rules),
            registers[rsrc1], registers[rsrc2], shader.wave_size,
            wgp_mode=bool(rdna and layout.wgp_mode_bit
                          and registers.field(rsrc1, layout.wgp_mode_bit)),
            unordered_samples=(shader.generation in (10, 11)
                               and not registers.field(rsrc1, layout.mem_ordered_bit)),
            user_data_mask=sum(1 << sgpr for sgpr in user_data),
            first_system_sgpr=layout.first_user_sgpr + user_sgpr_count(shader))
        for sgpr, value in user_data.items():
            launch.user_data[sgpr] = value
        return launch

    def _user_data(self) -> dict[int, int]:
        specials = dict(self.command.specials)
        for number, (special, table) in enumerate(self.tables.items(), 1):
            address = self.shader.address + number * TABLE_SPACING
            self.buffers.append(Buffer(address, bytes(table), TABLE_NAMES[special], False))
            specials[special] = address
        return {sgpr: self._value(mapping, specials) & 0xffffffff
                for sgpr, mapping in user_data_mappings(self.shader).items()}

    def _value(self, mapping: int, specials: Mapping[int, int]) -> int:
        if mapping >= GLOBAL_TABLE:
            require(mapping in specials, f"this stage has no user data {mapping:#x}")
            return specials[mapping]
        require(4 * mapping < len(self.entries),
                f"user data entry {mapping} is beyond the {len(self.entries)} bytes of arguments")
        return int.from_bytes(self.entries[4 * mapping:4 * mapping + 4], "little")


TABLE_NAMES = {GLOBAL_TABLE: "the global table", SPILL_TABLE: "the spill table",
               VERTEX_BUFFER_TABLE: "the vertex buffer table"}


def global_table(shader: Shader) -> bytearray:
    table = bytearray(GLOBAL_TABLE_BYTES)
    if shader.generation in SCRATCH_FORMAT_WORD:
        offset = COMPUTE_SCRATCH_OFFSET if shader.stage == "cs" else GRAPHICS_SCRATCH_OFFSET
        struct.pack_into("<QII", table, offset, SCRATCH_RING | 1 << 63, 0xffffffff,
                         SCRATCH_FORMAT_WORD[shader.generation])
    return table


def user_data_registers(shader: Shader) -> int:
    return 16 if shader.stage == "cs" or shader.generation == 8 else 32


def user_sgpr_count(shader: Shader) -> int:
    rsrc2 = shader.layout.rsrc1 + 1
    count = shader.registers.field(rsrc2, 1, 5)
    if user_data_registers(shader) > 16:
        # gfx9 has USER_SGPR_MSB in bit 28 for the stages that do not merge two shaders.
        count += 32 * shader.registers.field(rsrc2, 28 if shader.generation == 9 else 27)
    require(count <= user_data_registers(shader), f"RSRC2 counts {count} user SGPRs")
    return count


def user_data_mappings(shader: Shader) -> dict[int, int]:
    """What the registers ask to have in each SGPR."""
    registers, layout, count = shader.registers, shader.layout, user_sgpr_count(shader)
    mappings = {}
    for number in range(16 if shader.stage == "cs" else 32):
        if layout.user_data + number in registers:
            require(number < count, f"user data register {number} is set, and RSRC2 counts {count}")
            mappings[layout.first_user_sgpr + number] = registers[layout.user_data + number]
    if shader.stage == "gs":
        # A merged stage gets s0 and s1 from a pair of address registers.
        pair = (Register.SPI_SHADER_PGM_LO_GS if shader.generation >= 11
                else Register.SPI_SHADER_USER_DATA_ADDR_LO_GS)
        mappings |= {sgpr: registers[pair + sgpr] for sgpr in (0, 1) if pair + sgpr in registers}
    return mappings
