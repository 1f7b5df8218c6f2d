"""libspv2gcn.a as an application meets it. The C side of these tests is library/client.c."""

import re
import subprocess

import pytest

from cli import crowded
from devices.make import ROOT, make, program


@pytest.fixture(scope="module")
def archive():
    return make("build/libspv2gcn.a")


def symbols(archive):
    """Each symbol's name, the letter that nm gives it, and its section."""
    table = subprocess.check_output(["nm", "--format=sysv", archive], text=True)
    rows = [[cell.strip() for cell in line.split("|")] for line in table.splitlines()]
    return [(row[0], row[2], row[6]) for row in rows if len(row) == 7]


@pytest.mark.parametrize("check", ["reuse", "warmth", "threads", "input-lifetime", "other-versions",
                                   "bad-options", "pipeline", "bad-pipelines"])
def test_client(shop, check):
    shop.add("large.spv", crowded(300))
    run = subprocess.run([program("library-client"), check, "scale.spv", "large.spv"],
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
