"""Folded addresses, and accesses that are merged or paired, give what the program asks for."""

import os
import random
import re
import struct

import numpy as np
import pytest

from devices import Binding
from lanes import GPUS, INDEX, LANES, WORDS, check
from scenes import shader

ONE = (1).to_bytes(4, "little")
BEFORE = np.append(0, WORDS[:-1])
SEEDS = range(int(os.environ.get("ACCESS_SEEDS", 1)))


@pytest.mark.parametrize("gpu", GPUS, ids=str)
def test_index_sums_that_wrap(gpu):
    """In lane 0, each index starts at -1."""
    check(gpu.open(), {
        "words[a + 1] ^ words[a + 1 + (i < 63 ? 1 : 0)]": WORDS ^ np.append(WORDS[1:], WORDS[-1]),
        "guarded(b)": BEFORE ^ WORDS,
        "discarded(c + 1)": BEFORE ^ WORDS,
        "pair(d & ~1u)": WORDS[INDEX & ~1] - WORDS[INDEX | 1],
    }, """layout(push_constant) uniform Push { uint one; };
        uint guarded(uint k) { uint v = 0; if (k < 64) v = words[k]; return v ^ words[k + 1]; }
        uint discarded(uint k) { return (k > 0 ? words[k - 1] : 0) ^ words[k]; }
        uint pair(uint k) { return words[k + 2] - words[k + 3]; }""",
        prologue="uint a = i - one, b = i - one * one, c = i - (one & 7), d = i - 2 * one;",
        push_constants=ONE)


@pytest.mark.parametrize("gpu", GPUS, ids=str)
def test_address_sums_that_carry(gpu):
    """The address starts 8 GiB too low, and two terms of 32 bits make that up."""
    device = gpu.open()
    words = device.buffer(WORDS)
    check(device, {
        "Word(low + (most - 4 * i) + most + 8).value": WORDS[63 - INDEX],
        "Word(low + (most - 4 * i) + (most - 252) + (8 + 4 * i)).value": WORDS[0],
    }, """layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
        layout(push_constant) uniform Push { uint64_t low; uint most; };""",
        ["EXT_buffer_reference"],
        push_constants=struct.pack("<QI", (words.address + 252 - 2**33) % 2**64, 2**32 - 4))


# The type and the element of each array, and the places at which no two lanes meet.
ARRAYS = {
    "bytes": ("uint8_t", "bytes[8 * at + {}]", range(8)),
    "chars": ("int8_t", "chars[6 * at + {}]", range(6)),
    "halves": ("uint16_t", "halves[6 * at + {}]", range(6)),
    "shorts": ("int16_t", "shorts[6 * i + {}]", range(6)),
    "near": ("uint", "near[i * 7 + {}]", (0, 2, 3, 6)),
    "apart": ("uint", "apart[at + {}]", (0, 64, 128, 320, 1024, 1088)),
    "wide": ("uint64_t", "wide[at + {}]", (0, 64, 192, 300)),
    "far": ("uint", "far.items[at + {}]", (0, 511, 600, 1023, 1100, 1535, 1600, 3000, 9000)),
}
DECLARATIONS = """layout(binding = 0) buffer Bytes { uint8_t bytes[]; };
    layout(binding = 1) buffer Chars { int8_t chars[]; };
    layout(binding = 2) buffer Halves { uint16_t halves[]; };
    shared int16_t shorts[6 * 64]; shared uint near[7 * 64], apart[1152]; shared uint64_t wide[400];
    layout(buffer_reference) buffer Far { uint items[]; };
    layout(push_constant) uniform Push { Far far; uint one; };"""


def shuffled_accesses(seed):
    """Fills each array and then reads and writes it in any order. Gives GLSL and each result."""
    rng = random.Random(seed)
    statements, expected = [], {}
    for name, (kind, element, places) in ARRAYS.items():
        dtype = np.dtype(kind.removesuffix("_t").replace("uint", "uint32", kind == "uint"))
        held = {}
        steps = [(True, place) for place in rng.sample(places, len(places))]
        steps += [(rng.random() < 0.3, rng.choice(places)) for _ in range(2 * len(places))]
        digest = np.zeros(LANES, np.uint32)
        statements.append(f"uint {name}_digest = 0;")
        for stores, place in [*steps, (None, None), *((False, place) for place in places)]:
            if stores:
                factor = rng.getrandbits(32)
                held[place] = (WORDS * np.uint32(factor)).astype(dtype)
                statements.append(f"{element.format(place)} = {kind}(x * {factor}u);")
            elif place is None:
                statements.append("memoryBarrier(); barrier();")
            else:
                digest = digest * np.uint32(33) + held[place].astype(np.uint32)
                statements.append(f"{name}_digest = {name}_digest * 33 + "
                                  f"uint({element.format(place)});")
            if rng.random() < 0.1:
                statements.append("memoryBarrier();")
        expected[f"{name}_digest"] = digest
    return "uint at = i * one;" + "\n".join(statements), expected


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("gpu", GPUS[1:], ids=str)
def test_shuffled_accesses(gpu, seed):
    device = gpu.open()
    prologue, expected = shuffled_accesses(f"{gpu} {seed}")
    bindings = [Binding(device.buffer(np.zeros(3 * LANES, np.uint32)), n) for n in range(3)]
    far = device.buffer(np.zeros(9100, np.uint32))
    check(device, expected, DECLARATIONS, ["EXT_buffer_reference"], prologue=prologue,
          bindings=bindings, push_constants=far.address.to_bytes(8, "little") + ONE)


@pytest.mark.parametrize("body, opcodes", [
    ("halves[2 * at] = uint16_t(at); halves[2 * at + 1] = 7us;", "buffer_store_dword"),
    ("halves[at] = uint16_t(at); halves[at + 1] = 7us;", "buffer_store_short buffer_store_short"),
    ("halves[0] = uint16_t(bytes[4 * at] + bytes[4 * at + 3]);",
     "buffer_load_dword buffer_store_short"),
    ("far.items[0] = chars[at];", "buffer_load_sbyte global_store_dword"),
    ("far.items[0] = near[at] + near[at + 9];", "ds_read2_b32 global_store_dword"),
    ("barrier(); apart[at] = apart[at + 1024] = at; barrier(); bytes[0] = uint8_t(apart[3]);",
     "ds_write2st64_b32 ds_read_b32 buffer_store_byte")])
def test_instructions(shop, body, opcodes):
    spirv = shader("compute", f"""layout(local_size_x = 64) in; {DECLARATIONS}
        void main() {{ uint at = gl_LocalInvocationIndex * one; {body} }}""",
                   "EXT_shader_explicit_arithmetic_types", "EXT_buffer_reference").spirv
    listing = shop.succeed("-t gfx900 - --emit asm -o -", spirv).decode()
    assert re.findall(r"^\t((?:buffer|global|ds)_\w+)", listing, re.M) == opcodes.split()


@pytest.mark.parametrize("second, vector_accesses", [("readonly", 1), ("", 2)])
def test_views_of_a_binding_are_invariant_if_none_is_writable(shop, second, vector_accesses):
    (shop / "views.spv").write_bytes(shader("compute", f"""layout(local_size_x = 64) in;
        layout(binding = 0) readonly buffer Words {{ uint words[]; }};
        layout(binding = 0) {second} buffer Pairs {{ uvec2 pairs[]; }};
        layout(binding = 1) buffer Results {{ uint results[]; }};
        void main() {{ results[gl_LocalInvocationIndex] = words[0] + pairs.length(); }}""").spirv)
    info = shop.info("-t gfx1030 views.spv -o views.elf")
    assert info["instruction_mix"]["vmem"] == vector_accesses
