"""Each allocation fails in turn: the library's in library/exhaust.c, the command's in starve.c."""

import itertools
import os
import shutil
import subprocess

import pytest

from cli import FRAGMENT, SCALE, VERTEX, Workshop, crowded
from devices.make import program

BRANCHING = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint totals[64];
uint steps(uint x) {
    uint history[8], n = 0;
    for (; x > 1; n++) {
        history[n % 8] = x;
        switch (x % 3) { case 0: x /= 3; break; case 1: x -= 1; continue; default: return n; }
    }
    return history[data[0] % 8];
}
void main() {
    totals[gl_LocalInvocationIndex] = steps(data[gl_GlobalInvocationID.x]);
    barrier();
    for (int i = 0; i < 4; i++) atomicAdd(data[i], totals[i]);
}
"""
MODULES = {"scale.spv": SCALE, "branching.spv": BRANCHING, "crowded.spv": crowded(8),
           "mesh.vert.spv": VERTEX, "mesh.frag.spv": FRAGMENT}


@pytest.mark.parametrize("case, name", [
    ("plain", "branching.spv"), ("plain", "mesh.vert.spv"), ("plain", "mesh.frag.spv"),
    ("listing", "scale.spv"), ("ir", "scale.spv"), ("spilling", "crowded.spv"),
    ("over-budget", "crowded.spv")])
def test_the_library_returns_an_error_leaks_nothing_and_stays_usable(shop, case, name):
    shop.add(name, MODULES[name])
    run = subprocess.run([program("exhaust-library"), case, shop / name], capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
    assert int(run.stdout) > 50, "the arenas' pages are not tiny"


def starve(shop, arguments, numbers):
    """A run ends with a message and no stray file, or else writes what it would with memory."""
    starved = Workshop(program("starved-spv2gcn"), shop.folder)
    starved.succeed(arguments)
    expected = starved.files()
    refusals = 0
    for number in numbers:
        shutil.rmtree(shop / "out", ignore_errors=True)
        run = starved.run(arguments, env={**os.environ, "FAIL_ALLOCATION": str(number)})
        if b"starved" not in run.output:
            break
        if run.status:
            refusals += 1
            assert run.status in (1, 70) and "memory" in run.errors, (number, run)
            assert "internal error" not in run.errors, (number, run)
            # The shared files leave out a module that failed.
            assert all(content == expected[name] or name in ("out/info", "out/deps")
                       for name, content in starved.files().items()), number
        else:
            assert starved.files() == expected, number
    assert refusals > 10


def test_the_command_ends_with_a_message(shop):
    shop.add("other.spv", SCALE)
    shop.write_state({"pushConstantRanges": [{"offset": 0, "size": 128}]})
    (shop / "options").write_text("-t gfx1030 --pipeline state.json")
    starve(shop, "@options -j2 scale.spv other.spv --emit c --out-dir out --info out/info "
           "-MD -MF out/deps", itertools.count(1))


def test_so_does_spirv_tools(shop):
    """It allocates thousands of times, each in the same way."""
    starve(shop, "-t gfx1030 --validate scale.spv --out-dir out", itertools.count(1, 53))
