"""Real shaders compile for every generation, and LLVM agrees with our encoder and ELF writer."""

import struct

import pytest

from amber.runner import build_shader, parse
from amber.script import Dispatch
from amber.shaders import compile_glsl
from devices import TARGETS, UNOPTIMIZED, Shader
from devices.compiler import shader_options
from devices.make import ROOT
from isa import check_roundtrip

OP_ENTRY_POINT, OP_TYPE_IMAGE, GL_COMPUTE = 15, 25, 5
SOURCES = sorted([*ROOT.glob("examples/*.comp"), *ROOT.glob("tests/cases/*.amber")])

on_each_target = pytest.mark.parametrize("gpu", (*TARGETS, *UNOPTIMIZED), ids=str)


def shaders_in(path):
    if path.suffix == ".comp":
        return {Shader(compile_glsl(path.read_text()))}
    return {build_shader(command.pipeline, "spv1.0")
            for command in parse(path.read_text(), path.parent).commands
            if isinstance(command, Dispatch)}


def is_image_free_compute(spirv):
    at, compute = 20, False
    while at + 8 <= len(spirv):
        opcode, length, operand = struct.unpack_from("<HHI", spirv, at)
        if opcode == OP_TYPE_IMAGE or not length:
            return False
        compute |= (opcode, operand) == (OP_ENTRY_POINT, GL_COMPUTE)
        at += 4 * length
    return compute


def check(shop, spirv, options):
    command = f"{' '.join(options)} --verify -w - -o -"
    check_roundtrip(shop.succeed(f"{command} --emit asm", spirv).decode(),
                    shop.succeed(command, spirv))


@on_each_target
@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)
def test_our_shaders(shop, path, gpu):
    shaders = shaders_in(path)
    assert shaders
    for shader in shaders:
        check(shop, shader.spirv, (*gpu.compiler_options(), *shader_options(shader)))


@pytest.fixture(scope="module")
def compute_modules(corpus):
    modules = {path.name: path.read_bytes() for path in sorted(corpus.glob("*.spv"))}
    return {name: spirv for name, spirv in modules.items() if is_image_free_compute(spirv)}


@on_each_target
def test_corpus(shop, compute_modules, gpu):
    assert compute_modules, "CORPUS has no compute module without images"
    failures = []
    for name, spirv in compute_modules.items():
        try:
            check(shop, spirv, gpu.compiler_options())
        except AssertionError as error:
            failures.append(f"{name}: {error}")
    assert not failures, "\n".join(failures)
