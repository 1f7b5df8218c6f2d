"""Image instructions, against values worked out from the Vulkan specification's formulas.

Unless a test says otherwise, the texel at (x, y, z) of a layer and level holds the float
x + 10 y + 100 (z + layer) + 1000 level, so a linear filter gives the position that it sampled.
"""

import itertools
import struct

import pytest

from sim import Device
from sim.images import LINEAR, ImageType, Layout, image_descriptor, sampler_descriptor
from sim.snippets import (GENERATIONS, GFX8, GFX9, GFX10, GFX11, GFX12, GFX1150, assemble,
                          assert_bites)

each_generation = pytest.mark.parametrize("machine", GENERATIONS, ids=str)
each_descriptor = pytest.mark.parametrize("machine", (GFX8, *GENERATIONS, GFX12), ids=str)
R32_FLOAT = {8: 4 | 7 << 6, 9: 4 | 7 << 6, 10: 22, 11: 22, 12: 22}
RED = (4, 0, 0, 1)
DIMS = dict(zip(ImageType, ("1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA",
                            "2D_MSAA_ARRAY")))
MIPPED = Layout(4, 8, 8, levels=4)
LD = "s_waitcnt vmcnt(0)"
DESCRIPTORS = ("s_load_dwordx8 s[20:27], s[12:13], 0; s_load_dwordx4 s[28:31], s[12:13], 32;"
               "s_waitcnt lgkmcnt(0)")
GFX12_WAITS = {LD: "s_wait_loadcnt 0; s_wait_samplecnt 0", "s_waitcnt lgkmcnt(0)": "s_wait_kmcnt 0"}
SMOOTH = {"magnify": LINEAR, "minify": LINEAR, "mip": LINEAR}


class Scene:
    def __init__(self, machine, kind=ImageType.PLANE, layout=MIPPED, sampler=None, texel=None,
                 formats=R32_FLOAT, swizzle=RED, **view):
        self.machine, self.kind, self.device = machine, kind, Device()
        self.image = self.device.allocate(layout.size, "the image")
        for layer, level in itertools.product(range(layout.layers), range(layout.levels)):
            width, height, depth = layout.extent(level)
            for z, y in itertools.product(range(depth), range(height)):
                row = texel or b"".join(
                    struct.pack("<f", x + 10 * y + 100 * (z + layer) + 1000 * level + sample / 8)
                    for x in range(width) for sample in range(layout.samples))
                self.image.write(
                    row, layout.offset(level, layer) + (z * height + y) * layout.pitch(level))
        self.contents = list(struct.unpack("<12I", image_descriptor(
            machine.generation, self.image.address, layout, kind, formats[machine.generation],
            swizzle, **view) + sampler_descriptor(generation=machine.generation, **sampler or {})))

    def instruction(self, name, dwords, results=1, dmask=1, flags=""):
        sampler = ", s[28:31]" if name.startswith(("sample", "gather", "get_lod")) else ""
        if self.machine.generation <= 9:
            flags += " da" * (self.kind >= ImageType.CUBE and self.kind != ImageType.MULTISAMPLED)
        else:
            flags = f"dim:SQ_RSRC_IMG_{DIMS[self.kind]} {flags}"
        address = f"v[2:{1 + dwords}]"
        if self.machine.generation == 12:  # it lists registers, and the last takes the rest
            last = min(dwords, 4 if sampler else 5) + 1
            address = f"[{''.join(f'v{n}, ' for n in range(2, last))}v[{last}:{1 + dwords}]]"
        return (f"image_{name} v[12:{11 + results}], {address}, s[20:27]{sampler} "
                f"dmask:{dmask} {flags}")

    def run(self, body, code="f", **options):
        """Lane 0's v12 to v15."""
        source = f"""{DESCRIPTORS}; {body}; {LD}; s_mov_b64 exec, 1
            buffer_store_dwordx4 v[12:15], off, s[8:11], s32 offset:64"""
        for older, split in GFX12_WAITS.items() if self.machine.generation == 12 else ():
            source = source.replace(older, split)
        dwords, _ = assemble(self.machine, f"s_mov_b32 s32, 0; {source}").run(
            self.contents, device=self.device, **options)
        return list(struct.unpack(f"<4{code}", struct.pack("<4I", *dwords[16:20])))

    def ask(self, name, *address, results=1, before="", code="f", **fields):
        moves = ";".join(f"v_mov_b32 v{2 + i}, {value}" for i, value in enumerate(address))
        instruction = self.instruction(name, len(address), results, **fields)
        return self.run(f"{moves}; {before}; {instruction}", code)[:results]

    def bites(self, template, kind, message):
        assert_bites(self.machine, f"{DESCRIPTORS}; {template}", kind, message,
                     contents=self.contents, device=self.device)


@each_descriptor
@pytest.mark.parametrize("kind, layout, view, name, address, expected", [
    (ImageType.PLANE, MIPPED, {"first_level": 1}, "load_mip", (1, 1, 1), 2011),
    (ImageType.PLANE, MIPPED, {}, "load_mip", (2, 1, 2), 0),
    (ImageType.VOLUME, Layout(4, 4, 4, 4, levels=2), {}, "load_mip", (1, 0, 1, 1), 1101),
    (ImageType.PLANES, Layout(4, 70, 2, layers=4, levels=2), {"first_layer": 1}, "load",
     (69, 1, 2), 379),
    (ImageType.MULTISAMPLED_PLANES, Layout(4, 4, 4, layers=2, samples=4), {}, "load",
     (1, 2, 1, 3), 121.375),
], ids=["view's levels", "outside", "3D", "view's layers", "multisampled"])
def test_load_finds_its_texel(machine, kind, layout, view, name, address, expected):
    assert Scene(machine, kind, layout, **view).ask(name, *address) == [expected]


@each_descriptor
def test_a_line_has_a_second_coordinate_only_on_gfx9(machine):
    scene = Scene(machine, ImageType.LINES, Layout(4, 8, layers=3))
    assert scene.ask("load", *((5, 0, 2) if machine == GFX9 else (5, 2))) == [205]


# Each quad steps one texel of level 0 in x, and four in y.
QUAD_STEPS = """v_and_b32 v10, 1, v0; v_and_b32 v11, 2, v0; v_cvt_f32_u32 v10, v10
    v_cvt_f32_u32 v11, v11; v_mul_f32 v10, 0.125, v10; v_mul_f32 v11, 0.25, v11
    v_add_f32 v{0}, v{0}, v10; v_add_f32 v{1}, v{1}, v11; s_mov_b64 exec, 1"""


@each_descriptor
@pytest.mark.parametrize("sampler, name, address, before, expected", [
    (SMOOTH, "sample_lz", (0.25, 0.5), "", 36.5),
    (SMOOTH, "sample_l", (0.5, 0.5, 0.5), "", (38.5 + 1016.5) / 2),
    ({"bias": 1, "max_lod": 2}, "sample_l", (0.0, 0.0, 2.0), "", 2000),
    ({"min_lod": 1}, "sample_lz", (0.0, 0.0), "", 1000),
    ({}, "sample", (0.0, 0.0), QUAD_STEPS.format(2, 3), 2000),
    ({}, "sample_b", (-1.0, 0.0, 0.0), QUAD_STEPS.format(3, 4), 1000),
    ({}, "sample_cl", (0.0, 0.0, 1.0), "", 1000),
    ({}, "sample_d", (0.0, 0.25, 0.125, 0.0, 0.0, 0.0), "", 1000),
    ({}, "sample_lz_o", (0x023f, 0.5, 0.5), "", 63),
    ({"unnormalized": True}, "sample_lz", (2.5, 4.0), "", 42),
    ({"address_modes": (0, 1, 0)}, "sample_lz", (-0.2, 1.2), "", 66),
    ({"address_modes": (2, 3, 0)}, "sample_lz", (4.0, -0.2), "", 17),
    ({"address_modes": (6, 6, 6), "border": 2, **SMOOTH}, "sample_lz", (1.0, 0.0625), "", 4),
    ({"reduction": 2, **SMOOTH}, "sample_lz", (0.25, 0.5), "", 42),
    ({"compare": 3, **SMOOTH}, "sample_c_lz", (42.0, 0.25, 0.5), "", 0.25),
    ({"compare": 4}, "sample_c_b_cl_o", (1, 0.5, 1001.5, 0.0, 0.0, 1.0), "", 1),
], ids=["bilinear", "trilinear", "bias and max_lod", "min_lod", "implicit, from inactive lanes",
        "shader bias", "clamp", "gradients", "offsets", "unnormalized", "repeat and mirror",
        "clamp and mirror once", "border", "maximum", "compare", "order of the address"])
def test_sample_follows_the_sampler(machine, sampler, name, address, before, expected):
    assert Scene(machine, sampler=sampler).ask(name, *address, before=before) == [expected]


@each_generation
def test_gather_lod_and_size_queries(machine):
    scene = Scene(machine, sampler={"max_lod": 1, **SMOOTH})
    assert scene.ask("gather4_lz", 0.25, 0.5, results=4) == [41, 42, 32, 31]
    assert scene.ask("get_lod", 0.0, 0.0, before=QUAD_STEPS.format(2, 3), results=2,
                     dmask=3) == [1, 2]
    layers = Scene(machine, ImageType.PLANES, Layout(4, 8, 4, layers=5, levels=3), first_layer=2)
    layers.kind = ImageType.LINE
    assert layers.ask("get_resinfo", 1, results=4, dmask=15, code="I") == [4, 2, 3, 3]


@each_generation
def test_volumes_blend_in_depth_and_layers_do_not(machine):
    volume = Scene(machine, ImageType.VOLUME, Layout(4, 4, 4, 4), SMOOTH)
    assert volume.ask("sample_lz", 0.5, 0.25, 0.75) == [256.5]
    layers = Scene(machine, ImageType.PLANES, Layout(4, 4, 4, layers=3), SMOOTH)
    assert [layers.ask("sample_lz", 0.5, 0.25, layer)[0] for layer in (1.75, 9.0)] == [106.5, 206.5]


@pytest.mark.parametrize("address, expected", [
    ((1.375, 1.625, 11.0), 921),
    ((2.0, 1.375, 4.0), (413 + 10) / 2),  # +z meets +x
    ((1.375, 1.0, 0.0), (1 + 223) / 2),  # +x meets +y
    ((1.125, 2.0, 5.0), (530 + 333) / 2),  # -z meets -y
    ((2.0, 1.0, 4.0), (403 + 0 + 233) / 3),
])
def test_cube_filters_across_seams_and_corners(address, expected):
    cube = Scene(GFX10, ImageType.CUBE, Layout(4, 4, 4, layers=12), SMOOTH)
    assert cube.ask("sample_lz", *address) == [pytest.approx(expected)]


@each_generation
@pytest.mark.parametrize("formats, texel, swizzle, expected", [
    ({9: 10 | 9 << 6, 10: 130, 11: 66}, b"\xff\xbc\x01\x33", (6, 5, 4, 7),
     [1 / 255 / 12.92, 0.5028865, 1, 0.2]),
    ({9: 16, 10: 133, 11: 68}, b"\xe0\x0f", (4, 5, 6, 1), [0, 1, 1 / 31, 1]),
    ({9: 34 | 7 << 6, 10: 132, 11: 67}, struct.pack("<I", 24 << 27 | 3 << 18 | 2 << 9 | 511),
     (4, 5, 6, 1), [511, 2, 3, 1]),
    ({9: 20, 10: 141, 11: 76}, b"\xff\xff\xff\x07", RED, [1, 0, 0, 1]),
], ids=["BGRA sRGB", "565", "shared exponent", "depth 24"])
def test_image_formats_load_and_store(machine, formats, texel, swizzle, expected):
    scene = Scene(machine, layout=Layout(len(texel), 2), texel=texel, formats=formats,
                  swizzle=swizzle)
    load, store = (scene.instruction(name, 2, 4, 15, "unorm") for name in ("load", "store"))
    assert scene.run(f"v_mov_b32 v2, 0; v_mov_b32 v3, 0; {load}; {LD}; v_mov_b32 v2, 1; {store}"
                     ) == pytest.approx(expected)
    assert scene.image.read()[len(texel):][:len(texel)][:3] == texel[:3]


@each_generation
def test_dmask_packs_components_and_tfe_leaves_its_register_when_resident(machine):
    assert Scene(machine).ask("load", 3, 1, results=3, dmask=9, flags="tfe",
                              before="v_mov_b32 v14, 0.5") == [13, 1, 0.5]


@pytest.mark.parametrize("machine", (GFX10, GFX11), ids=str)
def test_scattered_and_16_bit_addresses(machine):
    scene = Scene(machine)
    assert scene.run("""v_mov_b32 v9, 0; v_mov_b32 v7, 0.25; v_mov_b32 v2, 0.5; v_mov_b32 v3, 0.75
        image_sample_d v12, [v7, v9, v9, v9, v2, v[3:3]], s[20:27], s[28:31] dmask:1 dim:2D
        """.replace("v2, v[3:3]", "v[2:3]" if machine == GFX11 else "v2, v3"))[0] == 1032
    assert scene.ask("load_mip", 0x00020003, 1, flags="a16") == [1023]
    assert scene.ask("sample_d_g16", 0x34000000, 0, 0.0, 0.0) == [1000]
    assert scene.ask("load", 3, 1, dmask=9, flags="d16", code="I") == [0x3c004a80]


@each_generation
@pytest.mark.parametrize("formats, dwords", [({9: 4 | 4 << 6, 10: 20, 11: 20}, 1),
                                             ({9: 11 | 4 << 6, 10: 62, 11: 48}, 2)])
def test_atomic_is_as_wide_as_its_dmask(machine, formats, dwords):
    scene = Scene(machine, layout=Layout(4 * dwords, 2), formats=formats,
                  texel=b"\xff\xff\xff\xff\0\0\0\0")
    old = scene.ask("atomic_add", 0, 0, results=dwords, dmask=2 ** dwords - 1, flags="unorm glc",
                    before="v_mov_b32 v12, 1; v_mov_b32 v13, 0", code="I")
    assert old == [0xffffffff, 0][:dwords]
    assert struct.unpack_from("<II", scene.image.read()) == (machine.wave - 1, dwords - 1)


@each_generation
def test_null_image_reads_zeros(machine):
    scene = Scene(machine)
    scene.contents[:8] = [0] * 8
    assert scene.ask("sample_lz", 0.5, 0.5, results=4, dmask=15) == [0] * 4


@pytest.mark.parametrize("read", ("load", "sample_lz"))
def test_texels_go_stale_in_another_unit_until_it_invalidates(read):
    def outcomes(invalidate):
        scene = Scene(GFX9)
        fetch, store = scene.instruction(read, 2), scene.instruction("store", 2, flags="unorm")
        snippet = assemble(GFX9, f"""{DESCRIPTORS}; s_mov_b64 exec, 1; v_mov_b32 v2, 0
            v_mov_b32 v3, 0; s_cmp_eq_u32 s15, 0; s_cbranch_scc1 1f
            v_mov_b32 v12, 1; {store}; {LD}; global_store_dword v1, v12, s[12:13] offset:128
            s_endpgm
            1: {fetch}; 2: global_load_dword v5, v1, s[12:13] offset:128 glc; {LD}
            v_cmp_eq_u32 vcc, 0, v5; s_cbranch_vccnz 2b
            {invalidate}; {fetch}; {LD}; global_store_dword v1, v12, s[12:13] offset:64""")
        for seed in range(40):
            scene.image.write(bytes(4))
            yield snippet.run(scene.contents, groups=2, device=scene.device, seed=seed)[0][16]

    assert set(outcomes("buffer_wbinvl1")) == {1}
    assert set(outcomes("")) == {0, 1}


ZEROS = "v_mov_b32 v2, 0; v_mov_b32 v3, 0"
LOAD = "global_load_dword v{}, v1, s[12:13]"


@pytest.mark.parametrize("machine, kind, message, template", [
    (GFX9, "pending-load", "reads v3", f"{LOAD.format(3)}; <{LD}|>; @{{load}}"),
    (GFX10, "pending-load", "writes v12", f"{LOAD.format(12)}; <{LD}|>; @{{sample}}"),
    (GFX10.where(memory_ordered=0), "pending-load", "vmcnt(0)",
     f"{{sample}}; {LOAD.format(6)}; s_waitcnt vmcnt(<0|1>); @v_mov_b32 v2, v12"),
    (GFX9, "register-count", "v16", "@image_load v12, v<14|15>, s[20:27] dmask:1"),
    (GFX10, "hazard", "long NSA", "s_mov_b32 exec_lo, 1; <s_nop 0|>;"
     "@image_sample_d v12, [v2, v2, v2, v2, v2, v2], s[20:27], s[28:31] dmask:1 dim:2D"),
    (GFX11, "hard-clause", "another kind",
     "s_clause 1; {sample}; @<{sample}|image_load v6, v[2:3], s[20:27] dmask:1 dim:2D>"),
    (GFX11, "hard-clause", "another kind", f"s_clause 1; {{load}}; @<{{load}}|{LOAD.format(6)}>"),
    (GFX10, "bad-descriptor", "does not suit",
     "@image_load v12, v[2:4], s[20:27] dmask:1 dim:<2D_ARRAY|3D>"),
    (GFX10, "bad-descriptor", "bit 31", "<|s_bitset0_b32 s22, 31>; @{load}"),
    (GFX11, "bad-descriptor", "levels", "<|s_bitset1_b32 s23, 18>; @{load}"),
    (GFX9, "bad-descriptor", "pitch", "<|s_mov_b32 s24, 0>; @{load}"),
    (GFX11, "bad-descriptor", "as wide as",
     "@image_atomic_add <v12|v[12:13]>, v[2:3], s[20:27] dmask:<1|3> dim:2D unorm"),
    (GFX11, "unsupported", "tiled", "<|s_bitset1_b32 s23, 20>; @{load}"),
    (GFX11, "illegal-operand", "needs unorm",
     "@image_store v12, v[2:3], s[20:27] dmask:1 dim:2D <unorm|>"),
], ids=lambda value: "" if "@" in str(value) else str(value))
def test_broken_rule_is_reported(machine, kind, message, template):
    scene = Scene(machine)
    scene.bites(f"{ZEROS}; " + template.format(
        load=scene.instruction("load", 2), sample=scene.instruction("sample_lz", 2)), kind, message)


def test_gfx1150_needs_a_wait_between_two_samples_into_one_register():
    scene = Scene(GFX1150)
    sample = scene.instruction("sample_lz", 2)
    scene.bites(f"{sample}; <{LD}|>; @{sample}", "pending-load", "writes v12")


@pytest.mark.parametrize("machine, first", [(GFX8, 11), (GFX9, 0)], ids=str)
def test_gfx803_gathers_integers_half_a_texel_further_on(machine, first):
    scene = Scene(machine, formats=dict.fromkeys((8, 9), 4 | 4 << 6))  # the floats, read as UINT
    assert scene.ask("gather4_lz", 1.25 / 8, 1.25 / 8, results=4)[3] == first
