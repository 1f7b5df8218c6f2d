"""An installed copy, away from the checkout, serves the example projects."""

import os
import shutil
import subprocess
import tarfile
import time

import pytest

from cli import Workshop
from devices.make import ROOT

CXX_CLIENT = """#include <spv2gcn.h>
#include <cstdio>
int main() {
    spv2gcn_compiler *compiler = spv2gcn_create();
    spv2gcn_options options{};
    options.struct_size = sizeof options;
    options.target = spv2gcn_target_name(0);
    std::puts(spv2gcn_compile(compiler, "text", 4, &options)->message);
    spv2gcn_destroy(compiler);
}
"""
GPUS = "gfx1030", "gfx1100"

pytestmark = pytest.mark.xdist_group("install")


class Installation:
    def __init__(self, prefix):
        self.prefix = prefix
        self.environment = {**os.environ, "MAKEFLAGS": "",
                            "PATH": f"{prefix}/bin:{os.environ['PATH']}",
                            "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}

    def run(self, command, folder, succeeds=True):
        run = subprocess.run(["bash", "-c", command], cwd=folder, env=self.environment, text=True,
                             stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert (run.returncode == 0) == succeeds, run.stdout
        return run.stdout

    def rebuilt(self, command, project, touched=None):
        """The modules and headers that a build writes, by their last folder and name."""
        def times():
            return {path: path.stat().st_mtime_ns for path in project.rglob("*")
                    if path.suffix in (".h", ".spv")}

        before = times()
        if touched:
            # A file's time comes from a clock that ticks every few milliseconds.
            time.sleep(0.02)
            (project / "shaders" / touched).touch()
        self.run(command, project)
        return {f"{path.parent.name}/{path.name}" if path.suffix == ".h" else path.name
                for path, written in times().items() if before.get(path) != written}


@pytest.fixture(scope="module")
def installed(compiler, tmp_path_factory):
    """It is used from DESTDIR, which shows that the tree can move."""
    stage = tmp_path_factory.mktemp("stage")
    subprocess.run(["make", "--old-file=all", "install", f"BUILD={compiler.resolve().parent}",
                    f"DESTDIR={stage}", "PREFIX=/a b"], cwd=ROOT, check=True)
    return Installation(stage / "a b")


def copy_example(name, tmp_path):
    return shutil.copytree(ROOT / "examples" / name, tmp_path / "my game",
                           ignore=shutil.ignore_patterns("build", "golden"))


def headers(*shaders):
    return {f"{gpu}/{shader}.h" for gpu in GPUS for shader in shaders}


def from_source(shader):
    return {f"{shader}.spv", *headers(shader)}


def test_make_project_rebuilds_only_what_changed(installed, tmp_path):
    project = copy_example("make", tmp_path)
    installed.run("make", project)
    assert installed.run("build/game", project).count(": ELF, ") == 4
    for touched, expected in ((None, set()), ("tonemap.frag", from_source("tonemap.frag")),
                              ("luminance.glsl", from_source("exposure.comp")),
                              ("tonemap.json", headers("tonemap.frag"))):
        assert installed.rebuilt("make", project, touched) == expected, touched


def test_make_project_checks_its_golden_binaries(installed, tmp_path):
    project = copy_example("make", tmp_path)
    installed.run("make golden && make check", project)
    state = project / "shaders/tonemap.json"
    state.write_text(state.read_text().replace("B8G8R8A8_SRGB", "R32G32B32A32_SFLOAT"))
    assert "differs from golden/gfx1030/tonemap.frag.elf at byte" in installed.run(
        "make check", project, succeeds=False)


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_cmake_project_rebuilds_only_what_changed(installed, tmp_path, generator):
    project = copy_example("cmake", tmp_path)
    build = "cmake --build build"
    installed.run(f"cmake -B build -G '{generator}' -Werror=dev && {build}", project)
    assert installed.run("build/game", project).count(": ELF, ") == 6
    for touched, expected in ((None, set()), ("sparks.frag", from_source("sparks.frag")),
                              ("gravity.glsl", from_source("particles.comp")),
                              ("sparks.json", headers("sparks.vert", "sparks.frag"))):
        assert installed.rebuilt(build, project, touched) == expected, touched


def test_cmake_takes_variants_and_ready_modules(installed, compiler, tmp_path):
    project = copy_example("cmake", tmp_path)
    Workshop(compiler, project)
    variant = "spv2gcn_add_shaders(game GPUS vega10:xnack- SOURCES shaders/sparks.frag scale.spv"
    with open(project / "CMakeLists.txt", "a") as lists:
        lists.write(f"{variant})\n{variant} SUFFIX _hot GLSLANG_OPTIONS -DHOT)\n")
    installed.run("cmake -B build -G Ninja && ninja -C build", project)
    folder = project / "build/game.shaders/vega10_noxnack"
    assert "sparks_frag_hot_vega10_noxnack[" in (folder / "sparks.frag_hot.h").read_text()
    assert "gfx900:xnack-" in (folder / "scale.h").read_text()
    with open(project / "CMakeLists.txt", "a") as lists:
        lists.write(f"{variant} GLSLANG_OPTIONS -DCOLD)\n")
    assert "SUFFIX" in installed.run("cmake -B build", project, succeeds=False)


def test_pkg_config_serves_c_and_cxx(installed, shop):
    flags = "-Wall -Wextra -pedantic -Werror $LDFLAGS $(pkg-config --cflags --libs spv2gcn)"
    (shop / "client.cpp").write_text(CXX_CLIENT)
    shutil.copy(ROOT / "examples/library/compile.c", shop.folder)
    assert "not a SPIR-V" in installed.run(f'eval "c++ client.cpp {flags}" && ./a.out', shop.folder)
    assert "a compute shader for gfx1033" in installed.run(
        f'eval "cc compile.c {flags}" && ./a.out steamdeck scale.spv', shop.folder)
    assert installed.run("spv2gcn --version", shop.folder) == \
        "spv2gcn " + installed.run("pkg-config --modversion spv2gcn", shop.folder)


def test_manuals_are_installed(installed):
    assert (installed.prefix / "share/man/man1/spv2gcn.1").is_file()
    assert (installed.prefix / "share/doc/spv2gcn/building-shaders.md").is_file()


@pytest.mark.parametrize("previous, current, expected", [
    ("spv2gcn", "--max-v", "--max-vgprs"), ("spv2gcn", "-M", "-MD -MF -MT"),
    ("spv2gcn", "--j", "--jobs"), ("-t", "ste", "steamdeck"), ("-t", "gfx12", "gfx1200 gfx1201"),
    ("-t", "Rad", ""), ("--emit", "", "elf raw asm c ir mir"), ("--print-after", "wai", "waits"),
    ("-o", "", "")])
def test_bash_completion(installed, previous, current, expected):
    offered = installed.run(". share/bash-completion/completions/spv2gcn; "
                            f"_spv2gcn spv2gcn '{current}' '{previous}'; echo ${{COMPREPLY[*]}}",
                            installed.prefix)
    assert offered.strip() == expected


def test_tarball_has_all_that_git_has(tmp_path):
    """`make check-builds` builds and installs it."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    subprocess.run(["make", "dist", f"BUILD={tmp_path}"], cwd=ROOT, check=True)
    with tarfile.open(next(tmp_path.glob("spv2gcn-*.tar.gz"))) as tarball:
        packed = {name.partition("/")[2] for name in tarball.getnames()}
    tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    assert {name for name in tracked if (ROOT / name).exists()} <= packed
    assert not [name for name in packed if name.endswith((".o", ".pyc"))]
