"""The middle end's passes. With REFRESH=1 (and no -n), expected text is rewritten for review."""

import os
import random

import pytest

from passes import PIPELINE, run_passes
from passes.cases import MODULE, essentials, read_cases, refresh
from passes.generator import Generator, initial_memory
from passes.interpreter import INTEGER_OPERATIONS, Function, Lane, filled

DIVISIONS = ["udiv", "umod", "sdiv", "srem"]


@pytest.mark.parametrize("case", read_cases(), ids=str)
def test_case(case):
    before = essentials(run_passes(case.text, []))
    after = essentials(run_passes(case.text, case.passes))
    if case.after is None:
        assert after == before
    elif os.environ.get("REFRESH"):
        refresh(case, after)
    else:
        assert after == case.after != before


def effects(text, seed):
    lane = Lane(Function(text), initial_memory(seed))
    lane.run()
    return [*lane.at_barriers, lane.shared_memory()]


@pytest.mark.parametrize("seed", range(int(os.environ.get("PASS_SEEDS", 60))))
@pytest.mark.parametrize("passes", [
    PIPELINE,
    ["promote-private", *PIPELINE, *PIPELINE],
    ["tidy-blocks", "merge-accesses", "finalize", "check-final-form"],
], ids=["once", "repeated", "unsimplified"])
def test_random_program_keeps_its_effects(passes, seed):
    text = Generator(seed).program(callee_count=seed % 2 * 3)
    before, after = run_passes(text, []), run_passes(text, passes)
    for input_seed in range(3):
        assert effects(after, input_seed) == effects(before, input_seed)


def division_program(bits, divisor, optimize, mask=None):
    """Stores the results of the four divisions of the first argument by the second, or by a
    constant. The `mask` is applied to both, which gives them known bits."""
    kind = f"b{bits}"
    lines = [MODULE.replace(" optimize", " optimize" * optimize), "block1:",
             "%1:b32x4 = load _, _ {space=argument invariant align=4}",
             *(f"%{10 + i}:b32 = extract %1, {i}" for i in range(4))]
    for name, low in ((2, 10), (4, 12)):
        lines.append(f"%{name}:b64 = pack64 %{low}, %{low + 1}")
        lines.append(f"%{name + 1}:b64 = and %{name}, {mask or 2**64 - 1}:b64")
        if bits < 64:
            lines.append(f"%{name + 4}:{kind} = trunc %{name + 1}")
    x, y = ("%3", "%5") if bits == 64 else ("%6", "%8")
    for i, op in enumerate(DIVISIONS):
        data = 20 + 4 * i
        lines.append(f"%{data}:{kind} = {op} {x}, {f'{divisor}:{kind}' if divisor else y}")
        if bits == 64:
            lines += [f"%{data + 1}:b32 = trunc %{data}", f"%{data + 2}:b32 = high32 %{data}",
                      f"%{data + 3}:b32x2 = vector %{data + 1}, %{data + 2}"]
            data += 3
        lines.append(f"store 0:b64, _, %{data} {{space=global offset={8 * i} align=8}}")
    return "\n".join([*lines, "return\n"])


def check_division(function, bits, x, y, **floats):
    memory = filled("argument", 0, 0, (x | y << 64).to_bytes(16, "little"))
    memory |= filled("global", 0, 0, bytes(32))
    Lane(function, memory, **floats).run()
    for i, op in enumerate(DIVISIONS):
        result = int.from_bytes(bytes(memory["global", 0, 8 * i + j] for j in range(8)), "little")
        assert result == INTEGER_OPERATIONS[op](bits, x, y) % 2**bits, f"{op} {x}, {y}"


def divisors(bits, chance, count):
    powers = [*range(4), *range(7, bits, 8), bits // 2, bits]
    edges = {(2**power + step) % 2**bits for power in powers for step in range(-3, 4)}
    some = {chance.getrandbits(chance.randint(1, bits)) for _ in range(count)}
    return sorted((edges | some | {14, 28, 100, 2**bits - 7}) - {0})


def dividends(bits, y, chance):
    """A quotient goes wrong first beside the largest multiples of the divisor."""
    top, half = 2**bits - 1, 2**(bits - 1)
    multiples = [y, top - top % y, half - half % y, half + half % y]
    multiples.append(chance.randint(0, top // y) * y)
    near = [multiple + step for multiple in multiples for step in (-1, 0, 1)]
    return {x & top for x in [*near, 0, top, half, half - 1, chance.getrandbits(bits)]}


def lowered(*shape):
    passes = ["lower-division", "finalize", "check-final-form"]
    return Function(run_passes(division_program(*shape), passes))


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize("bits", [32, 64])
def test_division_by_constants(bits, optimize):
    chance = random.Random(bits + optimize)
    for y in divisors(bits, chance, 30):
        function = lowered(bits, y, optimize)
        for x in dividends(bits, y, chance):
            check_division(function, bits, x, y)


@pytest.mark.parametrize("floats", [
    {"reciprocal_error": -1}, {"reciprocal_error": 1},
    {"reciprocal_error": -1, "toward_zero": True}, {"reciprocal_error": 1, "toward_zero": True},
], ids=str)
@pytest.mark.parametrize("bits", [32, 64])
def test_division_by_variables(bits, floats):
    chance = random.Random(f"{bits} {floats}")
    function = lowered(bits, None, floats["reciprocal_error"] > 0)
    for y in divisors(bits, chance, 60):
        for x in dividends(bits, y, chance):
            check_division(function, bits, x, y, **floats)


@pytest.mark.parametrize("bits, known_bits", [(32, 31), (32, 20), (64, 63), (64, 40), (64, 32)])
@pytest.mark.parametrize("y", [None, 7, 14, 1000, 2**19 + 1])
def test_division_of_values_known_to_be_small(bits, known_bits, y):
    chance = random.Random(known_bits)
    function = lowered(bits, y, True, 2**known_bits - 1)
    for divisor in [y] if y else divisors(known_bits, chance, 5):
        for x in dividends(known_bits, divisor, chance):
            check_division(function, bits, x, divisor)


START = "block1:\n%1:b32 = lane_id\n%2:bool = ieq %1, 0:b32\n"


@pytest.mark.parametrize("text, complaint", [
    (START + "return", "is dead"),
    ("block1:\n%1:b32 = udiv 1:b32, 3:b32\nreturn", "not lowered"),
    (START + "branch %2, block2, block3\nblock2:\njump block3\nblock3:\nreturn",
     "another predecessor"),
    (START + "jump block2\nblock2:\nbranch %2, block3, block4\nblock3:\njump block2\n"
     "block4:\nreturn", "leaves its loop"),
    (START + "branch %2, block2, block5\nblock2:\nbranch %2, block3, block4\nblock3:\njump block6\n"
     "block4:\njump block6\nblock5:\n%3:bool = phi %2\njump block6\nblock6:\nreturn", "has a phi"),
    (START + "branch %2, block2, block3\nblock2:\njump block4\nblock3:\nbranch %2, block5, block6\n"
     "block4:\njump block7\nblock5:\njump block7\nblock6:\njump block7\nblock7:\nreturn",
     "is the next block"),
    (START + "branch %2, block2, block3\nblock2:\njump block5\nblock3:\nbranch %2, block4, block6\n"
     "block4:\njump block7\nblock5:\njump block7\nblock6:\njump block7\nblock7:\nreturn",
     "does not dominate"),
])
def test_final_form_checker_objects(text, complaint):
    with pytest.raises(AssertionError, match=complaint):
        run_passes(MODULE + text + "\n", ["check-final-form"])
