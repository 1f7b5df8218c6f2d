"""Our bits, waits and invalidates beside LLVM's, for each operation, ordering, scope and target.

Both compilers are stopped after their legalizers, before needless waits are dropped. A sequence is
a set of steps such as "before:stores" or "glc". Every difference must have a reason below.
"""

import functools
import itertools
import re
import subprocess
from typing import NamedTuple

import pytest

from amber.shaders import compile_glsl

ORDERINGS = {"relaxed": "monotonic", "acquire": "acquire", "release": "release",
             "acq_rel": "acq_rel"}
SCOPES = {"Subgroup": "wavefront", "Workgroup": "workgroup", "Device": "agent"}
OPERATIONS = {"load": ("relaxed", "acquire"), "store": ("relaxed", "release"),
              "exchange": tuple(ORDERINGS), "add": tuple(ORDERINGS),
              "fence": ("acquire", "release", "acq_rel")}
GCN = ("gfx803", "gfx900")
MACHINES = [*((processor, False) for processor in GCN), ("gfx1150", True),
            *itertools.product(("gfx1030", "gfx1100", "gfx1200"), (False, True))]
#: On gfx12 an access or invalidate has a step for each level that its scope takes it beyond the CU.
GFX12_SCOPES = ("engine", "device", "system")
GFX12_WAITS = {"LOAD": "loads", "STORE": "stores", "DS": "lds"}


class Case(NamedTuple):
    operation: str
    ordering: str
    scope: str

    @property
    def name(self):
        return "_".join(self)


CASES = [Case(operation, ordering, scope) for operation, orderings in OPERATIONS.items()
         for ordering, scope in itertools.product(orderings, SCOPES)]


def glsl(case):
    semantics = {"relaxed": "0, 0", "acquire": "ALL, gl_SemanticsAcquire",
                 "release": "ALL, gl_SemanticsRelease",
                 "acq_rel": "ALL, gl_SemanticsAcquireRelease"}[case.ordering]
    rest = f"gl_Scope{case.scope}, {semantics}"
    body = {"load": f"s = atomicLoad(x, {rest})", "store": f"atomicStore(x, 1u, {rest})",
            "exchange": f"s = atomicExchange(x, 1u, {rest})", "add": f"atomicAdd(x, 1u, {rest})",
            "fence": f"memoryBarrier({rest})"}[case.operation]
    return f"""#version 450
        #pragma use_vulkan_memory_model
        #extension GL_KHR_memory_scope_semantics : require
        #define ALL (gl_StorageSemanticsBuffer | gl_StorageSemanticsShared)
        layout(local_size_x_id = 0) in;
        layout(binding = 0) buffer B {{ uint x, s; }};
        void main() {{ {body}; }}"""


def llvm_function(case):
    order = f'syncscope("{SCOPES[case.scope]}") {ORDERINGS[case.ordering]}'
    body = {"load": f"%r = load atomic i32, ptr addrspace(1) %p {order}, align 4",
            "store": f"store atomic i32 1, ptr addrspace(1) %p {order}, align 4",
            "exchange": f"%r = atomicrmw xchg ptr addrspace(1) %p, i32 1 {order}",
            "add": f"%u = atomicrmw add ptr addrspace(1) %p, i32 1 {order}",
            "fence": f"fence {order}"}[case.operation]
    result = "%r" if "%r" in body else "0"
    return f"define i32 @{case.name}(ptr addrspace(1) %p) {{\n{body}\nret i32 {result}\n}}\n"


def sequence(events):
    """Events are ("access", bits), ("wait", kinds) or ("invalidate", name), in order."""
    steps, side = set(), "before"
    for kind, detail in events:
        if kind == "access":
            side = "after"
        steps |= {f"{side}:{item}" if kind == "wait" else item for item in detail}
    return steps


def invalidates(scopes):
    return [f"global_inv {scope}" for scope in scopes]


def our_events(processor, listing):
    """On gfx12, glc stands for device scope, and an invalidate without it has the engine's."""
    for line in listing.splitlines():
        code, _, facts = line.partition(";")
        words = code.split()
        if " atomic" in facts and processor == "gfx1200":
            yield "access", GFX12_SCOPES[:2 * ("glc" in words)]
        elif " atomic" in facts:
            yield "access", [bit for bit in ("glc", "slc", "dlc") if bit in words]
        elif words[:1] == ["fence"]:
            yield "wait", words[1:]
        elif words[:1] == ["global_inv"]:
            yield "invalidate", invalidates(GFX12_SCOPES[:1 + ("glc" in words)])
        elif words and "inv" in words[0]:
            yield "invalidate", words[:1]


def llvm_waits(processor, counts):
    vmcnt, lgkmcnt = (counts >> 10, counts >> 4 & 63) if processor.startswith("gfx11") else \
        (counts & 15, counts >> 8 & 15)
    vector = ["loads", "stores"] if processor in GCN else ["loads"]
    return vector * (vmcnt == 0) + ["lds"] * (lgkmcnt == 0)


def llvm_gfx12_events(body):
    """Our "loads" include samples, so LLVM's waits for those add nothing."""
    for line in body.splitlines():
        if invalidate := re.search(r"GLOBAL_INV (\d+)", line):
            yield "invalidate", invalidates(GFX12_SCOPES[:int(invalidate[1]) >> 3])
        elif access := re.search(r"GLOBAL_\w+.*, (\d+), implicit \$exec", line):
            yield "access", GFX12_SCOPES[:int(access[1]) >> 3]
        elif wait := re.search(r"S_WAIT_(LOAD|STORE|DS)CNT_soft 0", line):
            yield "wait", [GFX12_WAITS[wait[1]]]


def llvm_events(processor, body):
    for line in body.splitlines():
        if access := re.search(r"(?:GLOBAL|FLAT)_(\w+).*, (\d+), implicit \$exec", line):
            bits = int(access[2]) & ~("RTN" in access[1])  # there glc only asks for the result
            yield "access", [bit for i, bit in enumerate(("glc", "slc", "dlc")) if bits >> i & 1]
        elif wait := re.search(r"S_WAITCNT_soft (\d+)", line):
            yield "wait", llvm_waits(processor, int(wait[1]))
        elif "S_WAITCNT_VSCNT_soft" in line:
            yield "wait", ["stores"]
        elif invalidate := re.search(r"BUFFER_\w*INV\w*", line):
            yield "invalidate", [invalidate[0].lower()]


@functools.cache
def llvm_sequences(processor, wgp):
    mode = [] if wgp or processor in GCN else ["-mattr=+cumode"]
    listing = subprocess.run(
        ["llc-22", "-mtriple=amdgcn--amdpal", f"-mcpu={processor}", *mode,
         "-amdgpu-atomic-optimizer-strategy=None", "-stop-after=si-memory-legalizer"],
        input="".join(map(llvm_function, CASES)), text=True, capture_output=True, check=True).stdout
    bodies = re.findall(r"^name: +(\w+)\n.*?^body:(.*?)^\.\.\.", listing, re.S | re.M)
    events = (llvm_gfx12_events if processor == "gfx1200"
              else functools.partial(llvm_events, processor))
    return {name: sequence(events(body)) for name, body in bodies}


def our_sequence(compiler, case, processor, wgp):
    run = subprocess.run(
        [compiler, "-t", processor, f"--spec=0={1024 if wgp else 128}", "-", "-o", "/dev/null",
         "--print-after", "memory-model"], input=compile_glsl(glsl(case)), capture_output=True,
        check=True)
    steps = sequence(our_events(processor, (run.stdout + run.stderr).decode()))
    if processor in GCN:  # one counter serves both
        for side in ("before", "after"):
            if steps & {f"{side}:loads", f"{side}:stores"}:
                steps |= {f"{side}:loads", f"{side}:stores"}
    if {"before:loads", "before:stores"} <= steps:
        steps.discard("before:atomics")
    return steps


def acquires(case):
    return case.ordering in ("acquire", "acq_rel")


#: "+" is a step that only we take, "-" one that only LLVM takes.
REASONS = {
    "a non-private load goes to L2 whatever its scope":
        lambda case, processor, wgp, step: case.operation == "load" and case.scope != "Device"
        and step in ("+glc", "+dlc"),
    "on gfx12, where stores and updates have a scope too, the same holds for them":
        lambda case, processor, wgp, step: case.operation != "fence" and case.scope != "Device"
        and step in ("+engine", "+device"),
    "Mesa knows of stores without glc that stay within the CU, up to gfx10.3":
        lambda case, processor, wgp, step: case.operation == "store"
        and processor in (*GCN, "gfx1030") and step == "+glc",
    "an acquire that covers LDS waits for its own atomic, since LDS is on another path":
        lambda case, processor, wgp, step: acquires(case) and case.scope == "Workgroup" and not wgp
        and step in ("+after:loads", "+after:stores", "+before:atomics"),
    "an acquire fence waits for earlier atomics, not for all earlier stores":
        lambda case, processor, wgp, step: case[:2] == ("fence", "acquire")
        and case.scope != "Subgroup" and step in ("+before:atomics", "-before:stores"),
    "a load still under way could bring a stale line back after the invalidate":
        lambda case, processor, wgp, step: case.operation == "add" and acquires(case)
        and (wgp or case.scope == "Device") and step == "+after:loads",
}


@pytest.mark.parametrize("processor, wgp", MACHINES)
def test_each_difference_from_llvm_has_a_reason(compiler, processor, wgp):
    unexplained = []
    for case in CASES:
        ours = our_sequence(compiler, case, processor, wgp)
        theirs = llvm_sequences(processor, wgp)[case.name]
        for step in [f"+{step}" for step in ours - theirs] + [f"-{step}" for step in theirs - ours]:
            if not any(applies(case, processor, wgp, step) for applies in REASONS.values()):
                unexplained.append(f"{case.name}: {step}")
    assert not unexplained


@pytest.mark.parametrize("processor, steps", [
    ("gfx803", {"after:stores", "buffer_wbinvl1"}),
    ("gfx1030", {"buffer_gl1_inv", "buffer_gl0_inv"}),
    ("gfx1200", {"engine", "device", "global_inv engine", "global_inv device"})])
def test_the_listings_are_understood(compiler, processor, steps):
    case = Case("exchange", "acq_rel", "Device")
    expected = {"before:loads", "before:stores", "before:lds", "after:loads", *steps}
    assert our_sequence(compiler, case, processor, True) == expected
    assert llvm_sequences(processor, True)[case.name] == expected
