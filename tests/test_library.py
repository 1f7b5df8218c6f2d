"""libspv2gcn.a as an application meets it. The C side of these tests is library/client.c."""

import os
import re
import subprocess

import pytest

from cli import crowded
from devices.make import ROOT, make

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


@pytest.fixture(scope="module")
def archive():
    return make("build/libspv2gcn.a")


def symbols(archive):
    """Each symbol's name, the letter that nm gives it, and its section."""
    table = subprocess.check_output(["nm", "--format=sysv", archive], text=True)
    rows = [[cell.strip() for cell in line.split("|")] for line in table.splitlines()]
    return [(row[0], row[2], row[6]) for row in rows if len(row) == 7]


@pytest.mark.parametrize("check", ["reuse", "warmth", "threads", "exhaustion", "input-lifetime",
                                   "other-versions", "bad-options", "pipeline", "bad-pipelines"])
def test_client(shop, check):
    shop.add("large.spv", crowded(300))
    run = subprocess.run([make("build/library-client"), check, "scale.spv", "large.spv"],
                         cwd=shop.folder, capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
    assert run.stdout == shop.succeed("-t gfx1030 scale.spv -o -")


def test_only_the_header_s_functions_are_exported(archive):
    header = (ROOT / "driver" / "spv2gcn.h").read_text()
    exported = {name for name, kind, _ in symbols(archive) if kind.isupper() and kind != "U"}
    assert exported == set(re.findall(r"\b(spv2gcn_\w+)\(", header))


def test_it_has_no_mutable_globals(archive):
    sections = {name: section for name, _, section in symbols(archive)}
    assert sections["spv2gcn_compile"].startswith(".text")
    assert not [name for name, section in sections.items()
                if re.match(r"\.t?bss|\.t?data(?!\.rel\.ro)|\*COM", section)]


def test_it_cannot_print_or_exit(archive):
    needed = {name for name, kind, _ in symbols(archive) if kind == "U"}
    assert "malloc" in needed
    assert not needed & {"stdout", "stderr", "printf", "__printf_chk", "puts", "putchar", "perror",
                         "write", "fopen", "exit", "_exit", "getenv"}


def test_installed_copy_serves_cxx(archive, tmp_path):
    make("build/spv2gcn")
    subprocess.run(["make", "--old-file=all", "install", f"DESTDIR={tmp_path}", "PREFIX=/a b"],
                   cwd=ROOT, check=True)
    prefix = tmp_path / "a b"
    assert (prefix / "share/man/man1/spv2gcn.1").is_file()
    assert subprocess.check_output([prefix / "bin/spv2gcn", "--version"]).startswith(b"spv2gcn ")
    subprocess.run(["c++", "-Wall", "-Wextra", "-pedantic", "-Werror", "-Iinclude", "-xc++", "-",
                    *os.environ.get("LDFLAGS", "").split(), "-Llib", "-lspv2gcn", "-lm"],
                   cwd=prefix, input=CXX_CLIENT.encode(), check=True)
    assert b"not a SPIR-V module" in subprocess.check_output(prefix / "a.out")
