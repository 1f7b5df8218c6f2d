"""What each option does to the outputs."""

import json
import os
import re
import subprocess

import pytest

import sim
from cli import FRAGMENT, crowded

COMPILE = "-t gfx1030 scale.spv"
MUCH_LDS = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint table[8192];
void main() { table[data[gl_LocalInvocationIndex]] = 1; barrier(); data[0] = table[data[1]]; }
"""
TILE = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint tile[64];
void main() {
    uint i = gl_LocalInvocationIndex;
    tile[i] = data[i];
    barrier();
    data[i] = tile[63 - i];
}
"""


def test_info_agrees_with_the_code_object(shop):
    info = shop.info(f"{COMPILE} --wave 64 --name scale -o out")
    kernel = sim.Kernel((shop / "out").read_bytes())
    assert {key: info[key] for key in ("schema", "file", "entry", "stage", "target")} == {
        "schema": 1, "file": "scale.spv", "entry": "main", "stage": "compute", "target": "gfx1030"}
    assert info["name"] == kernel.metadata[".name"] == "scale"
    assert info["wave"] == kernel.wave_size == 64
    assert info["workgroup_size"] == kernel.metadata[".reqd_workgroup_size"] == [64, 2, 1]
    assert info["vgprs"] == kernel.metadata[".vgpr_count"]
    assert 4 * info["instructions"] <= info["code_bytes"] <= 12 * info["instructions"]
    assert "COMPUTE_PGM_RSRC1" in info["registers"]


def test_info_describes_the_interface(shop):
    info = shop.info(f"{COMPILE} --spec 7=0x10")
    assert info["bindings"] == [
        {"set": 0, "binding": 1, "type": "uniform_buffer", "count": 1, "offset_bytes": 0,
         "stride_bytes": 16},
        {"set": 2, "binding": 0, "type": "storage_buffer", "count": 2, "offset_bytes": 0,
         "stride_bytes": 16}]
    assert info["pipeline"] == {
        "schema": 1,
        "setLayouts": [
            {"bindings": [{"binding": 1, "descriptorType": "VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER",
                           "descriptorCount": 1}]},
            {"bindings": []},
            {"bindings": [{"binding": 0, "descriptorType": "VK_DESCRIPTOR_TYPE_STORAGE_BUFFER",
                           "descriptorCount": 2}]}],
        "pushConstantRanges": [{"offset": 0, "size": 8}],
        "specializationConstants": [{"constantID": 7, "value": "0x10"}],
        "requiredSubgroupSize": 32, "maxMemoryClause": 15, "functions": []}


def test_info_gives_function_effects(shop):
    functions = {function["name"].partition("(")[0]: function
                 for function in shop.info(COMPILE)["functions"]}
    assert (functions["fetch"]["memory"], functions["fetch"]["control"]) == ("read", ["Pure"])
    assert (functions["main"]["memory"], functions["main"]["control"]) == ("readwrite", [])
    assert (functions["fetch"]["reads"], functions["fetch"]["writes"]) == (["StorageBuffer"], [])
    assert functions["fetch"]["parameters_read"] == [0]
    assert {"Uniform", "PushConstant"} <= set(functions["main"]["reads"])


@pytest.mark.parametrize("kind", ["raw", "asm", "c", "ir", "mir"])
def test_info_is_the_same_for_every_kind_of_output(shop, kind):
    assert shop.info(f"{COMPILE} --emit {kind} -o out") == shop.info(COMPILE)


@pytest.mark.parametrize("name, shown", [(b'"\\\xc3\xa9".spv', '"\\é".spv'),
                                         (b"\xe9.spv", "?.spv")])
def test_info_is_json_whatever_the_file_name(shop, name, shown):
    (shop / "scale.spv").rename(shop / os.fsdecode(name))
    assert shop.info(f"-t gfx900 {os.fsdecode(name)}")["file"] == shown


def test_stats_show_the_figures_of_info(shop):
    run = shop.run(f"{COMPILE} --stats --info -")
    info = json.loads(run.output)
    assert run.errors.encode() == shop.succeed(f"{COMPILE} --stats")
    assert run.errors.splitlines()[1].split() == [str(figure) for figure in (
        32, info["instructions"], info["code_bytes"], info["vgprs"], info["sgprs"], "0+0", 0, 0,
        info["waves_per_simd"], info["occupancy_limiter"], *info["instruction_mix"].values(),
        "scale.spv")]


@pytest.mark.parametrize("target", ["gfx900", "gfx1100", "gfx1200"])
@pytest.mark.parametrize("name", ["scale.spv", "a.frag.spv"])
def test_instruction_mix_counts_the_assembly(shop, target, name):
    kinds = {"wait": "s_wait|s_nop|s_delay|s_clause", "jump": "s_c?branch", "exp": "exp",
             "smem": "s_(buffer_)?load", "salu": "s_", "valu": "v_", "ds": "l?ds_",
             "vmem": "buffer|image|global"}
    shop.add("a.frag.spv", FRAGMENT)
    assembly = shop.succeed(f"-t {target} {name} --emit asm -o -").decode()
    expected = dict.fromkeys(kinds, 0)
    for mnemonic in re.findall(r"^\t([a-z]\w+)", assembly, re.M):
        expected[next(kind for kind, start in kinds.items() if re.match(start, mnemonic))] += 1
    assert shop.info(f"-t {target} {name}")["instruction_mix"] == expected


def test_raw_is_the_text_section(shop):
    shop.succeed(f"{COMPILE} -o out")
    subprocess.run(["llvm-objcopy-22", "--dump-section", ".text=text", "out"], cwd=shop.folder,
                   check=True)
    assert shop.succeed(f"{COMPILE} --emit raw -o -") == (shop / "text").read_bytes()


@pytest.mark.parametrize("language, option, array", [("c", "", "scale_elf"),
                                                     ("c++", "--name blur", "blur")])
def test_c_array_holds_the_elf(shop, language, option, array):
    shop.succeed(f"{COMPILE} {option} --emit c -o shader.h")
    program = ('#include <stdio.h>\n#include "shader.h"\n'
               f"int main(void) {{ return !fwrite({array}, sizeof {array}, 1, stdout); }}\n")
    subprocess.run(["cc", "-Wall", "-Werror", "-x", language, "-", "-o", "dump"], cwd=shop.folder,
                   input=program.encode(), check=True)
    assert subprocess.check_output(shop / "dump") == shop.succeed(f"{COMPILE} {option} -o -")


def test_specialization_reaches_the_code(shop):
    assert b"0x12345" in shop.succeed(f"{COMPILE} --spec 7=74565 --emit asm -o -")


def test_memory_model_reaches_the_code(shop):
    assert b"glc" not in shop.succeed(f"{COMPILE} --emit asm -o -")
    assert b"glc" in shop.succeed(f"{COMPILE} --memory-model vulkan --emit asm -o -")


def test_clause_length(shop):
    def longest_clause(option):
        text = shop.succeed(f"-t gfx1030 crowded.spv {option} --emit asm -o -").decode()
        return max((int(n, 0) + 1 for n in re.findall(r"s_clause (\w+)", text)), default=1)

    shop.add("crowded.spv", crowded(40))
    assert 4 < longest_clause("") <= 15
    assert longest_clause("--max-memory-clause 4") == 4
    assert longest_clause("--max-memory-clause 1") == 1
    assert longest_clause("--max-memory-clause main=4 --max-memory-clause 1") == 4
    assert longest_clause("--max-memory-clause main=4 --max-memory-clause main=2") == 2


def test_lds_dma_can_be_turned_off(shop):
    def uses_dma(options):
        return b" lds" in shop.succeed(f"-t gfx900 tile.spv {options} --emit asm -o -")

    shop.add("tile.spv", TILE)
    assert uses_dma("--lds-dma") and uses_dma("--no-lds-dma --lds-dma")
    assert not uses_dma("--no-lds-dma") and not uses_dma("--lds-dma --no-lds-dma")


def test_budgets_steer_the_compiler(shop):
    shop.add("crowded.spv", crowded(40))
    free = shop.info("-t gfx900 crowded.spv --no-spill")
    assert free["vgprs"] > 40 and free["waves_per_simd"] < 8
    limited = shop.info("-t gfx900 crowded.spv --max-vgprs 24")
    assert limited["vgprs"] <= 24 and limited["spilled_vgprs"] and limited["scratch_bytes"]
    assert shop.info("-t gfx900 crowded.spv --min-waves 8")["waves_per_simd"] >= 8


@pytest.mark.parametrize("budget", ["--max-vgprs 24 --no-spill", "--min-waves 8 --no-spill"])
def test_budget_failure_says_what_the_shader_needs(shop, budget):
    shop.add("crowded.spv", crowded(40))
    free = shop.info("-t gfx900 crowded.spv")
    message = shop.fail(4, f"-t gfx900 crowded.spv {budget} -o out")
    assert f"takes {free['vgprs']} VGPRs and {free['sgprs']} SGPRs " \
        f"({free['waves_per_simd']} waves" in message
    least = int(re.search(r"fits in (\d+) VGPRs", message)[1])
    shop.succeed(f"-t gfx900 crowded.spv --no-spill --max-vgprs {least} -o fits")
    shop.fail(4, f"-t gfx900 crowded.spv --no-spill --max-vgprs {least - 1} -o out")


def test_budget_failure_counts_the_spills_that_no_budget_avoids(shop):
    shop.add("crowded.spv", crowded(300))
    spilled = shop.info("-t gfx900 crowded.spv")["spilled_vgprs"]
    message = shop.fail(4, "-t gfx900 crowded.spv --no-spill -o out")
    assert f"spills {spilled} VGPRs" in message and "fits in" not in message


@pytest.mark.parametrize("arguments, figure", [
    ("crowded.spv --max-vgprs 24 --no-spill", "VGPRs"),
    ("crowded.spv --min-waves 8 --no-spill --emit ir", "VGPRs"),
    ("scale.spv --max-vgprs 1", "VGPRs"),
    ("scale.spv --min-waves 11", "at most 10"),
    ("lds.spv --min-waves 4", "32768"),
])
def test_budget_that_cannot_be_met(shop, arguments, figure):
    shop.add("crowded.spv", crowded(40))
    shop.add("lds.spv", MUCH_LDS)
    (shop / "out").write_bytes(b"old")
    assert figure in shop.fail(4, f"-t gfx900 {arguments} -o out")


def test_print_after(shop):
    passes = shop.succeed("--list-passes").decode().split()
    run = shop.run(f"{COMPILE} --print-after all -o -")
    assert re.findall(r"^; after (.*)", run.errors, re.M) == passes
    assert len(set(passes)) == len(passes)
    assert run.output == shop.succeed(f"{COMPILE} -o -")
    for name, kind in ("divergence", "ir"), ("delays", "mir"):
        text = shop.succeed(f"{COMPILE} --emit {kind} -o -").decode()
        assert shop.run(f"{COMPILE} --print-after {name} -o out").errors == (
            f"; after {name}\n{text}")


def passes_that_run(shop, options):
    run = shop.run(f"{COMPILE} {options} --verify --time-passes -o out")
    assert run.status == 0, run
    return [line.split()[-1] for line in run.errors.splitlines()[:-1]]


def test_time_passes_names_those_that_ran(shop):
    assert passes_that_run(shop, "-O2") == shop.succeed("--list-passes").decode().split()
    assert "clauses" in passes_that_run(shop, "-O0")
    assert "schedule" not in passes_that_run(shop, "-O0")


def test_each_optimization_can_be_disabled(shop):
    every, needed = passes_that_run(shop, "-O2"), passes_that_run(shop, "-O0")
    optional = [name for name in every if name not in needed]
    for name in optional:
        assert passes_that_run(shop, f"--disable-pass {name}") == [
            other for other in every if other != name]
    assert passes_that_run(shop, " ".join(f"--disable-pass={name}" for name in optional)) == needed
