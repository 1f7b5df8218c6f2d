"""Checks that llvm-mc assembles `--emit asm` to what `--emit elf` holds."""

import re
import struct
import subprocess
import tempfile
from pathlib import Path

ENTRY_OFFSET = slice(16, 24)  # in the kernel descriptor; a relocation in the assembler's output
OSABI_PAL = 65


def run(*command: str, stdin: bytes = b"") -> bytes:
    """The output of a tool, which must neither fail nor warn."""
    result = subprocess.run(command, input=stdin, capture_output=True, check=False)
    if result.returncode or result.stderr:
        raise AssertionError(f"{' '.join(command)}:\n{result.stderr.decode()[:2000]}")
    return result.stdout


def sections(elf: bytes) -> dict[str, bytes]:
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    count, names_index = struct.unpack_from("<HH", elf, 0x3C)
    headers = [struct.unpack_from("<I20xQQ", elf, table + 64 * i) for i in range(count)]
    names = elf[headers[names_index][1]:]
    return {names[name:names.index(0, name)].decode(): elf[offset:offset + size]
            for name, offset, size in headers}


def assemble(asm: str) -> bytes:
    """Assembles with the options that the file's first line gives."""
    heading = re.match(r"; llvm-mc (.*)", asm)
    if not heading:
        raise AssertionError("the assembly does not open with llvm-mc's options")
    return run("llvm-mc-22", *heading[1].split(), "-filetype=obj", stdin=asm.encode())


def read_object(elf: bytes, *options: str) -> str:
    """What llvm-readobj says of an ELF."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "kernel.elf"
        path.write_bytes(elf)
        return run("llvm-readobj-22", *options, str(path)).decode()


def require_equal(part: str, ours: bytes, theirs: bytes) -> None:
    if ours == theirs:
        return
    differences = (i for i, (a, b) in enumerate(zip(ours, theirs)) if a != b)
    at = next(differences, min(len(ours), len(theirs))) // 4 * 4
    raise AssertionError(f"{part} differs at byte {at:#x}: ours is {ours[at:at + 12].hex(' ', -4)},"
                         f" llvm-mc's {theirs[at:at + 12].hex(' ', -4)}")


def is_pal(elf: bytes) -> bool:
    return elf[7] == OSABI_PAL


def comparable_parts(elf: bytes) -> dict[str, bytes]:
    found = sections(elf)
    parts = {"the code": found[".text"], "the metadata": found[".note"],
             "the ELF's identity": elf[:16],
             "the ELF's machine and flags": elf[0x12:0x14] + elf[0x30:0x34]}
    if not is_pal(elf):
        descriptor = bytearray(found[".rodata"])
        descriptor[ENTRY_OFFSET] = bytes(8)
        parts["the kernel descriptor"] = bytes(descriptor)
    return parts


def check_roundtrip(asm: str, elf: bytes) -> None:
    """Raises AssertionError unless the two are the same kernel, and LLVM reads its metadata."""
    theirs = comparable_parts(assemble(asm))
    for part, ours in comparable_parts(elf).items():
        require_equal(part, ours, theirs.get(part, b""))
    notes = read_object(elf, "--notes")
    if ("amdpal.pipelines" if is_pal(elf) else "amdhsa.kernels") not in notes or "Invalid" in notes:
        raise AssertionError(f"llvm-readobj cannot read the metadata:\n{notes}")
