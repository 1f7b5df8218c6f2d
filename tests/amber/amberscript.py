"""The parser of AmberScript (docs/amber_script.md in google/amber), for compute pipelines.

Two additions let any random program be kept as a script:

    BUFFER name ADDRESS_OF other    eight bytes that hold the device address of `other`
    SUBGROUP_SIZE n                 the expectations hold for this size; others skip the script
"""

from collections.abc import Callable
from pathlib import Path

from devices import Unsupported

from .formats import Format, amber_format, number
from .script import (Bind, Dispatch, ExpectSame, ExpectValues, Pipeline, Script, ScriptError,
                     Source)
from .shaders import VERSIONS
from .tokens import Tokens

# Whether each way to bind a buffer makes a uniform buffer.
BUFFER_USES = {"storage": False, "storage_dynamic": False, "uniform": True, "uniform_dynamic": True}
COMPARISONS = {name: name for name in ("EQ", "NE", "LT", "LE", "GT", "GE")}
NO_IMAGES = "images are not supported"
NO_GRAPHICS = "graphics pipelines are not supported"


class AmberScriptParser:
    def __init__(self, tokens: Tokens, folder: Path) -> None:
        self.tokens = tokens
        self.folder = folder
        self.script = Script()
        self.sources: dict[str, Source] = {}
        self.formats: dict[str, Format] = {}
        self.pipelines: dict[str, Pipeline] = {}
        self.commands: dict[str, Callable[[], object]] = {
            "DEVICE_EXTENSION": lambda: self.script.extensions.append(tokens.word()),
            # Features need no asking: lavapipe runs with all of its own, and spv2gcn has none.
            "DEVICE_FEATURE": tokens.word, "DEVICE_PROPERTY": tokens.word,
            "INSTANCE_EXTENSION": tokens.word, "SET": tokens.rest,
            "SHADER": self.shader, "BUFFER": self.buffer, "IMAGE": self.image,
            "SAMPLER": self.image, "PIPELINE": self.pipeline,
            "DERIVE_PIPELINE": self.derived_pipeline,
            "RUN": self.run, "EXPECT": self.expect, "REPEAT": self.repeat,
            "SUBGROUP_SIZE": self.subgroup_size}

    def parse(self) -> Script:
        while self.tokens.next_line():
            self.tokens.one_of(self.commands, "command")()
        return self.script

    def subgroup_size(self) -> None:
        self.script.subgroup_size = self.tokens.integer()

    def image(self) -> None:
        raise Unsupported(NO_IMAGES)

    def shader(self) -> None:
        tokens = self.tokens
        if tokens.word() != "compute":
            raise Unsupported(NO_GRAPHICS)
        name, language = tokens.word(), tokens.word()
        if language not in ("GLSL", "SPIRV-ASM"):
            raise Unsupported(f"{language} shaders are not supported")
        environment = tokens.word() if tokens.accept("TARGET_ENV") else None
        if environment and environment not in VERSIONS:
            raise ScriptError(f"unknown TARGET_ENV `{environment}`")
        if tokens.accept("FILE"):
            text = self.read(tokens.word())
        else:
            text = tokens.raw_lines_until("END")
            tokens.next_in_block()
        self.sources[name] = Source(language, text, environment)

    def read(self, name: str) -> str:
        try:
            return (self.folder / name).read_text(encoding="utf-8")
        except OSError as error:
            raise ScriptError(f"cannot read {name}: {error.strerror}") from None

    def buffer(self) -> None:
        tokens = self.tokens
        name = tokens.word()
        if tokens.accept("FORMAT"):
            raise Unsupported(NO_IMAGES)
        if tokens.accept("ADDRESS_OF"):
            self.script.addresses[name] = self.buffer_name()
            self.formats[name] = amber_format("uint64", False)
            return
        type_name = tokens.after("DATA_TYPE").word()
        std140 = not tokens.accept("STD430") and tokens.accept("STD140")
        layout = self.formats[name] = amber_format(type_name, std140)
        if tokens.accept("DATA"):
            values = self.listed_values()
        else:
            values = self.generated_values(tokens.after("SIZE").integer() * layout.components)
        self.script.buffers[name] = bytearray()
        layout.store(self.script.buffers[name], 0, layout.convert(values))

    def listed_values(self) -> list[int | float]:
        values = []
        while not self.tokens.accept("END"):
            if self.tokens.peek():
                values.append(number(self.tokens.word()))
            elif not self.tokens.next_line():
                raise ScriptError("END is missing")
        return values

    def generated_values(self, count: int) -> list[int | float]:
        tokens = self.tokens
        if tokens.accept("FILL"):
            return [number(tokens.word())] * count
        if tokens.accept("FILE"):
            lines = self.read(tokens.after("TEXT").word()).splitlines()
            return [number(word) for line in lines for word in line.partition("#")[0].split()]
        start = number(tokens.after("SERIES_FROM").word())
        step = number(tokens.after("INC_BY").word())
        return [start + step * i for i in range(count)]

    def pipeline(self) -> None:
        if self.tokens.word() != "compute":
            raise Unsupported(NO_GRAPHICS)
        self.pipeline_body(self.tokens.word(), Pipeline())

    def derived_pipeline(self) -> None:
        name = self.tokens.word()
        parent = self.tokens.after("FROM").one_of(self.pipelines, "pipeline")
        self.pipeline_body(name, parent.copy())

    def pipeline_body(self, name: str, pipeline: Pipeline) -> None:
        settings = {"ATTACH": self.attach, "BIND": self.bind, "SUBGROUP": self.subgroup,
                    "SHADER_OPTIMIZATION": self.optimization}
        while self.tokens.next_in_block():
            self.tokens.one_of(settings, "pipeline setting")(pipeline)
        self.pipelines[name] = pipeline

    def attach(self, pipeline: Pipeline) -> None:
        tokens = self.tokens
        pipeline.source = tokens.one_of(self.sources, "shader")
        if tokens.accept("ENTRY_POINT"):
            pipeline.entry = tokens.word()
        while tokens.accept("SPECIALIZE"):
            spec_id = tokens.integer()
            layout = amber_format(tokens.after("AS").word(), False)
            pipeline.specialization[spec_id] = layout.convert([number(tokens.word())])[0]

    def bind(self, pipeline: Pipeline) -> None:
        tokens = self.tokens
        if not tokens.accept("BUFFER_ARRAY"):
            tokens.after("BUFFER")
        names = [self.buffer_name()]
        while not tokens.accept("AS"):
            names.append(self.buffer_name())
        if tokens.accept("push_constant"):
            pipeline.push_constants = names[0]
            return
        if "image" in tokens.peek() or "texel" in tokens.peek():
            raise Unsupported(NO_IMAGES)
        uniform = tokens.one_of(BUFFER_USES, "buffer use")
        place = tokens.after("DESCRIPTOR_SET").integer(), tokens.after("BINDING").integer()
        offsets = [0] * len(names)
        while tokens.accept("OFFSET") or tokens.accept("DESCRIPTOR_OFFSET"):
            offsets = [offset + tokens.integer() for offset in offsets]
        pipeline.bindings[place] = [Bind(name, uniform, offset)
                                    for name, offset in zip(names, offsets)]

    def buffer_name(self) -> str:
        name = self.tokens.peek()
        self.tokens.one_of(self.formats, "buffer")
        return name

    def subgroup(self, _: Pipeline) -> None:
        """Every device fills its subgroups in order, at the one size that it was opened with."""
        self.tokens.word()
        while self.tokens.next_in_block():
            if self.tokens.word() not in ("FULLY_POPULATED", "VARYING_SIZE"):
                raise Unsupported("a script cannot choose the subgroup size; use --wave")
            self.tokens.word()

    def optimization(self, pipeline: Pipeline) -> None:
        self.tokens.one_of(self.sources, "shader")
        while self.tokens.next_in_block():
            pipeline.optimizer_passes += self.tokens.rest()

    def run(self) -> None:
        pipeline = self.tokens.one_of(self.pipelines, "pipeline")
        self.script.commands.append(Dispatch(self.tokens.line, pipeline, self.tokens.triple()))

    def repeat(self) -> None:
        count, start = self.tokens.integer(), len(self.script.commands)
        while self.tokens.next_in_block():
            self.tokens.one_of({"RUN": self.run, "EXPECT": self.expect}, "command in REPEAT")()
        self.script.commands[start:] *= count

    def expect(self) -> None:
        tokens = self.tokens
        name = self.buffer_name()
        layout = self.formats[name]
        if tokens.accept("EQ_BUFFER"):
            self.script.commands.append(ExpectSame(tokens.line, name, layout, self.buffer_name()))
            return
        offset = tokens.after("IDX").integer()
        tolerance = tokens.tolerance() if tokens.accept("TOLERANCE") else None
        comparison = tokens.one_of(COMPARISONS, "comparison")
        self.script.commands.append(ExpectValues(tokens.line, name, layout, offset, comparison,
                                                 layout.convert(tokens.numbers()), tolerance))
