"""Gives ACO's code the register values that RADV would write for it.

Nothing here comes from spv2gcn or its documents: the rules are those of RADV's source.
"""

import enum
from collections.abc import Sequence

from devices import Factor, Framebuffer, State, Unsupported
from devices.descriptors import generation_of
from sim import draw
from sim.draw import launch
from sim.draw.fragment import FORMAT_CHANNELS, INPUT_VGPRS, POINT_COORD_SLOT
from sim.draw.registers import STAGES, place_registers
from sim.draw.registers import Register as R

from .listing import Export, Listing

Values = dict[int, int]

#: From gfx9 on, RADV's 32-bit pointers have this upper half, less the bits that hardware ignores.
LOW_ADDRESSES = 0xffff8000 << 32
#: The user data entries that the device fills in.
Entry = enum.IntEnum("Entry", "RINGS_LOW RINGS_HIGH VERTEX_BUFFERS SET PIXEL_STATE", start=0)

# NIR's numbers for varyings, outputs and system values.
POINT_SIZE, PRIMITIVE_ID, LAYER, VIEWPORT, SHADING_RATE, FIRST_VARYING = 12, 21, 22, 23, 24, 32
DEPTH, STENCIL, SAMPLE_MASK, FIRST_COLOR = 0, 1, 3, 4
DRAW_ID = 17
SLOTS = {"CLIP_DIST0": 33, "CLIP_DIST1": 34, "LAYER": 36, "VIEWPORT": 37, "PRIMITIVE_ID": 39,
         "PNTC": POINT_COORD_SLOT, **{f"VAR{number}": number for number in range(32)}}
NO_SLOT = -1
SUBGROUP_THREADS = 128
#: The simulator wants room for the instruction cache to fetch ahead: s_code_end.
PADDING = (0xbf9f0000).to_bytes(4, "little") * 96
MRTZ, FIRST_POSITION = 8, 12
PACKED_FORMATS = {"UINT": 7, "SINT": 8, "UNORM": 5, "SNORM": 6}
FP16_FORMAT = 4


def make_shader(listing: Listing, processor: str, stage: str, registers: Values,
                user_data: Sequence[int], varyings: Sequence[int]) -> draw.Shader:
    layout, statistics, wave = STAGES[stage], listing.statistics, listing.wave_size
    generation, scratch_bytes = generation_of(processor), statistics["Scratch size"] // wave
    rings = [Entry.RINGS_LOW, Entry.RINGS_HIGH]
    if stage == "gs":
        pair = R.SPI_SHADER_PGM_LO_GS if generation >= 11 else R.SPI_SHADER_USER_DATA_ADDR_LO_GS
        registers.update(enumerate(rings, pair))
    else:
        user_data = [*rings, *user_data]
    registers.update(enumerate(user_data, layout.user_data))
    # 32-bit denormals are flushed, and DX10_CLAMP is on where it exists.
    rsrc1 = (min(statistics["VGPRs"], 256) * wave - 1) // 256 | 0xc0 << 12
    if generation < 12:
        rsrc1 |= 1 << 21 | (1 << layout.mem_ordered_bit if generation > 9
                            else (statistics["SGPRs"] - 1) // 8 << 6)
    rsrc2 = bool(scratch_bytes) | len(user_data) << 1
    if stage == "gs":
        rsrc2 |= -(-statistics["LDS size"] // 512) << 19
    for offset, bits in ((layout.rsrc1, rsrc1), (layout.rsrc1 + 1, rsrc2),
                         (layout.wave32[0], (wave == 32) << layout.wave32[1])):
        registers[offset] = registers.get(offset, 0) | bits
    return draw.Shader(processor, stage, listing.code + PADDING,
                       place_registers(generation, registers), scratch_bytes=scratch_bytes,
                       varyings=varyings, mesa_rules=True)


def vertex_user_data(listing: Listing, ngg: bool, state: State) -> list[int]:
    """RADV's order is fixed, and it leaves out what the shader does not need."""
    first, end = (7, len(listing.arguments("s"))) if ngg else (1, len(listing.arguments("s")) - 1)
    system_values = int(listing.fact("system_values_read").replace("'", "") or "0", 16)
    user_data = [*[Entry.VERTEX_BUFFERS] * bool(listing.fact("inputs_read")), launch.BASE_VERTEX,
                 *[launch.DRAW_INDEX] * (system_values >> DRAW_ID & 1)]
    for number in range(first + len(user_data), end):
        if number in listing.pointers():
            user_data.append(Entry.SET)
        elif state.view_mask and number == end - 1:
            user_data.append(launch.VIEW_INDEX)
        else:
            user_data.append(launch.BASE_INSTANCE)
    return user_data


def distance_counts(listing: Listing) -> tuple[int, int]:
    clips = int(listing.fact("clip_distance_array_size") or 0)
    return clips, clips + int(listing.fact("cull_distance_array_size") or 0)


def parameters(vertex: Listing, fragment: Listing | None,
               ngg: bool) -> tuple[list[int], list[int]]:
    """The slots of a vertex's parameters, and of a primitive's. An unknown partner may read any."""
    written = vertex.numbers("outputs_written")
    read = {each.slot for each in fragment.inputs()} if fragment else set(SLOTS)
    slots = [SLOTS[name] for name, number in (("LAYER", LAYER), ("VIEWPORT", VIEWPORT))
             if number in written]
    slots += [number - FIRST_VARYING for number in written if number >= FIRST_VARYING]
    ids = [SLOTS["PRIMITIVE_ID"]] * ("PRIMITIVE_ID" in read)
    distances = []
    if read & {"CLIP_DIST0", "CLIP_DIST1"}:
        distances = [SLOTS[f"CLIP_DIST{i}"] for i in range(-(-distance_counts(vertex)[1] // 4))]
    if not ngg:
        return slots + ids + distances, []
    if ids and not slots + distances:
        if fragment:
            raise Unsupported("the shim does not know where a lone per-primitive parameter goes")
        slots = [NO_SLOT]
    return slots + distances, ids


def output_registers(listing: Listing, rdna: bool, state: State) -> Values:
    written = set(listing.numbers("outputs_written")) | ({LAYER} if state.view_mask else set())
    misc = sum(1 << bit for number, bit in (
        (POINT_SIZE, 16), (LAYER, 18), (VIEWPORT, 19), (SHADING_RATE, 28)) if number in written)
    # RADV drops a distance that is a constant and not negative.
    first = FIRST_POSITION + 1 + bool(misc)
    distances = sum(1 << 4 * (target - first) + "xyzw".index(channel)
                    for target, channels, _ in listing.exports() if first <= target < first + 2
                    for channel in channels)
    clips = distances & (1 << distance_counts(listing)[0]) - 1
    vectors = [bool(misc), distances > 0, distances > 15]
    side_bus = any(vectors) if rdna else bool(misc)
    return {R.SPI_SHADER_POS_FORMAT: 0x4444 >> 4 * (3 - sum(vectors)),
            R.PA_CL_VS_OUT_CNTL: clips | distances << 8 | misc
            | sum(on << bit for bit, on in enumerate([*vectors, side_bus], 21))}


def ngg_registers(listing: Listing, has_primitive_id: bool, gfx12: bool) -> Values:
    threads, silent = SUBGROUP_THREADS, "@sendmsg_amd" not in listing.nir
    return {R.SPI_SHADER_PGM_RSRC1_GS: (1 if gfx12 else 2) * has_primitive_id << 29,
            R.SPI_SHADER_PGM_RSRC2_GS: (1 if gfx12 else 3) << 16, R.SPI_SHADER_IDX_FORMAT: 1,
            R.VGT_SHADER_STAGES_EN: (0 if gfx12 else 2 << 3 | 1 << 13 | 1 << 25) | silent << 26,
            R.GE_CNTL: threads | threads << 9 | 252 << 21, R.GE_MAX_OUTPUT_PER_SUBGROUP: threads,
            R.VGT_GS_ONCHIP_CNTL: threads | threads << 11 | threads << 22,
            R.GE_NGG_SUBGRP_CNTL: 1, R.VGT_ESGS_RING_ITEMSIZE: 1}


def vertex_shader(processor: str, listing: Listing, fragment: Listing | None,
                  state: State) -> draw.Shader:
    ngg, gfx12 = generation_of(processor) > 9, generation_of(processor) == 12
    per_vertex, per_primitive = parameters(listing, fragment, ngg)
    registers = output_registers(listing, ngg, state)
    exported = registers[R.PA_CL_VS_OUT_CNTL] >> 8 & 0xff
    if not fragment and exported.bit_count() < distance_counts(listing)[1]:
        raise Unsupported("RADV does not export a distance that is constant")
    last, none = max(len(per_vertex) - 1, 0), ngg and not per_vertex
    if gfx12:
        registers[R.SPI_SHADER_GS_OUT_CONFIG_PS] = last | len(per_primitive) << 5 | none << 10
    else:
        registers[R.SPI_VS_OUT_CONFIG] = last << 1 | none << 7 | len(per_primitive) << 8
    if ngg:
        registers |= ngg_registers(listing, bool(per_primitive), gfx12)
    else:
        has_id = SLOTS["PRIMITIVE_ID"] in per_vertex
        registers[R.SPI_SHADER_PGM_RSRC1_VS] = 1 + has_id << 24
        registers[R.VGT_PRIMITIVEID_EN] = has_id
        registers[R.VGT_REUSE_OFF] = VIEWPORT in listing.numbers("outputs_written")
    return make_shader(listing, processor, "gs" if ngg else "vs", registers,
                       vertex_user_data(listing, ngg, state), per_vertex + per_primitive)


def pixel_inputs(listing: Listing) -> int:
    """SPI_PS_INPUT_ENA. For an input that is enabled and not read, any of its size will do."""
    scalars = len(listing.arguments("s"))
    read = sorted({number - scalars for number in listing.arguments_read("vector").values()})
    enabled = 0
    for size, is_used in listing.arguments("v"):
        candidates = read[:1] if is_used else range(enabled.bit_length(), min([*read, 16]))
        bit = next((bit for bit in candidates if INPUT_VGPRS[bit] == size), None)
        if bit is None:
            raise Unsupported("the shim cannot tell which inputs RADV enabled")
        enabled |= 1 << bit
        read = read[is_used:]
    return enabled


def interpolants(listing: Listing, generation: int) -> tuple[Values, list[int]]:
    inputs = listing.inputs()
    slots = [NO_SLOT] * max((each.attribute + 1 for each in inputs), default=0)
    registers: Values = {}
    for attribute, is_flat, is_half, slot in inputs:
        if slot not in SLOTS:
            raise Unsupported(f"the shim does not link {slot}")
        slots[attribute] = SLOTS[slot]
        control = 1 << 10 if is_flat else is_half * (1 << 19 | 3 << 24)
        if slot == "PNTC":
            control = 1 << 17 | 0x20
        elif slot == "PRIMITIVE_ID" and generation >= 11:
            control |= 1 << 12
        # A flat value may share an attribute with interpolated ones, which then decide.
        if not is_flat or R.SPI_PS_INPUT_CNTL_0 + attribute not in registers:
            registers[R.SPI_PS_INPUT_CNTL_0 + attribute] = control
    if generation == 12:
        registers[R.SPI_SHADER_GS_OUT_CONFIG_PS] = len(slots) << 11
    else:
        apart = generation == 10 and SLOTS["PRIMITIVE_ID"] in slots
        registers[R.SPI_PS_IN_CONTROL] = len(slots) - apart | apart << 9
    return registers, slots


def color_format(export: Export, attachment: str, widest: int) -> int:
    if not export.is_packed:
        return {"x": 1, "xy": 2}.get(export.channels, 9)
    numeric = next((name for name in PACKED_FORMATS if name in attachment), "")
    if numeric.endswith("INT") or (numeric and widest == 16):
        return PACKED_FORMATS[numeric]
    return FP16_FORMAT


def color_registers(listing: Listing, framebuffer: Framebuffer, generation: int) -> Values:
    exports = {each.target: each for each in listing.exports() if each.channels not in ("", "0")}
    written = listing.numbers("outputs_written")
    colors = [(target, color) for target, color in enumerate(framebuffer.colors)
              if color and color.write_mask and FIRST_COLOR + target in written]
    if colors and max(colors[0][1].blend or [0]) >= Factor.SRC1_COLOR:
        colors = [colors[0], (1, colors[0][1])]
    formats = mask = 0
    for number, (target, color) in enumerate(colors):
        shape = color.view.image.shape
        widest = max(channel.bits for channel in shape.texel.channels)
        export = exports.get(number, Export(number, "xyzw", False))
        if generation >= 11:  # whose exports do not say that they are packed
            export = export._replace(is_packed=widest < 32)
        export_format = color_format(export, shape.format, widest)
        formats |= export_format << 4 * number
        mask |= FORMAT_CHANNELS[export_format] << 4 * target
    if not formats and listing.exports() and MRTZ not in exports:
        formats = 1
    return {R.SPI_SHADER_COL_FORMAT: formats, R.CB_SHADER_MASK: mask}


def depth_registers(listing: Listing) -> Values:
    written = listing.numbers("outputs_written")
    depth, stencil, mask = (number in written for number in (DEPTH, STENCIL, SAMPLE_MASK))
    kills, stores, early, late_coverage = (bool(listing.fact(name)) for name in (
        "uses_discard", "writes_memory", "early_fragment_tests", "post_depth_coverage"))
    packed = (stencil or mask) and not depth
    return {R.SPI_SHADER_Z_FORMAT: 7 if packed else 9 if mask else 2 if stencil else int(depth),
            R.DB_SHADER_CONTROL: depth | stencil << 1 | (early or not stores) << 4 | kills << 6
            | mask << 8 | 3 * stores << 9 | early << 12 | late_coverage << 23}


def fragment_shader(processor: str, listing: Listing, framebuffer: Framebuffer) -> draw.Shader:
    generation, per_sample = generation_of(processor), bool(listing.fact("uses_sample_shading"))
    registers, slots = interpolants(listing, generation)
    registers |= color_registers(listing, framebuffer, generation) | depth_registers(listing)
    registers[R.SPI_PS_INPUT_ENA] = registers[R.SPI_PS_INPUT_ADDR] = pixel_inputs(listing)
    registers[R.SPI_INTERP_CONTROL_0] = 3 | 2 << 2 | 3 << 5 | 1 << 11
    registers[R.SPI_BARYC_CNTL] = 2 * per_sample << 16
    registers[R.PA_SC_MODE_CNTL_1] = per_sample << 16
    if generation == 12:
        registers |= {R.PA_SC_SHADER_CONTROL: per_sample << 8, R.PA_SC_HISZ_CONTROL: 2}
    # The primitive mask comes after the user data, and before gfx11 the scratch offset too.
    end = len(listing.arguments("s")) - (1 if generation >= 11 else 2)
    user_data = [Entry.SET if number in listing.pointers() else Entry.PIXEL_STATE
                 for number in range(1, end)]
    return make_shader(listing, processor, "ps", registers, user_data, slots)
