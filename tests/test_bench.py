"""The benchmark's arithmetic, and that it runs. No time is judged here."""

import re
import subprocess
import sys

from bench import report
from bench.compilers import Measurement
from cli import EMPTY, FRAGMENT, VERTEX
from devices.make import BUILD, ROOT, make


def test_means_are_geometric_and_skip_what_a_peer_lacks():
    rows = [{"ours": Measurement(64, 1, 10, 40, 8, 0, stage="compute"),
             "X": Measurement(64, 2, None, 160, 8, 3)},
            {"ours": Measurement(64, 5, 10, 40, 4, 1, stage="vertex"),
             "X": Measurement(64, 160, None, 40, 16, 0)},
            {"ours": Measurement(64, 999, 10, 40, 4, 50, stage="fragment")}]
    assert [" ".join(line.split()) for line in report.comparison(rows, "X").splitlines()[1:]] == [
        "modules compile speed instructions code bytes waves/SIMD spills",
        "vertex 1 32.000x - 1.000x 0.250x 1 : 0",
        "compute 1 2.000x - 0.250x 1.000x 0 : 3",
        "all 2 8.000x - 0.500x 0.500x 1 : 3"]


def test_each_module_is_compared_at_the_peers_wave_size(shop):
    make("build/time-spv2gcn")
    make("build/time-radv")
    shop.add("one-lane.spv", EMPTY)
    shop.add("mesh.vert.spv", VERTEX)
    shop.add("mesh.frag.spv", FRAGMENT)
    text = subprocess.check_output([sys.executable, "-m", "bench", "--build", BUILD, shop.folder],
                                   cwd=ROOT / "tests", text=True)
    rows = [line.split() for line in text.splitlines()[2:6]]
    assert {row[-1]: row[0] for row in rows} == {
        "mesh.frag": "64", "mesh.vert": "64", "one-lane": "32", "scale": "64"}
    assert re.findall(r"^(against \w+|[a-z]+ +\d+)", re.sub(" +", " ", text), re.M) == [
        line for peer in ("ACO", "LLVM")
        for line in (f"against {peer}", "vertex 1", "fragment 1", "compute 2", "all 4")]
