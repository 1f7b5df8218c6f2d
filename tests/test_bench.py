"""The benchmark's arithmetic, and that it runs. No time is judged here."""

import csv
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from bench import report
from bench.comparison import Comparison, Row
from bench.compilers import Measurement
from bench.cycles import Run, stage_rows
from bench.listings import Listing
from bench.mca import estimate_cycles
from bench.processes import Pair
from cli import EMPTY, FRAGMENT, VERTEX
from devices.make import BUILD, ROOT, make
from sweep import Status


def table(text):
    """The last column of the summary, by the first."""
    rows = [line.split("|")[1:-1] for line in text.splitlines() if line.startswith("|")]
    return {row[0].strip(): row[-1].strip() for row in rows[2:]}


def test_each_figure_is_judged_against_its_goal():
    rows = [Row(Path("small.spv"), Measurement(64, 1, 10, 0, 40, 8, 2, 0, stage="compute",
                                               limiter="workgroups"),
                Measurement(64, 4, 40, 3, 160, 9, 3, 0)),
            Row(Path("large.spv"), Measurement(64, 5, 160, 9, 40, 4, 1, 30, stage="vertex"),
                Measurement(64, 500, 80, 10, 40, 16, 0, 20))]
    comparison = Comparison("gfx900", rows, process=Pair(900, 500), threads=Pair(170, 100))
    assert table(report.summary([comparison])) == {
        "Modules": "2",
        "Compile speed": "20.0x met",
        "Compile speed, slowest module": "4.0x **missed**",
        "Instructions": "0.707x met",
        "Instructions, vertex": "2.000x **missed**",
        "Instructions, compute": "0.250x met",
        "Instructions, worst module of 100 or more": "2.000x **missed**",
        "Vector ALU instructions": "0.900x met",
        "Code bytes": "0.500x",
        "Cycles estimated by llvm-mca": "1.500x **missed**",
        "Modules with such an estimate": "1",
        "Modules with lower occupancy": "50.0% **missed**",
        "Modules that spill where ACO does not": "1 **missed**",
        "A whole process over an empty C program": "1.80x met",
        "Speed of `-j2` over `-j1`": "1.70x **missed**"}
    assert "      large 160:80, small 10:40" in report.worst_modules(comparison)


def test_a_listing_is_counted_without_its_labels_and_directives():
    listing = Listing("BB0:\n\t.p2align 8\n\tv_nop   ; 7e000000\n\t(then repeated 2 times)\n"
                      "\ts_endpgm\n\t.amdgpu_pal_metadata\n\tv_not_code\n")
    assert listing.instructions() == ["v_nop"] * 3 + ["s_endpgm"]
    assert listing.vector_alu() == 3


@pytest.mark.parametrize("text, straight", [
    ("\ts_cbranch_execz .L1\n\tv_nop\n.L1:\n", True),
    (".L1:\n\tv_nop\n\ts_cbranch_scc1 .L1\n", False),
    ("BB2:\n\ts_branch BB2   ; bf82ffff\n", False),
    ("\ts_barrier\n", False)])
def test_loops_and_barriers_are_found(text, straight):
    assert Listing(text).runs_straight() == straight


def test_a_batch_gets_the_cycles_that_each_listing_gets_alone():
    load = Listing("\tglobal_load_dword v0, v[0:1], off\n")
    wait = Listing("\ts_waitcnt vmcnt(0)\n\tv_mov_b32 v1, v0\n")
    alone = [estimate_cycles([listing], "gfx1030", 64)[0] for listing in (load, wait)]
    assert alone[0] > alone[1] > 0
    assert estimate_cycles([load, wait, Listing("\tv_unknown\n")], "gfx1030", 64) == [*alone, 0]


def test_modules_are_compared_at_acos_wave_size_and_refusals_are_skipped(shop):
    for program in ("time-spv2gcn", "time-radv", "time-processes", "empty-program"):
        make(f"build/{program}")
    shop.add("one-lane.spv", EMPTY)
    shop.add("mesh.vert.spv", VERTEX)
    shop.add("deeper/mesh.frag.spv", FRAGMENT)
    (shop / "not-a-module.spv").write_bytes(b"text")
    text = subprocess.check_output(
        [sys.executable, "-m", "bench", "--build", BUILD, "--targets", "gfx1030", "--llvm",
         "--out-dir", shop.folder, shop.folder], cwd=ROOT / "tests", text=True)
    assert "4 of 5 modules measured, 1 refused by spv2gcn, 0 failures" in text
    assert [goal.title for goal in report.GOALS if goal.title not in table(text)] == [
        "Instructions, worst module of 100 or more"]
    modules = csv.DictReader((shop / "modules.csv").read_text().splitlines())
    assert {Path(row["module"]).stem: row["wave"] for row in modules} == {
        "mesh.frag": "64", "mesh.vert": "64", "one-lane": "32", "scale": "64"}
    paths = ElementTree.parse(shop / "performance.svg").findall(".//{*}path[@stroke-linecap]")
    assert [path.get("d").count("M") for path in paths] == [1, 1, 2]


def test_simulated_cycles_are_summed_and_compared_by_module():
    runs = [Run("vertex", Status.COMPARED, "", {"gfx900": ours}, {"gfx900": aco})
            for ours, aco in ((1000, 4000), (100, 100))]
    assert [row[1] for row in stage_rows("vertex", runs, ["gfx900"])] == [
        "1,100", "4,100", "0.500x"]
