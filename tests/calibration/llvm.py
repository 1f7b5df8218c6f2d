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


def assembler(target, true16=False):
    """Without `true16` a 16-bit operand is v1 on every generation, and v1.h cannot be named."""
    features = features_of(target)
    if target.generation >= 11:
        features.append("+real-true16" if true16 else "-real-true16")
    return ["llvm-mc-22", f"-triple={TRIPLE}", f"-mcpu={target.processor}",
            "-mattr=" + ",".join(features), "--amdhsa-code-object-version=5"]


def assemble(target, source):
    return link(run([*assembler(target), "-filetype=obj"], source.encode()))


def try_lines(command, lines):
    """The assembler's output, and its complaint about each line that it does not accept."""
    done = subprocess.run(command, input="\n".join(lines) + "\n", capture_output=True, text=True,
                          check=False)
    errors = re.findall(r"^<stdin>:(\d+):\d+: error: (.*)", done.stderr, re.MULTILINE)
    if done.returncode and not errors:
        raise RuntimeError(f"llvm-mc-22 failed:\n{done.stderr[:4000]}")
    return done.stdout, {lines[int(number) - 1]: message for number, message in errors}


def rejections(target, lines):
    return try_lines([*assembler(target), "-filetype=null"], list(set(lines)))[1]


def true16_bytes(target, lines):
    """A `.byte` directive for each line that is accepted, for a file that is not true16."""
    lines = list(set(lines))
    if not lines:
        return {}
    listing, rejected = try_lines([*assembler(target, true16=True), "-show-encoding"], lines)
    return dict(zip((line for line in lines if line not in rejected),
                    (f".byte {found}" for found in re.findall(r"encoding: \[(.*)\]", listing)),
                    strict=True))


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
