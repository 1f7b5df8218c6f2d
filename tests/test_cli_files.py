"""Where outputs go, and that they appear whole or not at all."""

import json
import os
import resource
import signal
import subprocess

import pytest

from cli import EMPTY, TIMEOUT_SECONDS

COMPILE = "-t gfx1030 scale.spv"


@pytest.fixture
def elf(shop):
    return shop.succeed(f"{COMPILE} -o -")


def test_success_is_silent_and_leaves_only_the_output(shop, elf):
    before = shop.files()
    assert shop.succeed(f"{COMPILE} -o out") == b""
    assert shop.files() == {**before, "out": elf}


@pytest.mark.parametrize("kind, extension", [("elf", "elf"), ("raw", "bin"), ("asm", "s"),
                                             ("c", "h"), ("ir", "ir"), ("mir", "mir")])
def test_out_dir_gives_what_single_runs_do(shop, kind, extension):
    shop.add("more/empty.comp.spv", EMPTY)
    shop.succeed(f"{COMPILE} more/empty.comp.spv --emit {kind} --out-dir new/folder")
    assert {path.name: path.read_bytes() for path in (shop / "new/folder").iterdir()} == {
        f"{stem}.{extension}": shop.succeed(f"-t gfx1030 {folder}/{stem}.spv --emit {kind} -o -")
        for folder, stem in [(".", "scale"), ("more", "empty.comp")]}


def test_a_failure_does_not_stop_the_others(shop, elf):
    shop.add("empty.spv", EMPTY)
    (shop / "rays.spvasm").write_text("OpCapability RayQueryKHR\nOpMemoryModel Logical GLSL450\n")
    run = shop.run("-t gfx1030 empty.spv absent.spv rays.spvasm gone.spv scale.spv --out-dir . "
                   "--info -")
    assert (run.status, run.errors.count("\n")) == (3, 3)
    assert [json.loads(line)["file"] for line in run.output.splitlines()] == ["empty.spv",
                                                                              "scale.spv"]
    assert (shop / "scale.elf").read_bytes() == elf


@pytest.mark.parametrize("arguments, words", [
    ("more/scale.spv --out-dir out", "both"),
    ("-o out --info ./out", "both"),
    ("-o - --info -", "both"),
    ("-o more/../scale.spv", "replace the input"),
    ("-o out --info scale.spv", "replace the input"),
])
def test_colliding_files_are_refused(shop, arguments, words):
    shop.add("more/scale.spv", EMPTY)
    assert words in shop.fail(2, f"{COMPILE} {arguments}")


@pytest.mark.parametrize("arguments", [
    "-o absent/out", "-o .", "-o /dev/full", "-o /dev/full --info out", "-o out --info /dev/full",
    "-o out --info absent/info", "--out-dir out"])
def test_unwritable_output(shop, arguments):
    (shop / "out").write_bytes(b"old")
    assert "cannot" in shop.fail(1, f"{COMPILE} {arguments}")


def test_write_that_fails_half_way(shop, elf):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(elf) // 2, len(elf) // 2))

    (shop / "out").write_bytes(b"old")
    assert "cannot write" in shop.fail(1, f"{COMPILE} -o out", preexec_fn=limit_file_size)


@pytest.mark.parametrize("arguments", [f"{COMPILE} -o -", f"{COMPILE} --stats", "--help"])
def test_full_standard_output(shop, arguments):
    with open("/dev/full", "wb") as full:
        run = subprocess.run([shop.compiler, *arguments.split()], cwd=shop.folder, stdout=full,
                             stderr=subprocess.PIPE)
    assert (run.returncode, run.stderr.count(b"cannot write")) == (1, 1)


def test_pipe_is_written_in_place(shop, elf):
    os.mkfifo(shop / "pipe")
    with open(os.open(shop / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        shop.succeed(f"{COMPILE} -o pipe")
        assert pipe.read() == elf
    assert (shop / "pipe").is_fifo()


def test_replacing_keeps_links_and_permissions(shop, elf):
    (shop / "real").write_bytes(b"old")
    (shop / "real").chmod(0o640)
    (shop / "link").symlink_to("real")
    shop.succeed(f"{COMPILE} -o link")
    assert (shop / "link").is_symlink()
    assert ((shop / "real").read_bytes(), (shop / "real").stat().st_mode & 0o777) == (elf, 0o640)


@pytest.mark.parametrize("number, status", [(signal.SIGTERM, -signal.SIGTERM),
                                            (signal.SIGABRT, 70)])
def test_signal_leaves_no_stray_file(shop, number, status):
    """Opening the pipe returns once spv2gcn reads it, which is after it has begun on --info."""
    before = shop.files()
    os.mkfifo(shop / "pipe")
    with subprocess.Popen([shop.compiler, *"-t gfx900 pipe -o out --info info".split()],
                          cwd=shop.folder) as process, open(shop / "pipe", "wb"):
        assert len(shop.files()) == len(before) + 1
        process.send_signal(number)
        assert process.wait(TIMEOUT_SECONDS) == status
    assert shop.files() == before
