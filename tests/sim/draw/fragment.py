"""Checks a fragment stage's registers against each other, and links it to a vertex stage."""

from . import native
from .registers import Register, Registers, require
from .shader import Shader
from .vertex import parameter_counts

INPUT_VGPRS = (2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1)
PERSPECTIVE_INPUTS = 0x0f
INTERPOLATION_INPUTS = 0xff
POSITION_W = 1 << 11
POINT_COORD_SLOT = 40
PARAMETER_MASK = 0x1f
NO_PARAMETER = 0x20
FLAT = 1 << 10
PRIMITIVE_ATTRIBUTE = 1 << 12
#: The channels that each export format has.
FORMAT_CHANNELS = (0, 1, 3, 9, 15, 15, 15, 15, 15, 15)
#: The formats of mrtz that hold the depth, the stencil reference and the sample mask, by their
#: bits in DB_SHADER_CONTROL.
DEPTH_FORMATS = {0: (1, 2, 3, 9), 1: (2, 7, 9), 8: (7, 9)}


def nibbles(value: int) -> list[int]:
    return [value >> shift & 15 for shift in range(0, 32, 4)]


def export_formats(registers: Registers) -> dict[int, int]:
    """By colour target. The exports are numbered without the targets that have no channels."""
    masks = nibbles(registers[Register.CB_SHADER_MASK])
    return dict(zip((target for target, mask in enumerate(masks) if mask),
                    nibbles(registers[Register.SPI_SHADER_COL_FORMAT])))


def check_inputs(shader: Shader) -> None:
    enabled = shader.registers[Register.SPI_PS_INPUT_ENA]
    placed = shader.registers[Register.SPI_PS_INPUT_ADDR]
    require(enabled & INTERPOLATION_INPUTS,
            "SPI_PS_INPUT_ENA has no barycentrics and no line stipple, which hangs the GPU")
    require(enabled & PERSPECTIVE_INPUTS or not enabled & POSITION_W,
            "SPI_PS_INPUT_ENA has POS_W_FLOAT without perspective barycentrics")
    require(not enabled & ~placed and not placed >> len(INPUT_VGPRS),
            f"SPI_PS_INPUT_ENA is {enabled:#x}, and SPI_PS_INPUT_ADDR {placed:#x}")
    needed = sum(count for bit, count in enumerate(INPUT_VGPRS[:enabled.bit_length()])
                 if placed >> bit & 1)
    require(needed <= shader.vgprs, f"the inputs need {needed} VGPRs, and RSRC1 has {shader.vgprs}")
    require(not shader.registers.field(Register.SPI_SHADER_PGM_RSRC2_PS, 25, 2),
            "primitive-ordered pixel shading", "unsupported")


def check_exports(registers: Registers) -> None:
    formats = nibbles(registers[Register.SPI_SHADER_COL_FORMAT])
    depth_format = registers[Register.SPI_SHADER_Z_FORMAT]
    require(max(*formats, depth_format) < len(FORMAT_CHANNELS), "an export format is unknown")
    require(all(before or not after for before, after in zip(formats, formats[1:])),
            "SPI_SHADER_COL_FORMAT has a gap, which hangs the GPU")
    for target, export_format in export_formats(registers).items():
        mask = registers.field(Register.CB_SHADER_MASK, 4 * target, 4)
        require(not mask & ~FORMAT_CHANNELS[export_format],
                f"CB_SHADER_MASK gives target {target} the channels {mask:#x}, "
                f"and its export has format {export_format}")
    exported = [bit for bit in DEPTH_FORMATS if registers.field(Register.DB_SHADER_CONTROL, bit)]
    require(all(depth_format in DEPTH_FORMATS[bit] for bit in exported)
            and bool(exported) == bool(depth_format),
            f"SPI_SHADER_Z_FORMAT {depth_format} does not fit what DB_SHADER_CONTROL exports")


def check_gfx12_copies(registers: Registers) -> None:
    """Its scan converter has registers of its own for what others say too."""
    require(registers.field(Register.PA_SC_SHADER_CONTROL, 8)
            == registers.field(Register.PA_SC_MODE_CNTL_1, 16),
            "PA_SC_SHADER_CONTROL and PA_SC_MODE_CNTL_1 differ in PS_ITER_SAMPLE")
    require(registers.field(Register.PA_SC_HISZ_CONTROL, 3, 2)
            == registers.field(Register.DB_SHADER_CONTROL, 13, 2),
            "PA_SC_HISZ_CONTROL and DB_SHADER_CONTROL differ in CONSERVATIVE_Z_EXPORT")
    require(registers.field(Register.PA_SC_HISZ_CONTROL, 0, 3) >= 2,
            "PA_SC_HISZ_CONTROL has a ROUND below 2")


def input_count(fragment: Shader) -> int:
    registers = fragment.registers
    if fragment.generation == 12:
        require(not registers.field(Register.SPI_SHADER_GS_OUT_CONFIG_PS, 0, 11),
                "the fragment stage counts the vertex stage's parameters")
        return registers.field(Register.SPI_SHADER_GS_OUT_CONFIG_PS, 11, 6)
    apart = registers.field(Register.SPI_PS_IN_CONTROL, 9, 5) if fragment.generation == 10 else 0
    return registers.field(Register.SPI_PS_IN_CONTROL, 0, 6) + apart


def input_controls(vertex: Shader, fragment: Shader) -> list[int]:
    """SPI_PS_INPUT_CNTL_*, with each varying's parameter patched in, as a loader does it."""
    registers, count = fragment.registers, input_count(fragment)
    require(len(fragment.varyings) <= count <= native.MAX_PARAMETERS,
            f"the stage counts {count} input(s) for {len(fragment.varyings)} varying(s)")
    controls = [registers[Register.SPI_PS_INPUT_CNTL_0 + number] for number in range(count)]
    for number, slot in enumerate(fragment.varyings):
        if slot in vertex.varyings:
            controls[number] = controls[number] & ~PARAMETER_MASK | vertex.varyings.index(slot)
        elif slot != POINT_COORD_SLOT:
            controls[number] = NO_PARAMETER
    return controls


def per_primitive_inputs(vertex: Shader, fragment: Shader, controls: list[int]) -> int:
    """A mask. Each input must be of the same sort as its parameter."""
    per_vertex, per_primitive = parameter_counts(vertex)
    mask = 0
    for number, control in enumerate(controls):
        if control & (NO_PARAMETER | FLAT) == NO_PARAMETER:
            continue
        own = (control & PRIMITIVE_ATTRIBUTE if fragment.generation >= 11
               else number >= fragment.registers.field(Register.SPI_PS_IN_CONTROL, 0, 6))
        parameters = range(per_vertex, per_vertex + per_primitive) if own else range(per_vertex)
        require(control & PARAMETER_MASK in parameters,
                f"SPI_PS_INPUT_CNTL_{number} names parameter {control & PARAMETER_MASK}, which "
                f"the vertex stage does not give to a {'primitive' if own else 'vertex'}")
        mask |= bool(own) << number
    return mask


def fragment_stage(vertex: Shader, fragment: Shader) -> native.FragmentStage:
    """All but the launch."""
    require(fragment.stage == "ps", f"a .{fragment.stage} shader is not a fragment stage")
    require(fragment.processor == vertex.processor, "the stages are for different processors")
    registers = fragment.registers
    check_inputs(fragment)
    check_exports(registers)
    if fragment.generation == 12:
        check_gfx12_copies(registers)
    controls = input_controls(vertex, fragment)
    return native.FragmentStage(
        input_enable=registers[Register.SPI_PS_INPUT_ENA],
        input_address=registers[Register.SPI_PS_INPUT_ADDR],
        barycentric_control=registers[Register.SPI_BARYC_CNTL],
        interpolation_control=registers[Register.SPI_INTERP_CONTROL_0],
        input_controls=tuple(controls), input_count=len(controls),
        per_primitive_inputs=per_primitive_inputs(vertex, fragment, controls),
        color_formats=registers[Register.SPI_SHADER_COL_FORMAT],
        depth_format=registers[Register.SPI_SHADER_Z_FORMAT],
        shader_mask=registers[Register.CB_SHADER_MASK],
        shader_control=registers[Register.DB_SHADER_CONTROL],
        per_sample=registers.field(Register.PA_SC_MODE_CNTL_1, 16),
        always_centroid=registers.field(Register.SPI_PS_IN_CONTROL, 14),
        loads_provoking_vertex=(fragment.generation > 9
                                and registers.field(Register.SPI_SHADER_PGM_RSRC1_PS, 27)))
