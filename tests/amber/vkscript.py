"""The parser of VkScript (docs/vk_script.md in google/amber), for compute pipelines."""

from collections.abc import Callable

from devices import Unsupported

from .amberscript import NO_GRAPHICS
from .formats import glsl_format
from .script import (Bind, Dispatch, ExpectValues, Pipeline, Script, ScriptError, Source, Store,
                     Tolerance)
from .tokens import Tokens

LANGUAGES = {"[compute shader]": "GLSL", "[compute shader spirv]": "SPIRV-ASM"}
COMPARISONS = {"==": "EQ", "~=": "EQ", "!=": "NE", "<": "LT", "<=": "LE", ">": "GT", ">=": "GE"}
PUSH_CONSTANTS = "push constants"


class VkScriptParser:
    """Buffers are never declared: each is as large as the most that any command asks of it."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.script = Script()
        self.pipeline = Pipeline()
        self.tolerance: Tolerance | None = None

    def parse(self) -> Script:
        section: Callable[[], object] | None = None
        while self.tokens.next_line():
            if self.tokens.peek().startswith("["):
                section = self.open_section(" ".join(self.tokens.rest()))
            elif section:
                section()
            else:
                raise ScriptError("expected a [section], or #!amber on the first line")
        return self.script

    def open_section(self, header: str) -> Callable[[], object] | None:
        """Returns what reads each line of the section."""
        if header in LANGUAGES:
            self.pipeline.source = Source(LANGUAGES[header], self.tokens.raw_lines_until("["))
            return None
        if header == "[comment]":
            self.tokens.raw_lines_until("[")
            return None
        if header not in ("[require]", "[test]"):
            raise Unsupported(NO_GRAPHICS)
        return self.requirement if header == "[require]" else self.command

    def requirement(self) -> None:
        self.script.extensions += [word for word in self.tokens.rest() if word.startswith("VK_")]

    def command(self) -> None:
        self.tokens.one_of({"ssbo": self.ssbo, "uniform": self.uniform, "compute": self.compute,
                            "probe": self.probe, "tolerance": self.set_tolerance}, "command")()

    def bound_buffer(self, uniform: bool) -> str:
        word = self.tokens.word()
        descriptor_set, _, binding = word.rpartition(":")
        if not (descriptor_set + binding).isdigit():
            raise ScriptError(f"expected SET:BINDING, found `{word}`")
        place = int(descriptor_set or 0), int(binding)
        name = f"{place[0]}:{place[1]}"
        self.pipeline.bindings.setdefault(place, [Bind(name, uniform)])
        return name

    def reserve(self, name: str, size_bytes: int) -> None:
        memory = self.script.buffers.setdefault(name, bytearray())
        memory.extend(bytes(max(size_bytes - len(memory), 0)))

    def store(self, name: str, std140: bool) -> None:
        layout = glsl_format(self.tokens.word(), std140)
        offset, values = self.tokens.integer(), layout.convert(self.tokens.numbers())
        self.reserve(name, offset + layout.size_bytes(len(values)))
        self.script.commands.append(Store(self.tokens.line, name, layout, offset, values))

    def ssbo(self) -> None:
        name = self.bound_buffer(uniform=False)
        if self.tokens.accept("subdata"):
            self.store(name, std140=False)
        else:
            self.reserve(name, self.tokens.integer())

    def uniform(self) -> None:
        if self.tokens.accept("ubo"):
            self.store(self.bound_buffer(uniform=True), std140=True)
        else:
            self.pipeline.push_constants = PUSH_CONSTANTS
            self.store(PUSH_CONSTANTS, std140=False)

    def compute(self) -> None:
        if self.tokens.accept("entrypoint"):
            self.pipeline.entry = self.tokens.word()
        else:
            self.script.commands.append(
                Dispatch(self.tokens.line, self.pipeline.copy(), self.tokens.triple()))

    def set_tolerance(self) -> None:
        self.tolerance = self.tokens.tolerance()

    def probe(self) -> None:
        tokens = self.tokens
        layout = glsl_format(tokens.after("ssbo").word(), False)
        name = self.bound_buffer(uniform=False)
        self.reserve(name, 0)
        offset = tokens.integer()
        tolerance = self.tolerance if tokens.peek() == "~=" else None
        comparison = tokens.one_of(COMPARISONS, "comparison")
        self.script.commands.append(ExpectValues(tokens.line, name, layout, offset, comparison,
                                                 layout.convert(tokens.numbers()), tolerance))
