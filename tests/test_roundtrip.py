"""Real shaders compile for every generation, and LLVM agrees with our encoder and ELF writer."""

import pytest

from amber.execution import build_shader
from amber.runner import parse
from amber.script import RUNS
from amber.shaders import compile_glsl
from bench import corpus
from cli import FRAGMENT, VERTEX
from devices import TARGETS, UNOPTIMIZED, Shader
from devices.compiler import shader_options
from devices.make import ROOT
from isa import check_roundtrip

SOURCES = sorted([*ROOT.glob("examples/*.comp"), *ROOT.glob("tests/cases/*.amber")])

on_each_target = pytest.mark.parametrize("gpu", (*TARGETS, *UNOPTIMIZED), ids=str)


def shaders_in(path):
    if path.suffix == ".comp":
        return {Shader(compile_glsl(path.read_text()))}
    return {build_shader(stage, "spv1.0")
            for command in parse(path.read_text(), path.parent).commands
            if isinstance(command, RUNS) for stage in command.pipeline.stages.values()}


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


def test_the_corpus_check_passes_every_stage_and_names_what_fails(shop):
    shop.add("mesh.vert.spv", VERTEX)
    shop.add("mesh.frag.spv", FRAGMENT)
    (shop / "empty.spv").write_bytes(b"")
    modules = sorted(shop.folder.glob("*.spv"))
    problems = corpus.check_target(shop.compiler, modules, ("-t", "gfx1030"))
    assert list(problems) == ["empty"] and "it is empty" in problems["empty"]
    modules.remove(shop / "empty.spv")
    assert not corpus.check_feedback(shop.compiler, modules, ("-t", "gfx1030"))


@pytest.mark.parametrize("wrong", ["s_nop 0\n\ts_endpgm", "s_nonsense"])
def test_the_corpus_check_finds_the_one_wrong_listing(shop, wrong):
    good = corpus.Kernel(shop.succeed("-t gfx900 scale.spv --emit asm -o -").decode(),
                         shop.succeed("-t gfx900 scale.spv -o -"))
    bad = good._replace(asm=good.asm.replace("s_endpgm", wrong))
    assert list(corpus.check_kernels({"a": good, "b": bad, "c": good, "d": good})) == ["b"]
