"""Options: their spelling, their refusal, and their documentation."""

import re

import pytest

from devices.make import ROOT

MANUAL = (ROOT / "man" / "spv2gcn.1").read_text().replace("\\-", "-")
COMPILE = "-t gfx1030 scale.spv -o out"


def options_in(text):
    return set(re.findall(r"(?<![\w-])--?[A-Za-z][\w-]*", re.sub(r"\\f[BIR]", " ", text)))


def manual_between(start, end):
    return MANUAL.partition(start)[2].partition(end)[0]


def test_help_and_manual_list_the_same_options(shop):
    in_help = options_in(shop.succeed("--help").decode())
    headings = re.findall(r"^\.TP\n(.*)", manual_between(".SH OPTIONS", ".SH INFO"), re.M)
    assert len(in_help) > 25
    assert in_help == options_in("\n".join(headings))


def test_manual_lists_every_option_of_the_parser():
    in_table = re.findall(r'^    \{"(-[\w-]+)"', (ROOT / "driver/cli/command.c").read_text(), re.M)
    assert len(in_table) > 30
    assert set(in_table) <= options_in(manual_between(".SH OPTIONS", ".SH INFO"))


def test_manual_lists_every_key_of_info(shop):
    headings = re.findall(r"^\.TP\n(.*)", manual_between(".SH INFO", ".SH EXIT"), re.M)
    assert set(shop.info("-t gfx900 scale.spv")) == set(re.findall(r"[a-z_]+", " ".join(headings)))


def test_version_agrees_with_the_manual(shop):
    assert f'"{shop.succeed("--version").decode().strip()}"' in MANUAL.partition("\n")[0]


def test_every_listed_target_compiles(shop):
    targets = [line.split()[0] for line in shop.succeed("--list-targets").decode().splitlines()]
    assert {"gfx900", "gfx90c", "gfx1036", "gfx1103"} <= set(targets)
    assert len({shop.succeed(f"-t {name} scale.spv -o -") for name in targets}) == len(targets)


def test_an_alias_means_the_target_that_lists_it(shop):
    listing = shop.succeed("--list-targets").decode()
    assert re.search(r"^gfx1033 +Steam Deck \(vangogh steamdeck\)$", listing, re.M)
    for name, aliases in re.findall(r"^(\w+) .*\((.*)\)$", listing, re.M):
        expected = shop.succeed(f"-t {name} scale.spv --emit c -o -")
        for alias in aliases.split():
            assert shop.succeed(f"-t {alias} scale.spv --emit c -o -") == expected, alias
    assert shop.info("-t vega10:xnack- scale.spv")["target"] == "gfx900:xnack-"


@pytest.mark.parametrize("given, nearest", [
    ("gxf1030", "gfx1030"), ("1100", "gfx1100"), ("Navi21", "navi21"), ("steam-deck", "steamdeck"),
    ("vgea10:xnack+", "vega10"), ("rtx4090", None), ("x" * 100, None), ("navi21:xnack+", None)])
def test_a_misspelt_target_gets_the_nearest_name(shop, given, nearest):
    message = shop.fail(2, f"-t {given} scale.spv -o out")
    assert re.findall(r"nearest name is '(\w+)'", message) == ([nearest] if nearest else [])


def test_capabilities_are_listed(shop):
    capabilities = shop.succeed("--list-capabilities").decode().split()
    assert {"Shader", "Int64", "GroupNonUniformBallot"} <= set(capabilities)
    assert "Kernel" not in capabilities


@pytest.mark.parametrize("spelling", [
    "--target=gfx1030 --wave=64 scale.spv --output=-",
    "scale.spv -o- -tgfx1030 --wave 64 --emit=elf --abi hsa",
    "-t gfx900 -t gfx1030 --wave 32 --wave 64 -O0 -O2 -o - -- scale.spv",
    "-t gfx1030 --wave 64 --spec 7=9 --spec=7=3 --entry main --name main scale.spv -o -",
    "-t gfx1030 --wave 64 --verify --validate -Werror --memory-model auto scale.spv -o -",
])
def test_spellings_mean_the_same(shop, spelling):
    assert shop.succeed(spelling) == shop.succeed("-t gfx1030 --wave 64 scale.spv -o -")


@pytest.mark.parametrize("arguments, words", [
    ("", "no input"),
    ("scale.spv -o out", "no target"),
    ("-t gfx1030 scale.spv", "no output"),
    ("-t gfx1030 scale.spv -o", "needs a value"),
    ("-t gfx1 scale.spv -o out", "gfx1"),
    ("-t gfx1030:xnack+ scale.spv -o out", "xnack"),
    ("-t gfx900 --wave 32 scale.spv -o out", "wave32"),
    ("-t gfx1 a.spv b.spv --out-dir out", "gfx1"),
    ("-t gfx1030 - --out-dir out", "standard input"),
    (f"{COMPILE} scale.spv", "--out-dir"),
    (f"{COMPILE} --out-dir folder", "not both"),
    (f"{COMPILE} --wav 32", "unknown option '--wav'"),
    (f"{COMPILE} -O3", "unknown option"),
    (f"{COMPILE} --wave 48", "32 or 64"),
    (f"{COMPILE} --verify=yes", "takes no value"),
    (f"{COMPILE} --entry=", "needs a value"),
    (f"{COMPILE} --entry absent", "absent"),
    (f"{COMPILE} --emit exe", "'exe'"),
    (f"{COMPILE} --abi mesa", "'mesa'"),
    (f"{COMPILE} --memory-model opencl", "'opencl'"),
    (f"{COMPILE} --name 2fast", "identifier"),
    (f"{COMPILE} --spec 7", "ID=VALUE"),
    (f"{COMPILE} --spec 7=", "ID=VALUE"),
    (f"{COMPILE} --spec x=1", "ID=VALUE"),
    (f"{COMPILE} --spec 7=many", "many"),
    (f"{COMPILE} --max-vgprs 0", "positive"),
    (f"{COMPILE} --max-vgprs -8", "positive"),
    (f"{COMPILE} --max-vgprs 4294967304", "positive"),
    (f"{COMPILE} --min-waves 4x", "positive"),
    (f"{COMPILE} -j0", "positive"),
    (f"{COMPILE} -MT out", "-MD"),
    (f"{COMPILE} -MF out", "both"),
    (f"{COMPILE} -MD -MT a;b", "cannot hold"),
    (f"{COMPILE} --check out", "replace the input"),
    ("-t gfx1030 scale.spv -o - -MD", "needs an output"),
    ("-t gfx1030 a.spv b.spv --check scale.spv", "folder"),
    (f"{COMPILE} --print-after lunch", "lunch"),
    (f"{COMPILE} --disable-pass lunch", "no pass is called 'lunch'"),
    (f"{COMPILE} --disable-pass waits", "cannot be disabled"),
    (f"{COMPILE} --max-memory-clause 0", "positive"),
    (f"{COMPILE} --max-memory-clause main=0", "'main=0'"),
    (f"{COMPILE} --max-memory-clause main", "FUNCTION=N"),
    (f"{COMPILE} --max-memory-clause =4", "FUNCTION=N"),
    (f"{COMPILE} --max-memory-clause absent=4", "absent"),
])
def test_wrong_usage(shop, arguments, words):
    assert words in shop.fail(2, arguments)
