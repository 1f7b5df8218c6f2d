"""Reads either compiler's assembly, so that both are counted by the same rules."""

import re
from dataclasses import dataclass

INSTRUCTION = re.compile(r"\t(?P<text>[a-z][^;]*)")
#: RADV's disassembly has this in place of a run of equal instructions.
REPEAT = re.compile(r"\t\(then repeated (?P<count>\d+) times\)")
LABEL = re.compile(r"(?P<name>[\w.]+):")
BRANCHES = ("s_branch", "s_cbranch")
BARRIERS_AND_CALLS = ("s_barrier", "s_swappc", "s_setpc", "s_call")


@dataclass(frozen=True)
class Listing:
    text: str

    def lines(self) -> list[str]:
        """The instructions and the labels, without comments or directives."""
        lines = []
        for line in self.text.partition("\t.amdgpu_pal_metadata")[0].splitlines():
            if instruction := INSTRUCTION.match(line):
                lines.append(instruction["text"].rstrip())
            elif repeat := REPEAT.match(line):
                lines += lines[-1:] * int(repeat["count"])
            elif label := LABEL.match(line):
                lines.append(label[0])
        return lines

    def instructions(self) -> list[str]:
        return [line for line in self.lines() if not line.endswith(":")]

    def is_whole(self) -> bool:
        """RADV's LLVM 15 does not know gfx12, nor all of gfx11's 16-bit operands."""
        return "(invalid instruction)" not in self.text and "/* logical preds" not in self.text

    def attributes(self, wave: int) -> str:
        """What LLVM must be told to read it. spv2gcn's first line says so."""
        given = re.match(r";.* -mattr=(\S+)", self.text)
        return given[1] if given else f"+wavefrontsize{wave}"

    def vector_alu(self) -> int:
        """As ACO counts them: interpolation is included, and a dual instruction is one."""
        return sum(line.startswith("v_") for line in self.lines())

    def runs_straight(self) -> bool:
        """Whether it has no loop, barrier or call."""
        passed = set()
        for line in self.lines():
            if line.endswith(":"):
                passed.add(line[:-1])
            elif (line.startswith(BARRIERS_AND_CALLS)
                  or line.startswith(BRANCHES) and line.split()[-1] in passed):
                return False
        return True
