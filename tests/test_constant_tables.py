"""Arrays that only ever hold a constant are read from beside the code."""

import numpy as np
import pytest

import lanes
from devices import Target
from isa import check_roundtrip
from lanes import GPUS, INDEX, WORDS, check
from scenes import shader, without_inlining

SQUARES = np.arange(21) ** 2 * 0x10001
BYTES = np.arange(11) * 23 % 256
PAIRS = np.arange(1400).reshape(-1, 2) * 0x9e3779b1 % 2**32


def listed(form, values):
    return ", ".join(form.format(*np.atleast_1d(value)) for value in values)


TABLES = f"""
    const uint squares[] = {{ {listed("{}u", SQUARES)} }};
    const uint8_t bytes[] = {{ {listed("uint8_t({})", BYTES)} }};
    const uvec2 pairs[] = {{ {listed("uvec2({}u, {}u)", PAIRS)} }};
    struct Record {{ uint16_t small; uint64_t large; bool odd; mat2 turn; }};
    const Record records[] = {{ {listed(
        "Record({0}1us, 0x{0}00000007ul, {0} % 2 == 1, mat2(1, 2, 3, {0}))", range(1, 4))} }};
    uint global[] = {{ {listed("{}u", SQUARES + 1)} }};
    layout(push_constant) uniform Push {{ uint three; }};
    uint square(uint at) {{ return squares[at] + global[at]; }}
    uint pick(uint from[21], uint at) {{ return from[at]; }}
    uint sum() {{ uint all = 0; for (int n = 0; n < 11; n++) all += bytes[n]; return all; }}
    uint changed() {{ uint copy[] = squares; copy[i % 4] = 5; return copy[i / 16]; }}
    void refill(inout uint to[21]) {{ if (i < 5) to = uint[]({listed("{}u", SQUARES + 3)}); }}
    uint lent[] = squares;
    uint refilled() {{ refill(lent); return lent[i % 21]; }}
    const mat4 grid = mat4({listed("{}", range(16))});
    uint either() {{ uint copy[] = squares; if (i < 9) copy = uint[]({listed("{}u", SQUARES + 2)});
                     return copy[i % 21]; }}"""
EXPECTED = {
    "squares[i % 21]": SQUARES[INDEX % 21],
    "squares[three] + squares[three + 1]": SQUARES[3] + SQUARES[4],
    "squares[x]": SQUARES[np.minimum(WORDS, 20)],
    "squares[2 - int(three)]": SQUARES[20],
    "bytes[i % 11] + uint(bytes[three])": BYTES[INDEX % 11] + BYTES[3],
    "pairs[699 - i].y ^ pairs[three].x": PAIRS[699 - INDEX, 1] ^ PAIRS[3, 0],
    "pairs[i + 600][i & 1]": PAIRS[INDEX + 600, INDEX & 1],
    "records[i % 3].small": INDEX % 3 * 10 + 11,
    "records[i % 3].large >> 31": INDEX % 3 * 2 + 2,
    "records[i % 3].odd": INDEX % 3 != 1,
    "records[three - 1].turn[i & 1].y": 2 + INDEX % 2,
    "square(i % 21)": 2 * SQUARES[INDEX % 21] + 1,
    "pick(global, i % 21)": SQUARES[INDEX % 21] + 1,
    "sum()": BYTES.sum(),
    "changed()": np.where(INDEX % 4 == INDEX // 16, 5, SQUARES[INDEX // 16]),
    "refilled()": SQUARES[INDEX % 21] + 3 * (INDEX < 5),
    "grid[i % 4][i / 16]": INDEX % 4 * 4 + INDEX // 16,
    "either()": SQUARES[INDEX % 21] + 2 * (INDEX < 9),
}
THREE = (3).to_bytes(4, "little")


@pytest.mark.parametrize("gpu", GPUS, ids=str)
def test_values(gpu):
    check(gpu.open(), EXPECTED, TABLES, push_constants=THREE)


@pytest.mark.parametrize("stage, gpu", [("compute", Target("gfx1200", 32)),
                                        ("vertex", Target("gfx900", 64)),
                                        ("fragment", Target("gfx1100", 64))], ids=str)
def test_values_in_called_functions(stage, gpu, monkeypatch):
    monkeypatch.setattr(lanes, "shader", lambda *parts: without_inlining(shader(*parts)))
    check(gpu.open(), EXPECTED, TABLES, push_constants=THREE, stage=stage)


def add_reader(shop, expression):
    source = f"""layout(local_size_x = 64) in;
        layout(binding = 0) buffer Results {{ uint results[]; }}; uint i; {TABLES}
        const int same[] = {{ {listed("{}", SQUARES)} }};
        const uint few[] = {{ 3, 1, 4, 1, 5, 9, 2, 6 }};
        void main() {{ i = gl_LocalInvocationIndex; results[i] = {expression}; }}"""
    (shop / "table.spv").write_bytes(
        shader("compute", source, "EXT_shader_explicit_arithmetic_types").spirv)


@pytest.mark.parametrize("expression, table_bytes, vector_accesses", [
    ("squares[i]", 96, 2), ("squares[three]", 96, 1), ("squares[i] + same[i + 1]", 96, 3),
    ("global[i] + bytes[i]", 112, 3), ("sum()", 0, 1), ("few[i]", 0, 1)])
def test_what_is_kept(shop, expression, table_bytes, vector_accesses):
    add_reader(shop, expression)
    info = shop.info("-t gfx1030 --verify table.spv -o table.elf")
    assert (info["table_bytes"], info["scratch_bytes"], info["instruction_mix"]["vmem"]) == (
        table_bytes, 0, vector_accesses)


@pytest.mark.parametrize("options", ["-t gfx900", "-t gfx1100 --wave 64 --abi pal", "-t gfx1200"])
def test_assembly_and_raw_code_hold_the_tables(shop, options):
    add_reader(shop, "squares[i] + bytes[i]")
    command = f"{options} table.spv -o -"
    check_roundtrip(shop.succeed(f"{command} --emit asm").decode(), shop.succeed(command))
    assert SQUARES.astype("<u4").tobytes() in shop.succeed(f"{command} --emit raw")
