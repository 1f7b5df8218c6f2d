"""Writes a trial as an Amber script, ready to be kept in tests/cases/."""

import textwrap
from collections.abc import Iterator

from .check import ENVIRONMENT, Trial
from .evaluate import initial_cells
from .listing import listing
from .tree import ADDRESSED, BUFFERS, Lanes, Memory, Space


def data_buffer(name: str, cells: Lanes) -> Iterator[str]:
    head = f"BUFFER {name} DATA_TYPE uint{cells.itemsize * 8}"
    if cells.min() == cells.max():
        yield f"{head} SIZE {cells.size} FILL {cells.min()}"
    else:
        yield f"{head} DATA"
        yield from textwrap.wrap(" ".join(map(str, cells.ravel())), 100)
        yield "END"


def binding(memory: Memory, number: int) -> str:
    if memory.space is Space.PUSH:
        return f"  BIND BUFFER {memory.name} AS push_constant"
    name = f"{memory.name}_address" if memory.space in ADDRESSED else memory.name
    use = "storage" if memory.space is Space.STORAGE else "uniform"
    return f"  BIND BUFFER {name} AS {use} DESCRIPTOR_SET 0 BINDING {number}"


def script_lines(trial: Trial, wave: int) -> Iterator[str]:
    program, expected = trial.program, trial.expected(wave)
    yield "#!amber"
    yield textwrap.indent(listing(program), "# ")
    if any(trial.expected(other)[memory].tobytes() != cells.tobytes()
           for other in (8, 32, 64) for memory, cells in expected.items()):
        yield f"\nSUBGROUP_SIZE {wave}"
    yield f"\nSHADER compute shader SPIRV-ASM TARGET_ENV {ENVIRONMENT}\n{trial.assembly}END\n"
    bound = {number: memory for number, memory in enumerate(program.memories)
             if memory.space in (*BUFFERS, Space.PUSH)}
    for memory in bound.values():
        yield from data_buffer(memory.name, initial_cells(program, memory))
        if memory.space in ADDRESSED:
            yield f"BUFFER {memory.name}_address ADDRESS_OF {memory.name}"
    for memory, cells in expected.items():
        yield from data_buffer(f"{memory.name}_expected", cells)
    yield "\nPIPELINE compute pipeline\n  ATTACH shader"
    yield from (binding(memory, number) for number, memory in bound.items())
    yield f"END\n\nRUN pipeline {program.groups} 1 1\n"
    yield from (f"EXPECT {memory.name} EQ_BUFFER {memory.name}_expected" for memory in expected)


def amber_script(trial: Trial, wave: int) -> str:
    return "\n".join(script_lines(trial, wave)) + "\n"
