"""Compiles a litmus program, perhaps damages its assembly, and runs it under many seeds."""

import re
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import sim
from amber.shaders import compile_glsl
from devices import Target, compiler_path
from devices.descriptors import BUFFER_WORD, generation_of
from isa.roundtrip import assemble, run

from .programs import Litmus

THREADS, LINE_BYTES, STEP_LIMIT = 4, 256, 200_000


class Program:
    def __init__(self, litmus: Litmus, target: Target) -> None:
        self.litmus = litmus
        self.target = target

    def compile(self, emit: str) -> bytes:
        command = [str(compiler_path()), *self.target.compiler_options(), *self.litmus.options,
                   "--verify", "--emit", emit, "-", "-o", "-"]
        return subprocess.run(command, input=compile_glsl(self.litmus.glsl()), check=True,
                              stdout=subprocess.PIPE).stdout

    def outcomes(self, elf: bytes, seeds: int) -> Iterator[str]:
        """For each seed, "allowed", "forbidden", or the kind of the simulator's report."""
        device, kernel = sim.Device(), sim.Kernel(elf)
        buffers = [device.allocate(bytes(LINE_BYTES), name) for name in ("outcome", "data", "flag")]
        arguments = bytearray(kernel.descriptor.kernarg_size)
        struct.pack_into("<Q", arguments, 0, self._table(device, buffers, kernel).address)
        for seed in range(seeds):
            for buffer in buffers:
                buffer.write(bytes(LINE_BYTES))
            try:
                device.dispatch(kernel, bytes(arguments), (self.litmus.groups, 1, 1), seed=seed,
                                step_limit=STEP_LIMIT)
            except sim.SimError as error:
                yield error.kind
                continue
            verdicts = struct.unpack_from(f"<{2 * THREADS}I", buffers[0].read())[::2]
            yield {1: "allowed", 2: "forbidden"}[max(verdicts)] if all(verdicts) else "unfinished"

    def _table(self, device: sim.Device, buffers: list[sim.Buffer],
               kernel: sim.Kernel) -> sim.Buffer:
        declared = [buffer for binding, buffer in enumerate(buffers)
                    if f"binding = {binding}" in self.litmus.glsl()]
        word = BUFFER_WORD[generation_of(kernel.processor)]
        return device.allocate(b"".join(struct.pack("<QII", buffer.address, LINE_BYTES, word)
                                        for buffer in declared), "set", writable=False)


def link(asm: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.o").write_bytes(assemble(asm))
        run("ld.lld-22", "-shared", f"{folder}/kernel.o", "-o", f"{folder}/kernel.elf")
        return Path(folder, "kernel.elf").read_bytes()


def without(asm: str, pattern: str) -> Iterator[bytes]:
    """A code object for each match of the pattern, with what its first group matched taken out.

    A wait may guard a register too. So if there is a second group, the first goes after that.
    """
    for match in re.finditer(pattern, asm):
        rest = asm[match.end(1):]
        if match.lastindex == 2:
            rest = f"{match[2]}\n{match[1]}\n{asm[match.end(2):]}"
        yield link(asm[:match.start(1)] + rest)
