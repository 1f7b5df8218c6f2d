"""AmberScript's shaders, buffers, images and samplers."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from devices import Address, Border, Compare, Filter, Sampler, Shape, Unsupported, ViewType

from .formats import Format, amber_format, number, vulkan_format
from .script import PASSTHROUGH, Script, ScriptError, Source
from .shaders import STAGE_SUFFIXES, VERSIONS
from .tokens import Tokens

DIMENSIONS = {"DIM_1D": ViewType.D1, "DIM_2D": ViewType.D2, "DIM_3D": ViewType.D3}
IMAGE_SIZES = {"WIDTH": "width", "HEIGHT": "height", "DEPTH": "depth", "MIP_LEVELS": "levels",
               "SAMPLES": "samples"}
FILTERS = {"MAG_FILTER": "mag_filter", "MIN_FILTER": "min_filter"}
LOD_LIMITS = {"MIN_LOD": "min_lod", "MAX_LOD": "max_lod"}
ADDRESS_AXES = {"ADDRESS_MODE_U": 0, "ADDRESS_MODE_V": 1, "ADDRESS_MODE_W": 2}


class Declarations:
    def __init__(self, tokens: Tokens, script: Script, folder: Path) -> None:
        self.tokens = tokens
        self.script = script
        self.folder = folder
        self.sources: dict[str, Source] = {}
        self.formats: dict[str, Format] = {}
        #: What each buffer would be as an image, as far as its declaration says.
        self.shapes: dict[str, Shape] = {}
        self.samplers: dict[str, Sampler] = {}

    def buffer_name(self) -> str:
        name = self.tokens.peek()
        self.tokens.one_of(self.formats, "buffer")
        return name

    def shader(self) -> None:
        tokens = self.tokens
        stage, name, language = tokens.word(), tokens.word(), tokens.word()
        if language == "PASSTHROUGH":
            self.sources[name] = PASSTHROUGH
            return
        if stage not in STAGE_SUFFIXES or language not in ("GLSL", "SPIRV-ASM"):
            raise Unsupported(f"{stage} shaders in {language} are not supported")
        environment = tokens.word() if tokens.accept("TARGET_ENV") else None
        if environment and environment not in VERSIONS:
            raise ScriptError(f"unknown TARGET_ENV `{environment}`")
        if tokens.accept("FILE"):
            text = self._read(tokens.word())
        else:
            text = tokens.raw_lines_until("END")
            tokens.next_in_block()
        self.sources[name] = Source(stage, language, text, environment)

    def buffer(self) -> None:
        tokens = self.tokens
        name = tokens.word()
        if tokens.accept("ADDRESS_OF"):
            self.script.addresses[name] = self.buffer_name()
            self.formats[name] = amber_format("uint64", False)
            return
        layout = self._declare(name)
        if tokens.accept("MIP_LEVELS"):
            self.shapes[name] = replace(self.shapes[name], levels=tokens.integer())
        self._fill(name, tokens.integer() * layout.components if tokens.accept("SIZE") else None)

    def image(self) -> None:
        tokens = self.tokens
        name = tokens.word()
        layout = self._declare(name)
        fields: dict[str, Any] = {}
        while tokens.peek() in DIMENSIONS or tokens.peek() in IMAGE_SIZES:
            word = tokens.word()
            if word in DIMENSIONS:
                fields["type"] = DIMENSIONS[word]
            else:
                fields[IMAGE_SIZES[word]] = tokens.integer()
        shape = self.shapes[name] = replace(self.shapes[name], **fields)
        self._fill(name, math.prod(shape.axes(0)) * layout.components)

    def sampler(self) -> None:
        tokens = self.tokens
        name = tokens.word()
        fields: dict[str, Any] = {"max_lod": 1}
        address, compares, comparison = [Address.REPEAT] * 3, False, Compare.NEVER
        while tokens.peek():
            word = tokens.word()
            if word in FILTERS:
                fields[FILTERS[word]] = tokens.member_of(Filter)
            elif word in LOD_LIMITS:
                fields[LOD_LIMITS[word]] = number(tokens.word())
            elif word in ADDRESS_AXES:
                address[ADDRESS_AXES[word]] = tokens.member_of(Address)
            elif word == "BORDER_COLOR":
                fields["border"] = tokens.member_of(Border)
            elif word == "COMPARE":
                compares = tokens.switch()
            elif word == "COMPARE_OP":
                comparison = tokens.member_of(Compare)
            else:
                raise ScriptError(f"unknown sampler setting `{word}`")
        self.samplers[name] = Sampler(address=(address[0], address[1], address[2]),
                                      compare=comparison if compares else None, **fields)

    def _declare(self, name: str) -> Format:
        tokens = self.tokens
        if tokens.accept("FORMAT"):
            layout = vulkan_format(tokens.word())
        else:
            type_name = tokens.after("DATA_TYPE").word()
            layout = amber_format(type_name,
                                  not tokens.accept("STD430") and tokens.accept("STD140"))
        self.formats[name] = layout
        self.shapes[name] = Shape(layout.vulkan_name, 1)
        return layout

    def _fill(self, name: str, count: int | None) -> None:
        """`count` is the number of components, if the declaration gave a size."""
        if self.tokens.accept("DATA"):
            values = self._listed_values()
        else:
            values = [] if count is None else self._generated_values(count)
        layout = self.formats[name]
        self.script.buffers[name] = bytearray()
        layout.store(self.script.buffers[name], 0, layout.convert(values))

    def _listed_values(self) -> list[int | float]:
        values = []
        while not self.tokens.accept("END"):
            if self.tokens.peek():
                values.append(number(self.tokens.word()))
            elif not self.tokens.next_line():
                raise ScriptError("END is missing")
        return values

    def _generated_values(self, count: int) -> list[int | float]:
        tokens = self.tokens
        if not tokens.peek():
            return []
        if tokens.accept("FILL"):
            return [number(tokens.word())] * count
        if tokens.accept("FILE"):
            lines = self._read(tokens.after("TEXT").word()).splitlines()
            return [number(word) for line in lines for word in line.partition("#")[0].split()]
        start = number(tokens.after("SERIES_FROM").word())
        step = number(tokens.after("INC_BY").word())
        return [start + step * i for i in range(count)]

    def _read(self, name: str) -> str:
        try:
            return (self.folder / name).read_text(encoding="utf-8")
        except OSError as error:
            raise ScriptError(f"cannot read {name}: {error.strerror}") from None
