"""The machine verifier holds instructions to their memory operands."""

import subprocess

import pytest

from backend import Code, compute
from devices.make import program

MODULE = ("tile[i] = a[i]; barrier(); b[i] = tile[127 - i];", "shared uint tile[128];", (128,))


@pytest.mark.parametrize("damage, complaint", [
    ("nothing", "valid"),
    ("dma-with-one-operand", "LDS DMA has two memory operands"),
    ("dma-that-only-writes", "LDS DMA has two memory operands"),
    ("load-without-operand", "an access has one memory operand"),
    ("load-that-writes", "an access has one memory operand"),
    ("wrong-space", "in a space that the opcode reaches"),
    ("blanket-ordering", "ordered by its memory operands alone"),
    ("scalar-load-of-written-memory", "a scalar load reads memory that nothing writes"),
    ("use-before-def", "defined before it is used"),
])
def test_verdict(damage, complaint):
    ir = Code(compute(*MODULE), "gfx900").emit("--emit", "ir", "-o", "-")
    verdict = subprocess.run([program("mir-damage"), damage], input=ir, text=True, check=True,
                             stdout=subprocess.PIPE).stdout
    assert complaint in verdict
