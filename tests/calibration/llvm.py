"""Runs LLVM's assembler, compiler and linker."""

import ctypes
import re
import subprocess
import tempfile
from pathlib import Path

TRIPLE = "amdgcn-amd-amdhsa"
# Without contraction, the GPU and the host round the same operations.
OPENCL = ["clang-22", "-x", "cl", "-cl-std=CL2.0", "-cl-no-stdinc", "-ffp-contract=off",
          "-cl-fp32-correctly-rounded-divide-sqrt", "-Wall", "-Wextra", "-Werror"]


def run(command, stdin=b""):
    done = subprocess.run(command, input=stdin, capture_output=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stderr.decode()[:4000]}")
    return done.stdout


def link(relocatable):
    with tempfile.TemporaryDirectory() as folder:
        source, linked = Path(folder, "code.o"), Path(folder, "code.so")
        source.write_bytes(relocatable)
        run(["ld.lld-22", "-shared", "--threads=1", source, "-o", linked])
        return linked.read_bytes()


def features_of(target):
    return [*(sign + name for name, sign in re.findall(r":(\w+)([+-])", target.features)),
            f"+wavefrontsize{target.wave}"]


def assembler(target):
    features = features_of(target)
    if target.generation >= 11:
        features.append("-real-true16")  # so that v1, not v1.l, is a 16-bit operand everywhere
    return ["llvm-mc-22", f"-triple={TRIPLE}", f"-mcpu={target.processor}",
            "-mattr=" + ",".join(features), "--amdhsa-code-object-version=5"]


def assemble(target, source):
    return link(run([*assembler(target), "-filetype=obj"], source.encode()))


def rejections(target, lines):
    """The assembler's complaint about each line that it does not accept."""
    lines = list(set(lines))
    done = subprocess.run([*assembler(target), "-filetype=null"], input="\n".join(lines) + "\n",
                          capture_output=True, text=True, check=False)
    errors = re.findall(r"^<stdin>:(\d+):\d+: error: (.*)", done.stderr, re.MULTILINE)
    if done.returncode and not errors:
        raise RuntimeError(f"llvm-mc-22 failed:\n{done.stderr[:4000]}")
    return {lines[int(number) - 1]: message for number, message in errors}


def is_unknown_instruction(complaint):
    return complaint.startswith(("instruction not supported on this GPU", "invalid instruction",
                                 "instruction requires wavesize"))


def compile_for_gpu(target, source, options=()):
    wave = ["-mwavefrontsize64"] if target.wave == 64 else []
    return link(run([
        *OPENCL, "-O2", f"--target={TRIPLE}", f"-mcpu={target.id}", *wave, "-nogpulib",
        "-Xclang", "-fdenormal-fp-math-f32=ieee",  # on gfx803, clang would flush
        "-mcode-object-version=5", f"-DWAVE={target.wave}", f"-DGENERATION={target.generation}",
        "-mllvm", "-amdgpu-internalize-symbols", *options, "-c", source, "-o", "-"]))


def compile_shader(target, source):
    """An AMDPAL object, from LLVM IR."""
    return run(["llc-22", "-mtriple=amdgcn-amd-amdpal", f"-mcpu={target.processor}",
                "-mattr=" + ",".join(features_of(target)), "-filetype=obj"], source.encode())


def compile_for_host(source):
    """Unoptimized, so that the two builds share as little of LLVM as they can."""
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "host.so")
        run([*OPENCL, "-O0", "-fPIC", "-shared", source, "-lm", "-o", library])
        return ctypes.CDLL(str(library))
