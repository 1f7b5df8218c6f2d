"""The AMDHSA kernel descriptor beside the one that llc writes for a kernel with the same needs."""

import re
import struct

import pytest

from isa import check_roundtrip
from isa.roundtrip import ENTRY_OFFSET, run, sections

SHADER = """#version 450
    layout(local_size_x = 8, local_size_y = 8) in;
    layout(binding = 0) buffer B { int count; float result; }; shared float both[200];
    void main() {
        float list[64];
        for (int i = 0; i < count; i++) list[i & 63] = float(i);
        both[gl_LocalInvocationID.y] = list[count >> 1];
        barrier();
        result = both[gl_WorkGroupID.x + gl_WorkGroupID.z];
    }"""
UNUSED = ("dispatch-ptr queue-ptr dispatch-id implicitarg-ptr lds-kernel-id flat-scratch-init "
          "workgroup-id-y cluster-id-y workitem-id-z").split()
RSRC3 = slice(44, 48)


def llvm_descriptor(chip, wave, asm):
    ours = {name: int(value) for name, value in re.findall(r"\.amdhsa_(\w+) (\d+)", asm)}
    clobbers = [f"v{ours['next_free_vgpr'] - 1}", f"s{ours['next_free_sgpr'] - 1}",
                *["vcc"] * ours["reserve_vcc"]]
    module = f"""
        define amdgpu_kernel void @f([{ours["kernarg_size"] // 4} x i32] %arguments) #0 {{
          %list = alloca [63 x float], addrspace(5)
          store volatile float 0.0, ptr addrspace(5) %list
          call void asm sideeffect "", "{",".join(f"~{{{name}}}" for name in clobbers)}"()
          ret void
        }}
        attributes #0 = {{ {" ".join(f'"amdgpu-no-{name}"' for name in UNUSED)}
            "amdgpu-lds-size"="{ours["group_segment_fixed_size"]}" "amdgpu-ieee"="false"
            "denormal-fp-math-f32"="preserve-sign,preserve-sign" }}"""
    mode = "-" if ours.get("workgroup_processor_mode") else "+"
    return sections(run("llc-22", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={chip}", "-filetype=obj",
                        f"-mattr=+wavefrontsize{wave},{mode}cumode",
                        stdin=module.encode()))[".rodata"]


def fields(descriptor):
    """Leaves out the two that depend on the code's place and length."""
    kept = bytearray(descriptor)
    kept[ENTRY_OFFSET], kept[RSRC3] = bytes(8), bytes(4)
    return [f"{word:08x}" for word in struct.unpack("<16I", kept)]


@pytest.mark.parametrize("chip, wave", [("gfx803", 64), ("gfx900", 64), ("gfx1030", 32),
                                        ("gfx1100", 32), ("gfx1150", 32), ("gfx1200", 32),
                                        ("gfx1201", 64)])
def test_the_descriptor_equals_llvms(shop, chip, wave):
    shop.add("shader.spv", SHADER)
    command = f"shader.spv -t {chip} --wave {wave} --verify -o -"
    elf, asm = shop.succeed(command), shop.succeed(f"{command} --emit asm").decode()
    check_roundtrip(asm, elf)
    assert fields(sections(elf)[".rodata"]) == fields(llvm_descriptor(chip, wave, asm))
