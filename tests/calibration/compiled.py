"""Runs LLVM's code for kernels/*.cl in the simulator, with every check on, against the host."""

import ctypes
import functools
import random
import struct
from pathlib import Path

import msgpack

import sim
from sim.elf import Elf

from . import llvm, workgroups
from .datatypes import TYPES, ones
from .targets import Outcome

KERNELS = Path(__file__).parent / "kernels"
#: A build is a file with clang's options. This one includes the others that hold functions.
FUNCTIONS = "functions.cl"
#: At -O0 every value is spilled, lane masks too.
SPILLING_BUILD = "flow.cl -O0"
#: For gfx803 that is wrong code: to make a flat pointer to its stack, a called function of LLVM 22
#: loads the aperture from address 0xc0. So it gets only the register allocators of -O0.
GFX8_SPILLING_BUILD = "flow.cl -mllvm -optimize-regalloc=0 " + " ".join(
    f"-mllvm -{bank}-regalloc=fast" for bank in ("sgpr", "wwm", "vgpr"))
#: Shader compilers reduce across a wave with DPP, where LLVM's default is a loop. CU mode has its
#: own fences.
WORKGROUP_BUILDS = ["workgroups.cl",
                    "workgroups.cl -mcumode -mllvm -amdgpu-atomic-optimizer-strategy=DPP"]
#: `struct sample` and MAX_RESULTS of kernels/function.h.
SAMPLE_TYPES = [name for name in ("u64", "f64", "f32", "f16") for _ in range(3)]
SAMPLE_LAYOUT = "<6Q3I3H6x"
MAX_RESULTS = 96
SAMPLES = {"vector": 512, "scalar": 64}


def random_operand(rng, name):
    """Leaves out two kinds of value whose results neither C nor AMD's manuals fix.

    One is a signalling NaN, for its minimum. The other is a double whose significand is all ones:
    LLVM's Newton iteration for its reciprocal ends on a tie, which the last bit of v_rcp_f64's
    estimate decides.
    """
    kind = TYPES[name]
    bits = rng.choice(kind.edges) if rng.random() < 0.3 else kind.random(rng)
    if name == "f64" and not ~bits & ones(kind.fraction_bits):
        return bits - 1
    is_nan = name[0] == "f" and bits & ~kind.sign > kind.infinity
    return bits | kind.quiet if is_nan else bits


@functools.cache
def samples():
    rng = random.Random(0)
    rows = ([random_operand(rng, name) for name in SAMPLE_TYPES] for _ in range(SAMPLES["vector"]))
    return b"".join(struct.pack(SAMPLE_LAYOUT, *row) for row in rows)


@functools.cache
def host_library():
    return llvm.compile_for_host(KERNELS / FUNCTIONS)


@functools.cache
def host_results(function, count):
    results = ctypes.create_string_buffer(8 * MAX_RESULTS * count)
    host_library()[f"{function}_host"](samples(), results, count)
    assert any(results.raw), f"{function} stores nothing"
    return results.raw


def describe_function_fault(got, wanted):
    pairs = zip(memoryview(got).cast("Q"), memoryview(wanted).cast("Q"))
    index, (mine, theirs) = next((n, pair) for n, pair in enumerate(pairs) if pair[0] != pair[1])
    sample = list(struct.iter_unpack(SAMPLE_LAYOUT, samples()))[index // MAX_RESULTS]
    return (f"result {index % MAX_RESULTS} is {mine:#x}, not {theirs:#x}, for the sample "
            + " ".join(map(hex, sample)))


def describe_workgroup_fault(got, wanted):
    pairs = enumerate(zip(memoryview(got).cast("I"), memoryview(wanted).cast("I")))
    return next(f"dword {n} is {mine:#x}, not {theirs:#x}"
                for n, (mine, theirs) in pairs if mine != theirs)


def run_kernel(name, kernel, data, groups, wanted, describe, seed=0):
    device = sim.Device()
    given = device.allocate(data, "in", writable=False)
    output = device.allocate(len(wanted), "out")
    try:
        statistics = device.dispatch(
            kernel, struct.pack("<QQ", given.address, output.address), [groups], seed=seed,
            llvm22_rules=True)
    except sim.SimError as error:
        return Outcome(name, str(error))
    got = output.read()
    return Outcome(name, "" if got == wanted else describe(got, wanted), statistics.opcodes)


def kernel_names(elf):
    return [kernel[".name"]
            for kernel in msgpack.unpackb(Elf(elf).metadata_note())["amdhsa.kernels"]]


def run_functions(target, build):
    file, *options = build.split()
    elf = llvm.compile_for_gpu(target, KERNELS / file, options)
    for name in kernel_names(elf):
        function, _, unit = name.rpartition("_")
        kernel = sim.Kernel(elf, name)
        groups = SAMPLES[unit] // kernel.metadata[".reqd_workgroup_size"][0]
        yield run_kernel(f"{name} in {build}", kernel, samples(), groups,
                         host_results(function, SAMPLES[unit]), describe_function_fault)


def dwords(values, count):
    return struct.pack(f"<{len(values)}I", *(v & ones(32) for v in values)).ljust(4 * count, b"\0")


def run_workgroups(target, build):
    file, *options = build.split()
    elf = llvm.compile_for_gpu(target, KERNELS / file, options)
    references = {reference.__name__: reference for reference in workgroups.REFERENCES}
    count = workgroups.GROUPS * workgroups.GROUP_SIZE
    for name in kernel_names(elf):
        kernel = sim.Kernel(elf, name)
        for seed in (1, 2):
            rng = random.Random(seed)
            values = [rng.getrandbits(32) for _ in range(count)]
            yield run_kernel(f"{name} in {build}", kernel, dwords(values, count), workgroups.GROUPS,
                             dwords(references[name](values, target.wave), count),
                             describe_workgroup_fault, seed)


@functools.cache
def run(target):
    builds = [FUNCTIONS, GFX8_SPILLING_BUILD if target.generation == 8 else SPILLING_BUILD]
    return [*(outcome for build in builds for outcome in run_functions(target, build)),
            *(outcome for build in WORKGROUP_BUILDS for outcome in run_workgroups(target, build))]
