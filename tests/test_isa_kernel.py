"""Whole kernels: branches, the code object, the launch settings and occupancy."""

import itertools
import re
import struct
import subprocess
from dataclasses import replace

import msgpack
import pytest

from isa import check_roundtrip
from isa.roundtrip import assemble, read_object, sections
from isa.tool import (GENERATIONS, Argument, Inst, Kernel, Property, Target, ToolError, build, rows,
                      run_tool)

GFX9_CHIPS = ("gfx900", "gfx902", "gfx906", "gfx90c")
RDNA_CHIPS = tuple(f"gfx{family}{n}" for family, count in ((103, 7), (110, 4), (115, 4), (120, 2))
                   for n in range(count))
TARGETS = (Target("gfx803"),
           *(Target(chip + xnack) for chip in GFX9_CHIPS for xnack in ("", ":xnack-", ":xnack+")),
           *(Target(chip, wave) for chip in RDNA_CHIPS for wave in (32, 64)))
OCCUPANCY_TARGETS = (*GENERATIONS, Target("gfx906:xnack-"), Target("gfx1102", 32))
END = Inst("S_ENDPGM")
ARGUMENTS = (Argument("set0", 0, 8, True), Argument("push_constants", 8, 300),
             Argument("num_workgroups", 308, 12))
BUSY = Kernel(name="a_name_of_more_than_thirty_one_letters", workgroup_size=(16, 8, 2), vgprs=137,
              arguments=ARGUMENTS, sgprs=93, spills=(3, 200), lds_bytes=65536, scratch_bytes=260,
              reads_workgroup_id=(True, False, True), local_id_axes=3, wgp_mode=True,
              uses_vcc=True, float32=(True, False), float16_64=(False, True))


def checked(target, kernel):
    built = build(target, kernel)
    check_roundtrip(built.asm, built.elf)
    return built


def metadata(elf):
    note = sections(elf)[".note"]
    return msgpack.unpackb(note[20:20 + struct.unpack_from("<I", note, 4)[0]])


def label(number):
    return Inst("LABEL", imm=number)


def nops(count):
    return Inst("S_NOP", repeats=count)


def test_chips():
    assert tuple(run_tool("chips")) == ("gfx803", *GFX9_CHIPS, *RDNA_CHIPS)


@pytest.mark.parametrize("alias, chip", [("fiji", "gfx803"), ("polaris11", "gfx803"),
                                         ("steamdeck", "gfx1033"), ("vega10", "gfx900")])
def test_an_alias_names_its_chip(alias, chip):
    assert build(Target(alias), Kernel()).elf == build(Target(chip), Kernel()).elf


@pytest.mark.parametrize("name, message", [
    ("gfx90", "no such GPU"), ("gfx9000", "no such GPU"), ("", "no such GPU"),
    ("polaris1", "no such GPU"), ("vangogh steamdeck", "no such GPU"),
    ("gfx900:", "may follow"), ("gfx900:xnack", "may follow"), ("gfx1030:xnack+", "no XNACK")])
def test_bad_target_names(name, message):
    with pytest.raises(ToolError, match=message):
        run_tool("rows", name, 64)


@pytest.mark.parametrize("target", TARGETS, ids=str)
def test_code_object_equals_the_assembled_one(target):
    checked(target, Kernel())
    checked(target, BUSY)


@pytest.mark.parametrize("target", (*GENERATIONS, Target("gfx902:xnack-")), ids=str)
def test_register_counts_at_the_edges_of_blocks(target):
    for vgprs, sgprs, vcc in ((4, 4, False), (5, 5, False), (8, 6, True), (9, 7, True),
                              (256, 102, True), (0, 0, False)):
        checked(target, Kernel(vgprs=vgprs, sgprs=sgprs, uses_vcc=vcc, float32=(False, True),
                               float16_64=(True, False), local_id_axes=2,
                               reads_workgroup_id=(False, True, False)))


@pytest.mark.parametrize("old, new, part", [
    ("s_endpgm", "s_nop 0", "the code"), ("ieee_mode 0", "ieee_mode 1", "descriptor"),
    (".sgpr_spill_count: 0", ".sgpr_spill_count: 1", "metadata"),
    ("gfx1030", "gfx1031", "metadata")])
def test_the_roundtrip_sees_a_difference(old, new, part):
    asm, elf, _ = build(Target("gfx1030"), Kernel())
    with pytest.raises(AssertionError, match=part):
        check_roundtrip(asm.replace(old, new), elf)


def test_metadata_says_what_the_kernel_does():
    found = metadata(build(Target("gfx902:xnack+"), BUSY).elf)
    assert found["amdhsa.target"] == "amdgcn-amd-amdhsa--gfx902:xnack+"
    assert found["amdhsa.kernels"] == [{
        ".args": [{".name": "set0", ".offset": 0, ".size": 8, ".value_kind": "global_buffer",
                   ".address_space": "global"},
                  {".name": "push_constants", ".offset": 8, ".size": 300,
                   ".value_kind": "by_value"},
                  {".name": "num_workgroups", ".offset": 308, ".size": 12,
                   ".value_kind": "by_value"}],
        ".name": BUSY.name, ".symbol": BUSY.name + ".kd", ".kernarg_segment_size": 320,
        ".kernarg_segment_align": 16, ".group_segment_fixed_size": 65536,
        ".private_segment_fixed_size": 260, ".max_flat_workgroup_size": 256,
        ".reqd_workgroup_size": [16, 8, 2], ".sgpr_count": 97, ".vgpr_count": 137,
        ".sgpr_spill_count": 200, ".vgpr_spill_count": 3, ".uses_dynamic_stack": False,
        ".wavefront_size": 64}]


def test_many_arguments():
    sets = tuple(Argument(f"set{n}", 8 * n, 8, True) for n in range(33))
    checked(Target("gfx1100"), Kernel(arguments=sets))


@pytest.mark.parametrize("name", ("v0", "vcc", "true", "123", "a b; c", "a::b#1", "x" * 300))
def test_awkward_kernel_names(name):
    built = checked(Target("gfx1030"), Kernel(name=name))
    assert metadata(built.elf)["amdhsa.kernels"][0][".name"] == name


@pytest.mark.parametrize("name", ("", ".L0", 'a"b', "a\\b", "a\tb"))
def test_names_that_assembly_cannot_spell(name):
    with pytest.raises(ToolError, match="cannot spell"):
        build(Target("gfx1030"), Kernel(name=name))


@pytest.mark.parametrize("target", GENERATIONS, ids=str)
def test_symbols_and_entry_offset(target):
    elf = build(target, Kernel()).elf
    assert "DynamicSection" in read_object(elf, "--all")  # and no warning
    listings = [read_object(elf, "--elf-output-style=GNU", option)
                for option in ("--syms", "--dyn-syms", "--hash-symbols")]
    (entry_offset,) = struct.unpack_from("<q", sections(elf)[".rodata"], 16)
    for listing in listings:
        code, descriptor = (int(re.search(rf"(\w{{16}}) +{rest}$", listing, re.M)[1], 16)
                            for rest in ("4 FUNC .* main", r"64 OBJECT .* main\.kd"))
        assert (code % 256, descriptor % 64, code - descriptor) == (0, 0, entry_offset)


@pytest.mark.parametrize("target, expected", [
    (Target("gfx900"), [4, 6, 0, 7, 8, 6, 9]),
    (Target("gfx1030", 32), [4, 6, 0, 7, 8, 6, 9]),
    (Target("gfx1100", 32), [0, 14, 0, 15, 0, 14, 16]),
    (Target("gfx1100", 64), [0, 2, 0, 3, 0, 2, 4]),
    (Target("gfx1101", 32), [0, 2, 0, 3, 0, 2, 4])], ids=str)
def test_launch_sgprs(target, expected):
    """The arguments, workgroup ids, scratch offset, user count and count, as in docs/abi.md."""
    assert build(target, BUSY).facts["launch"] == expected


@pytest.mark.parametrize("target", GENERATIONS, ids=str)
def test_registers_are_the_descriptors_with_the_lds_size(target):
    asm, _, facts = build(target, replace(BUSY, lds_bytes=1025))
    rsrc3, rsrc1, rsrc2 = struct.unpack_from("<3I", sections(assemble(asm))[".rodata"], 44)
    assert facts["COMPUTE_PGM_RSRC1"] == rsrc1
    assert facts["COMPUTE_PGM_RSRC2"] == rsrc2 | 3 << 15
    assert facts.get("COMPUTE_PGM_RSRC3", 0) == rsrc3
    assert tuple(facts[f"COMPUTE_NUM_THREAD_{axis}"] for axis in "XYZ") == BUSY.workgroup_size


@pytest.mark.parametrize("target", GENERATIONS, ids=str)
def test_every_branch_near_and_far(target):
    names = [name for name, row in rows(target).items() if row.properties & Property.BRANCH]
    both_ways = tuple(Inst(name, imm=to) for name in names for to in (0, 1))
    near = checked(target, Kernel((label(0), *both_ways, label(1), END), labels=2, sgprs=5))
    assert (near.facts["instructions"], near.facts["sgprs"]) == (len(both_ways) + 1, 5)

    insts = (label(0), *both_ways, nops(40000), *both_ways, label(1), END)
    far = checked(target, Kernel(insts, labels=2, sgprs=5))
    assert far.asm.count("s_setpc_b64 s[6:7]") == len(both_ways)
    assert far.facts["sgprs"] == 8
    assert far.facts["instructions"] == len(re.findall(r"^\ts_", far.asm, re.M))


@pytest.mark.parametrize("branch, skip", [("SCC0", "scc1"), ("SCC1", "scc0"), ("EXECZ", "execnz"),
                                          ("EXECNZ", "execz")])
def test_a_long_branch_skips_its_jump_on_the_opposite_condition(branch, skip):
    insts = (label(0), nops(40000), Inst(f"S_CBRANCH_{branch}", imm=0), END)
    asm = checked(Target("gfx900"), Kernel(insts, labels=1)).asm
    assert re.search(rf"s_cbranch_{skip} (\S+)\n\ts_getpc_b64 s\[2:3\]\n(\S+):\n"
                     r"\ts_add_u32 s2, s2, \(\.L0-\2\)&0xffffffff\n\ts_addc_u32 s3, s3, -1\n"
                     r"\ts_setpc_b64 s\[2:3\]\n\1:\n\ts_endpgm", asm)


@pytest.mark.parametrize("beyond", (0, 1))
def test_the_limits_of_a_short_branch(beyond):
    forward = (Inst("S_BRANCH", imm=0), nops(32767 + beyond), label(0), END)
    backward = (label(0), nops(32767 + beyond), Inst("S_BRANCH", imm=0), END)
    for insts in (forward, backward):
        assert checked(Target("gfx1030"), Kernel(insts, labels=1)).asm.count("s_setpc") == beyond


def test_a_branch_that_another_pushes_out_of_reach():
    insts = (Inst("S_CBRANCH_SCC0", imm=0), Inst("S_CBRANCH_SCC1", imm=1), nops(32763), label(0),
             nops(10), label(1), END)
    assert checked(Target("gfx1100"), Kernel(insts, labels=2)).asm.count("s_setpc") == 2


@pytest.mark.parametrize("kernel, message", [
    (Kernel((Inst("S_BRANCH", imm=0),), labels=1), "never placed"),
    (Kernel((Inst("S_BRANCH", imm=1), label(0)), labels=1), "out of range"),
    (Kernel((label(0), label(0)), labels=1), "placed twice"),
    (Kernel((label(0), nops(40000), Inst("S_BRANCH", imm=0)), labels=1, sgprs=101), "no pair"),
    (Kernel(sgprs=103), "cannot address"), (Kernel(vgprs=257), "cannot address")])
def test_malformed_kernels(kernel, message):
    with pytest.raises(ToolError, match=message):
        build(Target("gfx900"), kernel)


def llvm_occupancies(target, kernels):
    module = ""
    for n, kernel in enumerate(kernels):
        lanes = kernel.workgroup_size[0]
        module += f"""
            define amdgpu_kernel void @k{n}() "amdgpu-flat-work-group-size"="{lanes},{lanes}"
                "amdgpu-lds-size"="{kernel.lds_bytes}" "amdgpu-no-flat-scratch-init"
                "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" {{
              call void asm sideeffect "", "~{{v{kernel.vgprs - 1}}},~{{s{kernel.sgprs - 1}}}"()
              ret void
            }}"""
    features = [f"+wavefrontsize{target.wave}", "-cumode" if kernels[0].wgp_mode else "+cumode"]
    features += ["-xnack"] if target.name.endswith("-") else []
    result = subprocess.run(["llc-22", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={target.chip}",
                             f"-mattr={','.join(features)}"], input=module, text=True,
                            capture_output=True, check=True)
    return [int(waves) for waves in re.findall(r"; Occupancy: (\d+)", result.stdout)]


@pytest.mark.parametrize("target, wgp_mode", [
    (target, wgp_mode) for target in OCCUPANCY_TARGETS for wgp_mode in (False, True)
    if target.major > 9 or not wgp_mode], ids=str)
def test_occupancy_equals_llvms(target, wgp_mode):
    base = Kernel(workgroup_size=(target.wave, 1, 1), sgprs=24, wgp_mode=wgp_mode)
    kernels = [replace(base, vgprs=count) for count in range(1, 257, 4)]
    kernels += [replace(base, sgprs=count) for count in (76, 77, 80, 81, 84, 85, 88, 89, 96, 97,
                                                         100, 101)]
    kernels += [replace(base, workgroup_size=(lanes, 1, 1), lds_bytes=1024 * kib)
                for lanes, kib in itertools.product((1, 64, 96, 128, 192, 256, 704, 1024),
                                                    (0, 1, 5, 20, 33, 64))]
    ours = [build(target, kernel).facts["waves"] for kernel in kernels]
    assert ours == llvm_occupancies(target, kernels)


@pytest.mark.parametrize("chip", RDNA_CHIPS)
def test_each_chip_has_llvms_vgpr_file(chip):
    kernel = Kernel(workgroup_size=(32, 1, 1), vgprs=129)
    assert [build(Target(chip, 32), kernel).facts["waves"]] == llvm_occupancies(Target(chip, 32),
                                                                                [kernel])


@pytest.mark.parametrize("target", OCCUPANCY_TARGETS, ids=str)
def test_vgprs_for_waves_is_the_most_that_allows_them(target):
    def waves_with(vgprs):
        return build(target, Kernel(vgprs=vgprs, workgroup_size=(1, 1, 1))).facts["waves"]

    for waves, vgprs in enumerate(map(int, run_tool("vgprs", *target)), start=1):
        assert waves_with(vgprs) >= waves
        assert vgprs == 256 or waves_with(vgprs + 1) < waves


@pytest.mark.parametrize("kernel, limiter", [
    (Kernel(), "none"), (Kernel(vgprs=25), "vgprs"), (Kernel(sgprs=90), "sgprs"),
    (Kernel(lds_bytes=8192), "lds"), (Kernel(workgroup_size=(1024, 1, 1)), "workgroups")])
def test_occupancy_names_its_limiter(kernel, limiter):
    assert build(Target("gfx900"), kernel).facts["limiter"] == limiter
