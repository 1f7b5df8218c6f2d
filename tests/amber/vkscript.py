"""The parser of VkScript (docs/vk_script.md in google/amber)."""

import re
from collections.abc import Callable

from devices import Attribute, Kind, Shape, Topology, Unsupported

from .formats import Format, glsl_format, number, vulkan_format
from .script import (PASSTHROUGH, Attachment, Bind, Clear, Dispatch, DrawArrays, DrawRectangle,
                     ExpectColor, ExpectValues, Pipeline, Script, ScriptError, Source, Stage, Store,
                     Tolerance, VertexData)
from .tokens import Tokens

SHADER_HEADER = re.compile(r"\[(compute|vertex|fragment) shader( spirv)?\]")
FRAMEBUFFER = "framebuffer"
COMPARISONS = {"==": "EQ", "~=": "EQ", "!=": "NE", "<": "LT", "<=": "LE", ">": "GT", ">=": "GE"}
PUSH_CONSTANTS = "push constants"


class VkScriptParser:
    """Buffers are never declared: each is as large as the most that any command asks of it."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.script = Script()
        self.pipeline = Pipeline()
        self.tolerance: Tolerance | None = None
        self.columns: dict[str, Format] = {}  #: the buffers of [vertex data]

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
        if match := SHADER_HEADER.fullmatch(header):
            self.add_stage(Source(match[1], "SPIRV-ASM" if match[2] else "GLSL",
                                  self.tokens.raw_lines_until("[")))
            return None
        if header == "[vertex shader passthrough]":
            self.add_stage(PASSTHROUGH)
            return None
        if header == "[comment]":
            self.tokens.raw_lines_until("[")
            return None
        sections = {"[require]": self.requirement, "[test]": self.command,
                    "[vertex data]": self.vertex_data}
        if header not in sections:
            raise Unsupported(f"the section {header} is not supported")
        return sections[header]

    def add_stage(self, source: Source) -> None:
        self.pipeline.stages[source.stage] = Stage(source)
        if source.stage == "fragment":
            self.pipeline.colors[0] = Attachment(FRAMEBUFFER)
            self.script.images[FRAMEBUFFER] = Shape("B8G8R8A8_UNORM", *self.pipeline.size)
            self.reserve(FRAMEBUFFER, 0)

    def vertex_data(self) -> None:
        """The first line names the columns, and each later one is a vertex."""
        if not self.columns:
            for heading in self.tokens.rest():
                self.add_column(heading)
            return
        for name, layout in self.columns.items():
            values = [number(self.tokens.word()) for _ in range(layout.components)]
            self.script.buffers[name] += layout.convert(values).tobytes()

    def add_column(self, heading: str) -> None:
        location, _, name = heading.partition("/")
        layout = self.columns[heading] = vulkan_format(name)
        self.reserve(heading, 0)
        self.pipeline.vertex_data.append(
            VertexData(heading, layout.column_bytes, Attribute(int(number(location)), name)))

    def requirement(self) -> None:
        self.script.extensions += [word for word in self.tokens.rest() if word.startswith("VK_")]

    def command(self) -> None:
        self.tokens.one_of({"ssbo": self.ssbo, "uniform": self.uniform, "compute": self.compute,
                            "probe": self.probe, "tolerance": self.set_tolerance,
                            "clear": self.clear, "draw": self.draw}, "command")()

    def bound_buffer(self, kind: Kind) -> str:
        word = self.tokens.word()
        descriptor_set, _, binding = word.rpartition(":")
        if not (descriptor_set + binding).isdigit():
            raise ScriptError(f"expected SET:BINDING, found `{word}`")
        place = int(descriptor_set or 0), int(binding)
        name = f"{place[0]}:{place[1]}"
        self.pipeline.bindings.setdefault(place, [Bind(kind, name)])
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
        name = self.bound_buffer(Kind.STORAGE_BUFFER)
        if self.tokens.accept("subdata"):
            self.store(name, std140=False)
        else:
            self.reserve(name, self.tokens.integer())

    def uniform(self) -> None:
        if self.tokens.accept("ubo"):
            self.store(self.bound_buffer(Kind.UNIFORM_BUFFER), std140=True)
        else:
            self.pipeline.push_constants = PUSH_CONSTANTS
            self.store(PUSH_CONSTANTS, std140=False)

    def compute(self) -> None:
        if self.tokens.accept("entrypoint"):
            if "compute" not in self.pipeline.stages:
                raise ScriptError("there is no compute shader")
            self.pipeline.stages["compute"].entry = self.tokens.word()
        else:
            self.script.commands.append(
                Dispatch(self.tokens.line, self.pipeline.copy(), self.tokens.triple()))

    def clear(self) -> None:
        if self.tokens.accept("color"):
            self.pipeline.clear_color = tuple(self.tokens.real() for _ in range(4))
        else:
            self.script.commands.append(Clear(self.tokens.line, self.pipeline.copy()))

    def draw(self) -> None:
        tokens, pipeline = self.tokens, self.pipeline.copy()
        if tokens.accept("rect"):
            self.script.commands.append(DrawRectangle(tokens.line, pipeline, (
                tokens.real(), tokens.real(), tokens.real(), tokens.real())))
        else:
            self.script.commands.append(DrawArrays(
                tokens.line, pipeline, tokens.after("arrays").member_of(Topology),
                tokens.integer(), tokens.integer()))

    def set_tolerance(self) -> None:
        self.tolerance = self.tokens.tolerance()

    def probe(self) -> None:
        self.tokens.one_of({"ssbo": self.probe_buffer, "rect": self.probe_rectangle}, "probe")()

    def probe_rectangle(self) -> None:
        channels = self.tokens.one_of({"rgb": 3, "rgba": 4}, "channels")
        values = [number(word) for word in re.findall(r"[^(), ]+", " ".join(self.tokens.rest()))]
        if len(values) != 4 + channels:
            raise ScriptError(f"expected a rectangle and {channels} channels")
        self.script.commands.append(ExpectColor(
            self.tokens.line, FRAMEBUFFER, tuple(map(int, values[:4])), tuple(values[4:]),
            self.tolerance))

    def probe_buffer(self) -> None:
        tokens = self.tokens
        layout = glsl_format(tokens.word(), False)
        name = self.bound_buffer(Kind.STORAGE_BUFFER)
        self.reserve(name, 0)
        offset = tokens.integer()
        tolerance = self.tolerance if tokens.peek() == "~=" else None
        comparison = tokens.one_of(COMPARISONS, "comparison")
        self.script.commands.append(ExpectValues(tokens.line, name, layout, offset, comparison,
                                                 layout.convert(tokens.numbers()), tolerance))
