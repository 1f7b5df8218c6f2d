"""The parser of AmberScript (docs/amber_script.md in google/amber).

Two additions let any random program be kept as a script:

    BUFFER name ADDRESS_OF other    eight bytes that hold the device address of `other`
    SUBGROUP_SIZE n                 the expectations hold for this size; others skip the script
"""

from collections.abc import Callable
from pathlib import Path

from devices import Topology

from .declarations import Declarations
from .pipelines import PipelineParser
from .script import (Clear, Dispatch, DrawArrays, DrawRectangle, ExpectColor, ExpectSame,
                     ExpectValues, Pipeline, Script)
from .tokens import Tokens

COMPARISONS = {name: name for name in ("EQ", "NE", "LT", "LE", "GT", "GE")}
COLOR_SCALE = 255


class AmberScriptParser:
    def __init__(self, tokens: Tokens, folder: Path) -> None:
        self.tokens = tokens
        self.script = Script()
        declared = self.declared = Declarations(tokens, self.script, folder)
        self.pipelines: dict[str, Pipeline] = {}
        self.commands: dict[str, Callable[[], object]] = {
            "DEVICE_EXTENSION": lambda: self.script.extensions.append(tokens.word()),
            "DEVICE_FEATURE": lambda: self.script.features.append(tokens.word().split(".")[-1]),
            "DEVICE_PROPERTY": tokens.word, "INSTANCE_EXTENSION": tokens.word, "SET": tokens.rest,
            "SHADER": declared.shader, "BUFFER": declared.buffer, "IMAGE": declared.image,
            "SAMPLER": declared.sampler, "PIPELINE": self.pipeline,
            "DERIVE_PIPELINE": self.derived_pipeline, "CLEAR": self.clear,
            "CLEAR_COLOR": self.clear_color, "CLEAR_DEPTH": self.clear_depth,
            "RUN": self.run, "EXPECT": self.expect, "REPEAT": self.repeat,
            "SUBGROUP_SIZE": self.subgroup_size}

    def parse(self) -> Script:
        while self.tokens.next_line():
            self.tokens.one_of(self.commands, "command")()
        return self.script

    def subgroup_size(self) -> None:
        self.script.subgroup_size = self.tokens.integer()

    def pipeline(self) -> None:
        _, name = self.tokens.word(), self.tokens.word()
        self.pipelines[name] = PipelineParser(self.declared, Pipeline()).parse()

    def derived_pipeline(self) -> None:
        name = self.tokens.word()
        self.tokens.after("FROM")
        self.pipelines[name] = PipelineParser(self.declared, self.named_pipeline().copy()).parse()

    def named_pipeline(self) -> Pipeline:
        return self.tokens.one_of(self.pipelines, "pipeline")

    def clear_color(self) -> None:
        pipeline = self.named_pipeline()
        pipeline.clear_color = self.color(4)

    def clear_depth(self) -> None:
        pipeline = self.named_pipeline()
        pipeline.clear_depth = self.tokens.real()

    def clear(self) -> None:
        self.script.commands.append(Clear(self.tokens.line, self.named_pipeline().copy()))

    def color(self, channels: int) -> tuple[float, ...]:
        return tuple(self.tokens.real() / COLOR_SCALE for _ in range(channels))

    def run(self) -> None:
        pipeline = self.named_pipeline()
        if self.tokens.accept("DRAW_RECT"):
            self.draw_rectangle(pipeline)
        elif self.tokens.accept("DRAW_ARRAY"):
            self.draw_arrays(pipeline)
        else:
            self.script.commands.append(Dispatch(self.tokens.line, pipeline, self.tokens.triple()))

    def draw_rectangle(self, pipeline: Pipeline) -> None:
        tokens = self.tokens
        across, down = (2 / pixels for pixels in pipeline.size)
        self.script.commands.append(DrawRectangle(tokens.line, pipeline, (
            tokens.after("POS").real() * across - 1, tokens.real() * down - 1,
            tokens.after("SIZE").real() * across, tokens.real() * down)))

    def draw_arrays(self, pipeline: Pipeline) -> None:
        tokens = self.tokens
        self.script.commands.append(DrawArrays(
            tokens.line, pipeline, tokens.after("AS").member_of(Topology),
            tokens.after("START_IDX").integer(), tokens.after("COUNT").integer(),
            tokens.integer() if tokens.accept("START_INSTANCE") else 0,
            tokens.integer() if tokens.accept("INSTANCE_COUNT") else 1))

    def repeat(self) -> None:
        count, start = self.tokens.integer(), len(self.script.commands)
        allowed = {"RUN": self.run, "EXPECT": self.expect, "CLEAR": self.clear}
        while self.tokens.next_in_block():
            self.tokens.one_of(allowed, "command in REPEAT")()
        self.script.commands[start:] *= count

    def expect(self) -> None:
        tokens = self.tokens
        name = self.declared.buffer_name()
        layout = self.declared.formats[name]
        if tokens.accept("EQ_BUFFER"):
            self.script.commands.append(
                ExpectSame(tokens.line, name, layout, self.declared.buffer_name()))
            return
        offset = tokens.after("IDX").integer()
        if tokens.peek().isdigit():
            self.expect_color(name, offset)
            return
        tolerance = tokens.tolerance() if tokens.accept("TOLERANCE") else None
        comparison = tokens.one_of(COMPARISONS, "comparison")
        self.script.commands.append(ExpectValues(tokens.line, name, layout, offset, comparison,
                                                 layout.convert(tokens.numbers()), tolerance))

    def expect_color(self, name: str, x: int) -> None:
        tokens = self.tokens
        area = x, tokens.integer(), tokens.after("SIZE").integer(), tokens.integer()
        color = self.color(tokens.one_of({"EQ_RGB": 3, "EQ_RGBA": 4}, "comparison"))
        tolerance = tokens.tolerance() if tokens.accept("TOLERANCE") else None
        if tolerance and not tolerance.percent:
            # Half a step more, so that rounding does not decide a difference of just that much.
            tolerance = tolerance._replace(amount=(tolerance.amount + 0.5) / COLOR_SCALE)
        self.script.commands.append(ExpectColor(tokens.line, name, area, color, tolerance))
