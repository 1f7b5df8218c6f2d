"""The litmus programs. Their shapes are the classic ones of the memory-model literature.

Four threads take part, each one lane of its own wave. Thread 0 runs `first` and the others `rest`.
A thread sets `bad` when it sees what the model forbids. Readers touch the data's cache line before
they synchronize, or there would be nothing stale for them to find.
"""

from dataclasses import dataclass, replace

TEMPLATE = """#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = {size}) in;
#define SCOPE {scope}
#define STORAGE ({storage})
#define RELAXED 0, 0
#define RELEASE STORAGE, gl_SemanticsRelease | gl_SemanticsMakeAvailable
#define ACQUIRE STORAGE, gl_SemanticsAcquire | gl_SemanticsMakeVisible
#define BOTH STORAGE, gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | \\
    gl_SemanticsMakeVisible
layout(binding = 0) buffer Outcome {{ uvec2 outcome[]; }};
{data}
{flag}
void main()
{{
    uint me = {thread};
    bool runs = gl_LocalInvocationIndex % 64 == 0 && me < 4, bad = false;
    {prologue}
    uint warm = neighbour + atomicLoad(flag, SCOPE, RELAXED);
    if (runs && me == 0) {{ {first} }}
    {middle}
    if (runs && me != 0) {{ {rest} }}
    if (runs) outcome[me] = uvec2(bad ? 2 : 1, warm);
}}
"""

#: Where the threads are, as the workgroup's size and the number of workgroups. On RDNA the compiler
#: spreads a large workgroup over both CUs of a WGP.
PLACES = {"device": (128, 4), "workgroup": (256, 1), "large-workgroup": (1024, 1)}


@dataclass(frozen=True)
class Litmus:
    first: str
    rest: str
    middle: str = ""
    place: str = "device"
    data: str = "nonprivate"  #: a qualifier of the buffer's member, or "shared"
    shared_flag: bool = False
    options: tuple[str, ...] = ()

    @property
    def groups(self) -> int:
        return PLACES[self.place][1]

    def glsl(self) -> str:
        across = self.place == "device"
        in_lds = self.data == "shared"
        cleared = "data = 0; neighbour = 0;" * in_lds + "flag = 0;" * self.shared_flag
        return TEMPLATE.format(
            size=PLACES[self.place][0], first=self.first, middle=self.middle, rest=self.rest,
            scope="gl_ScopeDevice" if across else "gl_ScopeWorkgroup",
            thread="gl_WorkGroupID.x" if across else "gl_LocalInvocationIndex / 64",
            storage="gl_StorageSemanticsShared" if in_lds else "gl_StorageSemanticsBuffer",
            data="shared uint data, neighbour;" if in_lds else
            f"layout(binding = 1) buffer Data {{ {self.data} uint data; uint neighbour;"
            "layout(offset = 128) nonprivate uint line[32]; };",
            flag="shared uint flag;" if self.shared_flag else
            "layout(binding = 2) buffer Flag { uint flag; };",
            prologue=("runs = runs && gl_LocalInvocationIndex == 0;" if across else "")
            + (f"if (gl_LocalInvocationIndex == 0) {{ {cleared} }} barrier();" if cleared else ""))


def await_flag(value: int, semantics: str) -> str:
    return f"while (atomicLoad(flag, SCOPE, {semantics}) < {value});"


PUBLISH = "atomicStore(flag, 1u, SCOPE, RELEASE);"
CHECK = "bad = data != 1;"

SHAPES = {
    "atomics": Litmus(f"data = 1; {PUBLISH}", await_flag(1, "ACQUIRE") + CHECK),
    "read-modify-writes": Litmus("data = 1; atomicAdd(flag, 1u, SCOPE, RELEASE);",
                                 "while (atomicOr(flag, 0u, SCOPE, ACQUIRE) == 0);" + CHECK),
    "fences": Litmus(
        "data = 1; memoryBarrier(SCOPE, RELEASE); atomicStore(flag, 1u, SCOPE, RELAXED);",
        await_flag(1, "RELAXED") + "memoryBarrier(SCOPE, ACQUIRE);" + CHECK),
    # Thread 1 continues the release with a relaxed update, which the others acquire.
    "release-sequence": Litmus(
        f"data = 1; {PUBLISH}",
        "if (me == 1) { while (atomicCompSwap(flag, 1u, 2u, SCOPE, RELAXED, RELAXED) != 1); }"
        f"else {{ {await_flag(2, 'ACQUIRE')} {CHECK} }}"),
    # Each thread hands on what it has seen to the next.
    "chain": Litmus(f"data = 1; {PUBLISH}",
                    f"while (atomicLoad(flag, SCOPE, ACQUIRE) < me); {CHECK}"
                    "atomicStore(flag, me + 1, SCOPE, RELEASE);"),
    # A release orders earlier reads too.
    "write-after-read": Litmus(f"uint seen = data; {PUBLISH} bad = seen != 0;",
                               await_flag(1, "ACQUIRE") + "if (me == 1) data = 1;"),
    "read-read-coherence": Litmus(
        "atomicStore(flag, 1u, SCOPE, RELAXED); atomicStore(flag, 2u, SCOPE, RELAXED);",
        "uint a, b; do { a = atomicLoad(flag, SCOPE, RELAXED);"
        "b = atomicLoad(flag, SCOPE, RELAXED); bad = bad || b < a; } while (b < 2);"),
}
BARRIER = Litmus("data = 1;", CHECK, "controlBarrier(gl_ScopeWorkgroup, SCOPE, BOTH);")
#: One store fills a whole cache line.
WHOLE_LINE = Litmus(
    "", await_flag(1, "ACQUIRE") + "bad = line[31] != 1;",
    "if (me == 0 && gl_LocalInvocationIndex < 32) { line[gl_LocalInvocationIndex] = 1;"
    f"controlBarrier(gl_ScopeSubgroup, SCOPE, BOTH); if (runs) {PUBLISH} }}")
#: With the tags ignored the data is cached, and only the invalidates make it visible.
CACHED = ("--memory-model=glsl450", "-w")


def variants() -> dict[str, Litmus]:
    found = {"whole-line-device": WHOLE_LINE}
    for place in PLACES:
        shapes = SHAPES if place == "device" else {**SHAPES, "barrier": BARRIER}
        for name, shape in shapes.items():
            litmus = found[f"{name}-{place}"] = replace(shape, place=place)
            if name not in ("atomics", "fences", "barrier", "write-after-read"):
                continue
            found[f"{name}-{place}-cached"] = replace(litmus, options=CACHED)
            if place == "workgroup":
                found[f"{name}-{place}-shared-data"] = replace(litmus, data="shared")
            if place != "device" and name != "barrier":
                found[f"{name}-{place}-shared-flag"] = replace(litmus, shared_flag=True)
    return found


LITMUS = variants()
