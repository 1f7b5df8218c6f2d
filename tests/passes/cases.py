"""Reads and refreshes the .ir files of this folder.

A file starts with `passes NAME...`. Each case is `=== what it shows`, the IR, and then
`--- unchanged`, or `--- becomes` and the IR that the passes must give. A module line is optional
and adds to the usual facts."""

import re
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent
MODULE = "module size_x=64 size_y=1 size_z=1 wave=32 push_constant_bytes=256 optimize\n"
CASE = re.compile(r"^=== ([^\n]*)\n(.*?)^--- (unchanged|becomes)\n(.*?)(?=\n===|\Z)", re.M | re.S)


class Case(NamedTuple):
    path: Path
    name: str
    passes: list[str]
    before: str
    after: str | None

    @property
    def text(self) -> str:
        if self.before.startswith("module "):
            return MODULE.rstrip() + self.before.removeprefix("module")
        return MODULE + self.before

    def __str__(self) -> str:
        return f"{self.path.stem}-{self.name.replace(' ', '_')}"


def read_cases() -> list[Case]:
    cases = []
    for path in sorted(FOLDER.glob("*.ir")):
        text = path.read_text()
        passes = text.splitlines()[0].split()[1:]
        found = [Case(path, name, passes, before, after if verdict == "becomes" else None)
                 for name, before, verdict, after in CASE.findall(text)]
        assert len(found) == text.count("\n==="), f"a case of {path} is malformed"
        cases += found
    return cases


def essentials(printed: str) -> str:
    """Without the module line, comments, empty lines and the default privacy."""
    lines = (line.split(" ;")[0].replace(" privacy=private", "") for line in printed.splitlines())
    return "".join(line + "\n" for line in lines if line and not line.startswith("module"))


def refresh(case: Case, after: str) -> None:
    def replace(match: re.Match[str]) -> str:
        if match[1] != case.name:
            return match[0]
        return f"=== {case.name}\n{case.before}--- becomes\n{after}"

    case.path.write_text(CASE.sub(replace, case.path.read_text()))
