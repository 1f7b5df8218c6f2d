"""Sorts real keys with the corpus's radix sort, which is Fuchsia's as Mesa ships it.

It sorts 64-bit items by their top bytes, lowest first. One kernel counts every byte's digits, one
turns the counts into offsets, and one scatter for each byte moves the items between two buffers.
A scatter's workgroups pass running totals to each other through memory while they run.
Lavapipe can run it too, but takes over a minute to compile it, so it is not among the targets.
"""

import functools
import re
import struct
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from devices import TARGETS, Shader

GROUP_SIZE = 256
ROWS = 14
BLOCK_ITEMS = GROUP_SIZE * ROWS
ITEM_BYTES = 8
HISTOGRAM_BYTES = 256 * 4
# The ids of the specialization constants, for the histogram, the prefix and the scatter.
GROUP_SIZE_IDS, SUBGROUP_LOG2_IDS, ROWS_IDS = (2, 5, 7), (3, 6, 8), (4, 9)
WAVE64 = [target for target in TARGETS if target.wave == 64]


def role(path):
    """The files are named by a hash that changes with each build of Mesa, so this reads them."""
    spirv = path.read_bytes()
    for name in "histogram", "prefix":
        if f"rs_push_{name}\0".encode() in spirv:
            return name
    if b"rs_push_scatter\0" not in spirv:
        return None
    code = subprocess.run(["spirv-dis", path], capture_output=True, text=True, check=True).stdout
    # The digit comes from one dword of the item, and the last address fetched is the output's.
    dword = re.search(r"OpAccessChain \S+ %indexable \S+ %uint_([01])", code)[1]
    output = re.findall(r"OpAccessChain %_ptr_PushConstant_ulong .* %int_(\d)", code)[-1]
    return "scatter", int(dword), int(output)


@functools.cache
def modules(corpus):
    found = {role(path): path.read_bytes() for path in corpus.glob("libvulkan_radeon-*.comp.spv")}
    found.pop(None, None)
    assert len(found) == 6, f"{corpus} lacks part of the radix sort; it has {list(found)}"
    return found


def sort(device, corpus, items, passes):
    settings = {**dict.fromkeys(GROUP_SIZE_IDS, GROUP_SIZE), **dict.fromkeys(ROWS_IDS, ROWS),
                **dict.fromkeys(SUBGROUP_LOG2_IDS, device.subgroup_size.bit_length() - 1)}
    specialization = tuple((key, np.int32(value)) for key, value in settings.items())

    def run(name, groups, layout, *arguments):
        device.dispatch(Shader(modules(corpus)[name], specialization=specialization),
                        groups=(groups, 1, 1), push_constants=struct.pack(layout, *arguments))

    blocks = -(-len(items) // BLOCK_ITEMS)
    padded = np.full(blocks * BLOCK_ITEMS, 2**64 - 1, np.uint64)
    padded[:len(items)] = items
    buffers = [device.buffer(padded, "even"), device.buffer(np.zeros_like(padded), "odd")]
    histograms = device.buffer(bytes(ITEM_BYTES * HISTOGRAM_BYTES), "histograms")
    # A ticket counter for each pass, then a histogram for each workgroup.
    partitions = device.buffer(bytes(ITEM_BYTES * 4 + blocks * HISTOGRAM_BYTES), "partitions")

    run("histogram", blocks, "<QQI", histograms.address, buffers[0].address, passes)
    run("prefix", passes, "<Q", histograms.address)
    for step, byte in enumerate(range(ITEM_BYTES - passes, ITEM_BYTES)):
        run(("scatter", byte // 4, 1 - step % 2), blocks, "<QQQQI", buffers[0].address,
            buffers[1].address, partitions.address, histograms.address + byte * HISTOGRAM_BYTES,
            byte % 4 * 8)
    return buffers[passes % 2].array(np.uint64)[:len(items)]


@pytest.mark.parametrize("target", [*WAVE64, replace(WAVE64[1], optimize=False)], ids=str)
def test_radix_sort(corpus, target):
    """Six passes use all four scatters. The unsorted low bytes show that the sort is stable."""
    rng = np.random.default_rng(4)
    keys = rng.integers(2**48, size=2 * BLOCK_ITEMS + 500, dtype=np.uint64)
    keys[::3] = rng.choice(keys[:40], len(keys[::3]))
    items = keys << np.uint64(16) | rng.integers(2**16, size=len(keys), dtype=np.uint64)
    np.testing.assert_array_equal(sort(target.open(), corpus, items, passes=6),
                                  items[keys.argsort(kind="stable")])
