"""What build systems and their tests rely on: depfiles and --check."""

import os
import re
import shlex
import subprocess
import time

import pytest

from cli import EMPTY

COMPILE = "-t gfx1030 scale.spv"
ODD_NAMES = "my shader $1.spv", "state #2: a.json", "some options"


def test_depfile_beside_each_output(shop):
    shop.add("more/empty.comp.spv", EMPTY)
    shop.succeed(f"{COMPILE} more/empty.comp.spv --out-dir out -MD")
    assert (shop / "out/scale.d").read_text() == "out/scale.elf: scale.spv\n"
    assert (shop / "out/empty.comp.d").read_text() == "out/empty.comp.elf: more/empty.comp.spv\n"


def test_one_depfile_for_a_batch(shop):
    shop.add("empty.spv", EMPTY)
    shop.write_state({})
    rules = shop.succeed(f"{COMPILE} empty.spv --pipeline state.json --out-dir . -MF- -MT stamp")
    assert rules == b"stamp: scale.spv state.json\nstamp: empty.spv state.json\nstate.json:\n"


@pytest.mark.parametrize("tool, rules", [
    ("make", "a\\ b.elf:\n\t$$COMMAND\n-include a\\ b.d\n"),
    ("ninja", "rule shader\n command = $$COMMAND\n depfile = a b.d\n deps = gcc\n"
              "build a$ b.elf: shader\n")])
def test_build_tools_understand_odd_names(shop, tool, rules):
    module, state, options = ODD_NAMES
    (shop / "scale.spv").rename(shop / module)
    (shop / state).write_text("{}")
    (shop / options).write_text(f"-t gfx900 --pipeline '{state}'")
    (shop / "rules").write_text(rules)
    (shop / "compile").write_text(
        shlex.join([str(shop.compiler.resolve()), f"@{options}", module, "-MD", "-o", "a b.elf"])
        + " && echo COMPILED")

    def compiles():
        return b"COMPILED" in subprocess.check_output(
            [tool, "-f", "rules"], cwd=shop.folder,
            env={"PATH": os.environ["PATH"], "COMMAND": "sh compile"})

    assert compiles() and not compiles()
    for name in ODD_NAMES:
        # A file's time comes from a clock that ticks every few milliseconds.
        time.sleep(0.02)
        (shop / name).touch()
        assert compiles() and not compiles(), name
    (shop / state).rename(shop / "renamed.json")
    (shop / options).write_text("-t gfx900 --pipeline renamed.json")
    assert compiles()


def test_a_failure_leaves_the_depfile_alone(shop):
    (shop / "out.d").write_text("old")
    shop.fail(4, f"{COMPILE} --max-vgprs 1 -o out -MD")
    shop.fail(1, f"{COMPILE} -o /dev/full -MF out.d")


@pytest.mark.parametrize("kind", ["elf", "raw", "asm", "c"])
def test_check_passes_in_silence_and_fails_without_writing(shop, kind):
    shop.succeed(f"{COMPILE} --emit {kind} -o golden")
    assert shop.succeed(f"{COMPILE} --emit {kind} --check golden") == b""
    assert "differs from golden" in shop.fail(
        5, f"{COMPILE} --emit {kind} --spec 7=11 --check golden -o out")


def test_check_finds_the_place_in_the_code(shop):
    shop.succeed(f"{COMPILE} -o golden")
    old, new = (shop.succeed(f"{COMPILE} {option} --emit raw -o -") for option in ("", "-O0"))
    first = next(i for i, pair in enumerate(zip(old, new)) if pair[0] != pair[1])
    assert f"byte {first} ({first:#x}) of the code (.text), which has {len(new)} bytes and had " \
        f"{len(old)}" in shop.fail(5, f"{COMPILE} -O0 --check golden")
    assert "the metadata" in shop.fail(5, f"{COMPILE} --name other --check golden")


def test_check_quotes_the_line_of_a_text(shop):
    text = shop.succeed(f"{COMPILE} --emit asm -o -")
    (shop / "golden").write_bytes(b"\xef\xbb\xbf" + text[:-1].replace(b"\n", b"\r\n"))
    shop.succeed(f"{COMPILE} --emit asm --check golden")
    (shop / "golden").write_bytes(text.replace(b"s_endpgm", b"s_nop 0"))
    line = text.splitlines().index(b"\ts_endpgm") + 1
    assert f"line {line}, which is 's_endpgm' and was 's_nop 0'" in shop.fail(
        5, f"{COMPILE} --emit asm --check golden")


def test_check_against_a_damaged_file(shop):
    elf = shop.succeed(f"{COMPILE} -o -")
    for damaged in b"", elf[:70], elf[:-1], elf + b"\0", elf[:40] + b"\xff" * 24 + elf[64:]:
        (shop / "golden").write_bytes(damaged)
        assert "of the file" in shop.fail(5, f"{COMPILE} --check golden")
    assert "cannot read" in shop.fail(1, f"{COMPILE} --check absent")


def test_check_a_batch_against_a_folder(shop):
    shop.add("empty.spv", EMPTY)
    shop.succeed(f"{COMPILE} empty.spv --out-dir golden")
    shop.succeed(f"{COMPILE} empty.spv --check golden")
    shop.add("empty.spv", EMPTY.replace("= 1", "= 2"))
    assert re.match("empty.spv: .* golden/empty.elf ",
                    shop.fail(5, f"{COMPILE} empty.spv --check golden"))
