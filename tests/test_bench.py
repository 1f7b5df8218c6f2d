"""The benchmark's arithmetic, and that it runs. No time is judged here."""

import subprocess
import sys

from bench import report
from bench.compilers import Measurement
from cli import EMPTY
from devices.make import BUILD, ROOT, make


def test_means_are_geometric_and_skip_what_a_peer_lacks():
    rows = [{"ours": Measurement(64, 1, 10, 40, 8, 0), "X": Measurement(64, 2, None, 160, 8, 3)},
            {"ours": Measurement(64, 5, 10, 40, 4, 1), "X": Measurement(64, 160, None, 40, 16, 0)},
            {"ours": Measurement(64, 999, 10, 40, 4, 50)}]
    assert [line.strip() for line in report.comparison(rows, "X").splitlines()] == [
        "against X, geometric means over 2 modules:", "8.00x its compile speed",
        "0.500x its code bytes", "0.500x its waves/SIMD", "1 registers spilled in all, to its 3"]


def test_each_module_is_compared_at_the_peers_wave_size(shop):
    make("build/time-spv2gcn")
    make("build/time-radv")
    shop.add("one-lane.spv", EMPTY)
    text = subprocess.check_output([sys.executable, "-m", "bench", "--build", BUILD, shop.folder],
                                   cwd=ROOT / "tests", text=True)
    rows = [line.split() for line in text.splitlines()[2:4]]
    assert {row[-1]: row[0] for row in rows} == {"one-lane": "32", "scale": "64"}
    assert "against ACO, geometric means over 2" in text
    assert "against LLVM, geometric means over 2" in text
