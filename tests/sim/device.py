"""Device memory, and dispatches on it."""

import ctypes
import struct
from collections.abc import Sequence
from dataclasses import dataclass

from . import library
from .kernel import Kernel
from .library import SimError

FIRST_BOUNDARY = 0x7000_0000_0000
BOUNDARY_STEP = 2 << 32
KERNARG_ADDRESS = 0x5000_0000_0000
PACKET_ADDRESS = 0x5100_0000_0000
LDS_APERTURE, SCRATCH_APERTURE = 1 << 48, 2 << 48  # as machine.h has them
LINE_BYTES = 64
DEFAULT_STEP_LIMIT = 50_000_000


@dataclass(frozen=True)
class Statistics:
    instructions: int  #: executed, summed over the waves
    cycles: int  #: estimated, summed over the waves
    waves: int
    opcodes: frozenset[str]  #: executed at least once, named as `mnemonics` names them


class Buffer:
    def __init__(self, address: int, data: bytes, name: str, writable: bool) -> None:
        self.address = address
        self.size = len(data)
        # Caches fetch whole lines, so the last one has to exist on the host.
        self._bytes = ctypes.create_string_buffer(data, self.size + LINE_BYTES)
        self.region = library.Region(
            address, self.size, ctypes.addressof(self._bytes), name.encode(), writable)

    def read(self) -> bytes:
        return ctypes.string_at(self._bytes, self.size)

    def write(self, data: bytes, offset: int = 0) -> None:
        if not 0 <= offset <= self.size - len(data):
            raise ValueError("the data does not fit in the buffer")
        ctypes.memmove(ctypes.addressof(self._bytes) + offset, data, len(data))


class Device:
    def __init__(self) -> None:
        self.buffers: list[Buffer] = []

    def allocate(self, data: bytes | int, name: str = "", *, writable: bool = True,
                 address: int | None = None) -> Buffer:
        """A buffer that holds `data`, or that many zero bytes. Reports call it `name`.

        It is 256-byte aligned and far from any other. One of 512 bytes or more straddles a
        multiple of 4 GiB, so that address arithmetic which drops a carry leaves the buffer.
        `address`, a multiple of 64, puts it there instead.
        """
        contents = bytes(data)
        boundary = FIRST_BOUNDARY + BOUNDARY_STEP * len(self.buffers)
        if address is None:
            address = boundary - (len(contents) // 2 & ~255)
        buffer = Buffer(address, contents, name or f"buffer {len(self.buffers)}", writable)
        self.buffers.append(buffer)
        return buffer

    def dispatch(self, kernel: Kernel, kernargs: bytes, groups: Sequence[int],
                 group_size: Sequence[int] | None = None, *, seed: int = 0,
                 step_limit: int = DEFAULT_STEP_LIMIT, caches: bool = True,
                 dynamic_lds_bytes: int = 0, dynamic_stack_bytes: int = 0,
                 unchecked_replay: bool = False, mesa_rules: bool = False,
                 llvm22_rules: bool = False) -> Statistics:
        """Runs `groups` workgroups to their end, or raises `SimError`.

        `group_size` defaults to the metadata's `.reqd_workgroup_size`. `kernargs` is padded with
        zeros to the descriptor's size, and LLVM's hidden size arguments are filled in. `seed`
        decides the garbage, the order of waves and, with `caches`, what is stale and for how
        long. `step_limit` bounds the instructions of all waves together. `unchecked_replay`
        lets a clause that XNACK cannot replay give its wrong result, in place of a report.
        `mesa_rules` is for ACO's code: where Mesa asks less than LLVM, Mesa decides.
        `llvm22_rules` is for LLVM 22's code, which breaks three rules of VOPD.
        """
        counts = three(groups)
        size = three(group_size or kernel.metadata[".reqd_workgroup_size"])
        lds_bytes = kernel.descriptor.group_segment_fixed_size + dynamic_lds_bytes
        scratch_bytes = kernel.descriptor.private_segment_fixed_size + dynamic_stack_bytes
        packet = struct.pack(
            "<HH3HH3IIIQQ16x", 2, 3, *size, 0, *(c * s & 0xffffffff for c, s in zip(counts, size)),
            scratch_bytes, lds_bytes, kernel.address + kernel.descriptor_offset, KERNARG_ADDRESS)
        buffers = [
            Buffer(KERNARG_ADDRESS, kernarg_block(kernel, kernargs, counts, size),
                   "the kernel arguments", False),
            Buffer(PACKET_ADDRESS, packet, "the dispatch packet", False),
            *self.buffers]
        regions = (library.Region * len(buffers))(*(buffer.region for buffer in buffers))
        dispatch = library.Dispatch(
            regions, len(buffers), KERNARG_ADDRESS, PACKET_ADDRESS,
            counts, size, lds_bytes, scratch_bytes, seed, step_limit, caches, unchecked_replay,
            mesa_rules, llvm22_rules)
        result = library.Result()
        if not library.load().sim_run(kernel.program, dispatch, result):
            raise SimError(result.kind.decode(), result.message.decode())
        return Statistics(
            result.instructions, result.cycles, result.waves, library.opcode_names(result))


def three(values: Sequence[int]) -> tuple[int, ...]:
    return (*values, 1, 1)[:3]


def kernarg_block(kernel: Kernel, kernargs: bytes, counts: Sequence[int],
                  size: Sequence[int]) -> bytes:
    declared = kernel.descriptor.kernarg_size or len(kernargs)
    readable = (declared + 63) & ~63
    block = bytearray(kernargs[:readable].ljust(readable, b"\0"))
    if ".args" not in kernel.metadata:
        return bytes(block)
    hidden = {"hidden_grid_dims": 3, "hidden_shared_base": LDS_APERTURE >> 32,
              "hidden_private_base": SCRATCH_APERTURE >> 32}
    for axis, count, lanes in zip("xyz", counts, size):
        hidden |= {f"hidden_block_count_{axis}": count, f"hidden_group_size_{axis}": lanes}
    for argument in kernel.metadata[".args"]:
        if argument[".value_kind"] in hidden:
            start, length = argument[".offset"], argument[".size"]
            block[start:start + length] = hidden[argument[".value_kind"]].to_bytes(length, "little")
    return bytes(block)
