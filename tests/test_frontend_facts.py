"""The facts that the reader attaches to the IR: the memory model, effects, layout and hints."""

import re

import numpy as np
import pytest

from amber.shaders import compile_glsl

HEAD = """#version 450
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Out { uint result; uint many[]; };
"""
VULKAN = "#pragma use_vulkan_memory_model\n"
OP_MEMORY_MODEL, GLSL450 = 3 << 16 | 14, 1


def run_reader(shop, spirv, options=""):
    (shop / "in.spv").write_bytes(spirv)
    return shop.run(f"-t gfx1030 --verify --emit ir --print-after read in.spv -o out.ir {options}")


def read(shop, source, options=""):
    run = run_reader(shop, compile_glsl(HEAD + source), options)
    assert run.status == 0, run.errors
    return run.output.decode() + run.errors


def facts(ir, pattern):
    """The words between the braces of the one line that matches."""
    lines = [line for line in ir.splitlines() if re.search(pattern, line)]
    assert len(lines) == 1, ir
    return set(re.search(r"\{(.*)\}", lines[0])[1].split())


def copying(declaration, pragma=""):
    return (f"{pragma}layout(binding = 1) {declaration} In {{ uint x; }};"
            "void main() { result = x; }")


@pytest.mark.parametrize("pragma, declaration, mode, expected", [
    ("", "buffer", "auto", {"privacy=private"}),
    ("", "readonly buffer", "auto", {"privacy=private", "invariant"}),
    ("", "coherent readonly buffer", "auto", {"privacy=non_private", "scope=device"}),
    ("", "volatile buffer", "auto", {"privacy=non_private", "scope=device", "volatile"}),
    ("", "buffer", "vulkan", {"privacy=untagged"}),
    ("", "uniform", "vulkan", {"privacy=private", "invariant"}),
    (VULKAN, "buffer", "auto", {"privacy=private"}),
    (VULKAN, "nonprivate buffer", "auto", {"privacy=non_private"}),
    (VULKAN, "workgroupcoherent buffer", "auto", {"privacy=non_private", "scope=workgroup"}),
    (VULKAN, "nonprivate buffer", "glsl450", {"privacy=private"}),
    (VULKAN, "devicecoherent buffer", "glsl450", {"privacy=non_private", "scope=device"})])
def test_load_facts(shop, pragma, declaration, mode, expected):
    ir = read(shop, copying(declaration, pragma), f"--memory-model {mode}")
    layout = {"space=buffer", "dereferenceable", "object=2", "align=4"}
    assert facts(ir, "= load.*space=buffer") - layout == expected
    assert ("ignores the module's private and non-private tags" in ir) == (mode == "glsl450")


def test_tags_need_the_vulkan_model(shop):
    words = np.frombuffer(compile_glsl(HEAD + copying("nonprivate buffer", VULKAN)), "u4").copy()
    words[np.flatnonzero(words == OP_MEMORY_MODEL)[0] + 2] = GLSL450
    run = run_reader(shop, words.tobytes())
    assert run.status == 1
    assert "--memory-model=vulkan" in run.errors and "--memory-model=glsl450" in run.errors
    assert run_reader(shop, words.tobytes(), "--memory-model vulkan").status == 0


def test_read_only_view_of_a_written_binding_is_not_invariant(shop):
    ir = read(shop, "layout(binding = 0) readonly buffer In { uint x; };"
                    "void main() { result = 1; many[0] = x; }")
    assert "invariant" not in facts(ir, "= load.*space=buffer")


def test_atomics_and_barriers(shop):
    ir = read(shop, VULKAN + """void main() {
        atomicAdd(result, 1, gl_ScopeQueueFamily, gl_StorageSemanticsShared, gl_SemanticsRelease);
        memoryBarrier(gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);
        barrier();
    }""")
    atomic, fence = facts(ir, "= atomic "), facts(ir, r"^ *fence ")
    assert {"scope=device", "release", "orders_buffers", "orders_workgroup"} <= atomic
    assert {"scope=workgroup", "acquire", "orders_buffers"} <= fence
    assert "acquire" not in atomic and not {"release", "orders_workgroup"} & fence
    assert {"acquire", "release", "orders_workgroup"} <= facts(ir, r"^ *barrier ")


def test_effects_are_derived_bottom_up(shop):
    ir = read(shop, """
        void put(out uint to) { to = 1; }
        uint local() { uint x; put(x); return x; }
        uint peek() { return result; }
        uint peek_twice() { return peek() + peek(); }
        void main() { result = local() + peek_twice(); }""")
    found = dict(re.findall(r'function name="(\w+)[^"]*"((?: reads| writes)*)', ir))
    assert found == {"put": " writes", "local": "", "peek": " reads", "peek_twice": " reads",
                     "main": " reads writes"}


@pytest.mark.parametrize("index, in_memory", [("2", False), ("result", True)])
def test_only_dynamic_indices_put_variables_in_memory(shop, index, in_memory):
    ir = read(shop, f"""void put(inout uint to[4]) {{ to[{index}] = 7; }}
                        void main() {{ uint a[4] = {{1, 2, 3, 4}}; put(a); result = a[2]; }}""")
    assert ("space=private" in ir) == in_memory


def test_a_vector_moves_as_one_access(shop):
    ir = read(shop, "shared uvec4 tile[128];"
                    "void main() { uvec4 v = tile[result]; result = v.x + v.y + v.z + v.w; }")
    assert "align=16" in facts(ir, "b32x4 = load.*space=workgroup")


@pytest.mark.parametrize("hint", ["unroll", "dont_unroll"])
def test_loop_hints(shop, hint):
    ir = read(shop, f"void main() {{ [[{hint}]] for (uint i = 0; i < result; i++) many[i] = i; }}")
    assert re.search(rf"^block\d+:.*\b{hint}\b", ir, re.MULTILINE), ir
