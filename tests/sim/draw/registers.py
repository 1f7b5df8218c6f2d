"""The registers that a launch reads, by dword offset, as AMD's register headers define them.

gfx12 has moved many. Everything but a shader's own values uses the earlier offsets for them.
"""

import enum
from collections.abc import Mapping
from typing import NamedTuple

from ..library import SimError


class Register(enum.IntEnum):
    SPI_SHADER_PGM_RSRC1_PS = 0x2c0a
    SPI_SHADER_PGM_RSRC2_PS = 0x2c0b
    SPI_SHADER_USER_DATA_PS_0 = 0x2c0c
    SPI_SHADER_GS_OUT_CONFIG_PS = 0x2c31
    SPI_SHADER_PGM_RSRC1_VS = 0x2c4a
    SPI_SHADER_PGM_RSRC2_VS = 0x2c4b
    SPI_SHADER_USER_DATA_VS_0 = 0x2c4c
    SPI_SHADER_USER_DATA_ADDR_LO_GS = 0x2c82
    SPI_SHADER_PGM_LO_GS = 0x2c88
    SPI_SHADER_PGM_RSRC1_GS = 0x2c8a
    SPI_SHADER_PGM_RSRC2_GS = 0x2c8b
    SPI_SHADER_USER_DATA_GS_0 = 0x2c8c
    COMPUTE_DISPATCH_INITIATOR = 0x2e00
    COMPUTE_NUM_THREAD_X = 0x2e07
    COMPUTE_PGM_RSRC1 = 0x2e12
    COMPUTE_PGM_RSRC2 = 0x2e13
    COMPUTE_USER_DATA_0 = 0x2e40
    CB_SHADER_MASK = 0xa08f
    SPI_PS_INPUT_CNTL_0 = 0xa191
    SPI_VS_OUT_CONFIG = 0xa1b1
    SPI_PS_INPUT_ENA = 0xa1b3
    SPI_PS_INPUT_ADDR = 0xa1b4
    SPI_INTERP_CONTROL_0 = 0xa1b5
    SPI_PS_IN_CONTROL = 0xa1b6
    SPI_BARYC_CNTL = 0xa1b8
    SPI_SHADER_IDX_FORMAT = 0xa1c2
    SPI_SHADER_POS_FORMAT = 0xa1c3
    SPI_SHADER_Z_FORMAT = 0xa1c4
    SPI_SHADER_COL_FORMAT = 0xa1c5
    GE_MAX_OUTPUT_PER_SUBGROUP = 0xa1ff
    DB_SHADER_CONTROL = 0xa203
    PA_CL_VS_OUT_CNTL = 0xa207
    VGT_GS_ONCHIP_CNTL = 0xa291
    PA_SC_MODE_CNTL_1 = 0xa293
    VGT_PRIMITIVEID_EN = 0xa2a1
    VGT_ESGS_RING_ITEMSIZE = 0xa2ab
    VGT_REUSE_OFF = 0xa2ad
    GE_NGG_SUBGRP_CNTL = 0xa2d3
    VGT_SHADER_STAGES_EN = 0xa2d5
    PA_SC_HISZ_CONTROL = 0xa2ef
    PA_SC_SHADER_CONTROL = 0xa316
    GE_CNTL = 0xc25b


GFX12_OFFSETS: Mapping[int, int] = {
    Register.SPI_SHADER_PGM_LO_GS: 0x2c84, Register.SPI_SHADER_PGM_LO_GS + 1: 0x2c85,
    Register.DB_SHADER_CONTROL: 0xa01b, Register.SPI_PS_IN_CONTROL: 0xa190,
    Register.SPI_INTERP_CONTROL_0: 0xa191, Register.SPI_SHADER_IDX_FORMAT: 0xa192,
    Register.SPI_SHADER_POS_FORMAT: 0xa193, Register.SPI_SHADER_Z_FORMAT: 0xa194,
    Register.SPI_SHADER_COL_FORMAT: 0xa195, Register.SPI_BARYC_CNTL: 0xa196,
    Register.SPI_PS_INPUT_ENA: 0xa197, Register.SPI_PS_INPUT_ADDR: 0xa198,
    **{Register.SPI_PS_INPUT_CNTL_0 + number: 0xa199 + number for number in range(32)},
    Register.PA_CL_VS_OUT_CNTL: 0xa206, Register.CB_SHADER_MASK: 0xa215,
    Register.VGT_SHADER_STAGES_EN: 0xa2a6, Register.VGT_PRIMITIVEID_EN: 0xc262}


class Registers(dict[int, int]):
    """A register that is not listed is 0."""

    def __missing__(self, offset: int) -> int:
        return 0

    def field(self, offset: int, low: int, bits: int = 1) -> int:
        return self[offset] >> low & ((1 << bits) - 1)


def read_registers(generation: int, values: Mapping[int, int]) -> Registers:
    """`values` has the generation's own offsets."""
    moved = GFX12_OFFSETS if generation == 12 else {}
    earlier = {new: old for old, new in moved.items()}
    for offset in values:
        require(offset in earlier or offset not in moved,
                f"gfx12 has moved register {offset:#x} to {moved.get(offset, 0):#x}")
    return Registers({earlier.get(offset, offset): value for offset, value in values.items()})


def place_registers(generation: int, values: Mapping[int, int]) -> dict[int, int]:
    """The reverse of `read_registers`."""
    moved = GFX12_OFFSETS if generation == 12 else {}
    return {moved.get(offset, offset): value for offset, value in values.items()}


class StageLayout(NamedTuple):
    """Where a hardware stage keeps what all of them have. RSRC2 follows RSRC1."""

    rsrc1: Register
    user_data: Register
    first_user_sgpr: int
    wave32: tuple[Register, int]
    mem_ordered_bit: int  #: gfx10.3 and gfx11
    wgp_mode_bit: int | None
    fp16_overflow_bit: int
    lds_size: tuple[int, int]  #: the field of RSRC2, in units of 512 bytes


STAGES: Mapping[str, StageLayout] = {
    "cs": StageLayout(Register.COMPUTE_PGM_RSRC1, Register.COMPUTE_USER_DATA_0, 0,
                      (Register.COMPUTE_DISPATCH_INITIATOR, 15), 30, 29, 26, (15, 9)),
    "vs": StageLayout(Register.SPI_SHADER_PGM_RSRC1_VS, Register.SPI_SHADER_USER_DATA_VS_0, 0,
                      (Register.VGT_SHADER_STAGES_EN, 23), 27, None, 31, (0, 0)),
    "gs": StageLayout(Register.SPI_SHADER_PGM_RSRC1_GS, Register.SPI_SHADER_USER_DATA_GS_0, 8,
                      (Register.VGT_SHADER_STAGES_EN, 22), 25, 27, 31, (19, 8)),
    "ps": StageLayout(Register.SPI_SHADER_PGM_RSRC1_PS, Register.SPI_SHADER_USER_DATA_PS_0, 0,
                      (Register.SPI_PS_IN_CONTROL, 15), 25, None, 29, (0, 0)),
}


def require(condition: object, message: str, kind: str = "bad-launch") -> None:
    if not condition:
        raise SimError(kind, message)
