"""Many inputs in one process: -j, response files and progress."""

import os
import pty
import signal
import subprocess

import pytest

from cli import EMPTY, FRAGMENT, TIMEOUT_SECONDS, crowded

COMPILE = "-t gfx1030 scale.spv"


def add_copies(shop, originals, count):
    """Lists them in the response file `inputs`."""
    (shop / "in").mkdir(exist_ok=True)
    for number in range(count):
        (shop / f"in/{number}.spv").write_bytes(originals[number % len(originals)])
    (shop / "inputs").write_text("\n".join(f"in/{number}.spv" for number in range(count)))


def test_any_number_of_threads_gives_the_same(shop):
    """A slow module makes later ones finish first, and there are more than can await their turn."""
    shop.add("slow.spv", crowded(200))
    shop.add("a.frag.spv", FRAGMENT)
    slow, *quick = [(shop / name).read_bytes() for name in ("slow.spv", "scale.spv", "a.frag.spv")]
    add_copies(shop, [slow, *[*quick, quick[0][:200]] * 33], 200)
    results = []
    for threads in 1, 2, 7, 1000:
        run = shop.run(f"-t gfx1030 -j{threads} @inputs --out-dir out --info info --stats -MF deps")
        results.append((run, shop.files()))
        for path in (shop / "out").iterdir():
            path.unlink()
    run, files = results[0]
    assert (run.status, run.errors.count("\n"), run.output.count(b"\n")) == (1, 66, 1 + 134)
    assert files["out/101.elf"] == shop.succeed(f"{COMPILE} -o -")
    assert all(result == results[0] for result in results)


def test_threads_work_at_once(shop):
    """One thread would wait for ever on the first pipe."""
    for name in "first", "second":
        os.mkfifo(shop / name)
    command = ["timeout", "30", shop.compiler, *"-t gfx900 -j2 first second --out-dir out".split()]
    with subprocess.Popen(command, cwd=shop.folder) as process:
        subprocess.run("cat scale.spv > second; cat scale.spv > first", shell=True, check=True,
                       cwd=shop.folder, timeout=TIMEOUT_SECONDS)
    assert process.returncode == 0


def peak_kib(shop, count):
    """Read while the command waits for its last input, since a child's rusage counts our pages."""
    add_copies(shop, [(shop / "scale.spv").read_bytes()], count)
    command = "-t gfx1030 -j2 @inputs last --out-dir out --info info -MD"
    with subprocess.Popen([shop.compiler, *command.split()], cwd=shop.folder) as process:
        with open(shop / "last", "wb") as last, open(f"/proc/{process.pid}/status") as status:
            peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
            last.write((shop / "scale.spv").read_bytes())
    assert process.returncode == 0
    return peak


def test_memory_grows_only_by_the_file_names(shop):
    """While one thread stalls, up to 256 jobs wait their turn. The count must dwarf their MiBs."""
    os.mkfifo(shop / "last")
    few, many = peak_kib(shop, 100), peak_kib(shop, 10100)
    assert many - few < 10000, "each module keeps a KiB or more"


def test_interruption_removes_the_outputs_that_await_their_turn(shop):
    before = shop.files()
    for name in "first", "last":
        os.mkfifo(shop / name)
    command = [shop.compiler, *"-t gfx900 -j2 first scale.spv last --out-dir . -MD".split()]
    with subprocess.Popen(command, cwd=shop.folder) as process, open(shop / "last", "wb"):
        waiting = len(shop.files()) - len(before)
        process.send_signal(signal.SIGTERM)
        assert process.wait(TIMEOUT_SECONDS) == -signal.SIGTERM
    assert waiting == 2 and shop.files() == before


def on_a_terminal(shop, arguments):
    ours, theirs = pty.openpty()
    subprocess.run([shop.compiler, *arguments.split()], cwd=shop.folder, stderr=theirs,
                   env={"TERM": "xterm"})
    os.write(theirs, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    return shown


def test_only_a_terminal_shows_progress(shop):
    shop.add("empty.spv", EMPTY)
    batch = f"{COMPILE} empty.spv --out-dir out"
    assert shop.succeed(batch) == b""
    shown = on_a_terminal(shop, batch)
    assert b"1/2 modules" in shown and shown.endswith(b"\r\033[K$")
    assert b"\r\033[Kabsent.spv: error" in on_a_terminal(shop, f"{batch} absent.spv")
    assert on_a_terminal(shop, f"{COMPILE} -o one") == b"$"


@pytest.mark.parametrize("text, name", [
    (b"-o out\n", "out"),
    (b"\xef\xbb\xbf-o\r\n\r\n\tout\r\n", "out"),
    (b"-o 'a \"b'", 'a "b'),
    (b'-o "it\'s "x" y"', "it's x y"),
    (rb"-o a\ b\\c\"", 'a b\\c"'),
    (rb"-o 'a\'b'", "a'b"),
    (b"-o @more", "nested name"),
])
def test_response_file_is_quoted_as_for_gcc(shop, text, name):
    (shop / "options").write_bytes(text)
    (shop / "more").write_text("'nested name'")
    (shop / "none").write_text("")
    shop.succeed(f"@none @options {COMPILE}")
    assert (shop / name).read_bytes() == shop.succeed(f"{COMPILE} -o -")


@pytest.mark.parametrize("text, status, words", [
    (b"-o 'out", 2, "quote"), (b"@options", 2, "without end"), (b"@absent", 1, "cannot read"),
    ("-o out".encode("utf-16"), 2, "UTF-16"), (b"-o out\0", 2, "not a text"),
    (b"-o ''", 2, "needs a value"), (b"-o options", 2, "replace the input")])
def test_bad_response_file(shop, text, status, words):
    (shop / "options").write_bytes(text)
    assert words in shop.fail(status, f"{COMPILE} @options")
