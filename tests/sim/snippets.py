"""Makes kernels from a few lines of assembly, for the simulator's own tests.

Instructions are separated by `;` or by lines. A snippet starts with these registers:

    s[0:3]    the scratch descriptor (before gfx11)    s15   the workgroup's number
    s[6:7]    the scratch address (before gfx11)       s16   the wave's scratch offset (likewise)
    s[8:11]   a descriptor of the buffer               v0    the lane's number in its workgroup
    s[12:13]  the address of the buffer                v1    four times that

`<right|wrong>` makes a pair of snippets, and `@` marks the instruction that a report must name.
"""

import ctypes
import functools
import re
import struct
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pytest

from . import library
from .device import Buffer, Device, Statistics
from .elf import Elf
from .kernel import Kernel
from .library import SimError
from .unlinked import Unlinked

BUFFER_BYTES = 1024
STEP_LIMIT = 100_000
DESCRIPTOR_FORMATS = {8: 0x00027fac, 9: 0x00027fac, 10: 0x31016fac, 11: 0x30016fac, 12: 0x30016fac}
CHOICE = re.compile(r"<([^<>|]*)\|([^<>|]*)>")
PROLOGUE = """s_load_dwordx4 s[8:11], s[4:5], 0; s_load_dwordx2 s[12:13], s[4:5], 0
    v_lshlrev_b32 v1, 2, v0"""
GFX12_PROLOGUE = "s_wait_kmcnt 0; s_mov_b32 s15, ttmp9"
S_CODE_END = 0xbf9f0000


@dataclass(frozen=True)
class Target:
    name: str
    wave: int = 64
    #: `.amdhsa_` directives, without that prefix, that differ from the usual ones.
    settings: tuple[tuple[str, int], ...] = ()
    padding_dwords: int = 96

    def __str__(self) -> str:
        return "-".join([self.name, f"wave{self.wave}", *(f"{k}={v}" for k, v in self.settings)])

    @property
    def generation(self) -> int:
        return int(self.name.split(":")[0][3:-2])

    def where(self, **settings: int) -> "Target":
        return Target(self.name, self.wave, (*self.settings, *settings.items()))

    def directives(self) -> str:
        values = {"group_segment_fixed_size": 512, "private_segment_fixed_size": 16,
                  "kernarg_size": 16, "user_sgpr_count": 15, "user_sgpr_kernarg_segment_ptr": 1,
                  "next_free_vgpr": 16, "next_free_sgpr": 40}
        if self.generation >= 11:
            values |= {"user_sgpr_dispatch_ptr": 1, "user_sgpr_queue_ptr": 1,
                       "enable_private_segment": 1}
        else:
            values |= {"user_sgpr_private_segment_buffer": 1, "user_sgpr_flat_scratch_init": 1,
                       "system_sgpr_private_segment_wavefront_offset": 1}
        if self.generation > 9:
            values["wavefront_size32"] = int(self.wave == 32)
        values |= dict(self.settings)
        return "\n".join(f".amdhsa_{key} {value}" for key, value in values.items())


GFX8 = Target("gfx803")
GFX9 = Target("gfx900:xnack-")
GFX9_XNACK = Target("gfx902:xnack+")
GFX10 = Target("gfx1030", 32)
GFX10_WAVE64 = Target("gfx1030")
GFX11 = Target("gfx1100", 32)
GFX11_WAVE64 = Target("gfx1100")
GFX1150 = Target("gfx1150", 32)
GFX12 = Target("gfx1200", 32)
GFX12_WAVE64 = Target("gfx1200")
GENERATIONS = (GFX9, GFX10, GFX11)


def kernel_source(target: Target, name: str, body: str) -> str:
    rest = GFX12_PROLOGUE if target.generation == 12 else "s_waitcnt lgkmcnt(0)"
    code = f"{PROLOGUE}\n{rest}\n{body}\ns_endpgm".replace(";", "\n")
    code = code.replace("@", f".globl {name}.mark\n{name}.mark:\n")
    return f"""
        .text\n.p2align 8\n.globl {name}\n.protected {name}\n{name}:\n{code}
        .rodata\n.p2align 6\n.amdhsa_kernel {name}\n{target.directives()}\n.end_amdhsa_kernel"""


def metadata_source(target: Target, names: Sequence[str]) -> str:
    kernels = ", ".join(
        f"{{.name: {name}, .symbol: {name}.kd, .kernarg_segment_size: 16, "
        ".kernarg_segment_align: 16, .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, "
        f".wavefront_size: {target.wave}, .sgpr_count: 0, .vgpr_count: 0, "
        ".max_flat_workgroup_size: 1024}" for name in names)
    return (f".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels: [{kernels}]\n...\n"
            ".end_amdgpu_metadata\n")


@functools.cache
def code_object(target: Target, **bodies: str) -> Elf:
    source = "\n".join([
        *(kernel_source(target, name, body) for name, body in bodies.items()),
        f".text\n.fill {target.padding_dwords}, 4, {S_CODE_END}",
        metadata_source(target, list(bodies))])
    features = [sign + name for name, sign in re.findall(r":(\w+)([+-])", target.name)]
    features += [f"+wavefrontsize{target.wave}", "-real-true16"]
    return Unlinked(subprocess.run(
        ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={target.name.split(':')[0]}",
         f"-mattr={','.join(features)}", "--amdhsa-code-object-version=5", "-filetype=obj"],
        input=source.encode(), stdout=subprocess.PIPE, check=True).stdout)


class Probe(ctypes.Structure):
    _fields_ = [("primitive_mask", ctypes.c_uint32), ("attributes", ctypes.c_uint32),
                ("parameters", ctypes.c_char_p), ("export_count", ctypes.c_uint32),
                ("exports", ctypes.c_float * 64 * 4 * 8)]


class Snippet:
    def __init__(self, target: Target, elf: Elf, name: str) -> None:
        self.target = target
        self.elf = elf
        self.name = name
        self.kernel = Kernel(elf, name)

    def _buffer(self, device: Device, contents: Sequence[int]) -> tuple[Buffer, bytes]:
        buffer = device.allocate(BUFFER_BYTES, "the buffer")
        buffer.write(struct.pack(f"<{len(contents)}I", *contents))
        return buffer, struct.pack(
            "<QII", buffer.address, BUFFER_BYTES, DESCRIPTOR_FORMATS[self.target.generation])

    def run_as_stage(self, parameters: Sequence[float] = (), attributes: int = 0,
                     primitive_mask: int = 0) -> list[list[list[float]]]:
        """Runs one wave with `parameters` as stage.h has them. Returns [export][source][lane]."""
        device = Device()
        arguments = device.allocate(self._buffer(device, ())[1])
        regions = (library.Region * 2)(*(buffer.region for buffer in device.buffers))
        dispatch = library.Dispatch(regions, 2, arguments.address, lds_bytes=512,
                                    step_limit=STEP_LIMIT, caches=True)
        probe = Probe(primitive_mask, attributes, struct.pack(f"<{len(parameters)}f", *parameters))
        result = library.Result()
        run = library.load().sim_probe
        run.restype = ctypes.c_bool
        if not run(ctypes.c_void_p(self.kernel.program), ctypes.byref(dispatch),
                   ctypes.byref(probe), ctypes.byref(result)):
            raise SimError(result.kind.decode(), result.message.decode())
        return [[source[:self.target.wave] for source in export]
                for export in probe.exports[:probe.export_count]]

    def run(self, contents: Sequence[int] = (), groups: int = 1, waves: int = 1,
            device: Device | None = None, **options: Any) -> tuple[tuple[int, ...], Statistics]:
        """Returns the buffer's dwords, which begin as `contents` and then zeros."""
        device = device or Device()
        buffer, descriptor = self._buffer(device, contents)
        options.setdefault("step_limit", STEP_LIMIT)
        statistics = device.dispatch(
            self.kernel, descriptor, [groups], [waves * self.target.wave], **options)
        return struct.unpack(f"<{BUFFER_BYTES // 4}I", buffer.read()), statistics


def assemble(target: Target, body: str) -> Snippet:
    return Snippet(target, code_object(target, snippet=body), "snippet")


def assemble_pair(target: Target, template: str) -> tuple[Snippet, Snippet]:
    """The right snippet and the wrong one."""
    elf = code_object(
        target, right=CHOICE.sub(r"\1", template), wrong=CHOICE.sub(r"\2", template))
    return Snippet(target, elf, "right"), Snippet(target, elf, "wrong")


def assert_bites(target: Target, template: str, kind: str, message: str, *,
                 as_stage: bool = False, **options: Any) -> None:
    """The right snippet runs, and the wrong one is stopped at its mark with this report."""
    right, wrong = assemble_pair(target, template)

    def run(snippet: Snippet) -> object:
        return snippet.run_as_stage(**options) if as_stage else snippet.run(**options)

    run(right)
    with pytest.raises(SimError, match=re.escape(message)) as caught:
        run(wrong)
    assert caught.value.kind == kind
    assert f" at {wrong.elf.symbol('wrong.mark'):#x}, in wave " in str(caught.value)
