"""The body of an AmberScript PIPELINE."""

from dataclasses import replace

from devices import Attribute, Compare, Kind, Unsupported, Viewport

from .declarations import Declarations
from .formats import amber_format, number
from .script import Attachment, Bind, Pipeline, ScriptError, Stage, VertexData

BUFFER_USES = {"storage": Kind.STORAGE_BUFFER, "storage_dynamic": Kind.STORAGE_BUFFER_DYNAMIC,
               "uniform": Kind.UNIFORM_BUFFER, "uniform_dynamic": Kind.UNIFORM_BUFFER_DYNAMIC,
               "uniform_texel_buffer": Kind.UNIFORM_TEXEL_BUFFER,
               "storage_texel_buffer": Kind.STORAGE_TEXEL_BUFFER}
IMAGE_USES = {"storage_image": Kind.STORAGE_IMAGE, "sampled_image": Kind.SAMPLED_IMAGE,
              "combined_image_sampler": Kind.COMBINED_IMAGE_SAMPLER}
# The only values that these depth settings may have: those that turn them off.
IDLE_DEPTH_SETTINGS = {"BOUNDS": [0, 1], "BIAS": [0, 0, 0]}


class PipelineParser:
    def __init__(self, declared: Declarations, pipeline: Pipeline) -> None:
        self.declared = declared
        self.tokens = declared.tokens
        self.pipeline = pipeline

    def parse(self) -> Pipeline:
        settings = {"ATTACH": self.attach, "BIND": self.bind, "SUBGROUP": self.subgroup,
                    "SHADER_OPTIMIZATION": self.optimization, "VERTEX_DATA": self.vertex_data,
                    "FRAMEBUFFER_SIZE": self.size, "VIEWPORT": self.viewport, "DEPTH": self.depth}
        while self.tokens.next_in_block():
            self.tokens.one_of(settings, "pipeline setting")()
        self.size_attachments()
        return self.pipeline

    def size_attachments(self) -> None:
        """As in Amber, the framebuffer's size overrides the one that an image was declared with."""
        shapes, (width, height) = self.declared.shapes, self.pipeline.size
        for name, level in filter(None, (*self.pipeline.colors.values(), self.pipeline.depth)):
            shapes[name] = replace(shapes[name], width=width << level, height=height << level)
            self.declared.script.images[name] = shapes[name]

    def attach(self) -> None:
        tokens = self.tokens
        stage = Stage(tokens.one_of(self.declared.sources, "shader"))
        if tokens.accept("ENTRY_POINT"):
            stage.entry = tokens.word()
        while tokens.accept("SPECIALIZE"):
            spec_id = tokens.integer()
            layout = amber_format(tokens.after("AS").word(), False)
            stage.specialization[spec_id] = layout.convert([number(tokens.word())])[0]
        self.pipeline.stages[stage.source.stage] = stage

    def bind(self) -> None:
        tokens = self.tokens
        if tokens.accept("SAMPLER"):
            sampler = tokens.one_of(self.declared.samplers, "sampler")
            self.pipeline.bindings[self.place()] = [Bind(Kind.SAMPLER, "", sampler=sampler)]
            return
        if not tokens.accept("BUFFER_ARRAY"):
            tokens.after("BUFFER")
        names = [self.declared.buffer_name()]
        while not tokens.accept("AS"):
            names.append(self.declared.buffer_name())
        if tokens.accept("push_constant"):
            self.pipeline.push_constants = names[0]
        elif tokens.accept("color"):
            location = tokens.after("LOCATION").integer()
            self.pipeline.colors[location] = Attachment(names[0], self.base_level())
        elif tokens.accept("depth_stencil"):
            self.pipeline.depth = Attachment(names[0])
        elif tokens.peek() in IMAGE_USES:
            self.bind_images(names, IMAGE_USES[tokens.word()])
        else:
            self.bind_buffers(names, tokens.one_of(BUFFER_USES, "buffer use"))

    def bind_images(self, names: list[str], kind: Kind) -> None:
        sampler = None
        if kind is Kind.COMBINED_IMAGE_SAMPLER:
            sampler = self.tokens.after("SAMPLER").one_of(self.declared.samplers, "sampler")
        place, level = self.place(), self.base_level()
        self.pipeline.bindings[place] = [Bind(kind, name, level=level, sampler=sampler)
                                         for name in names]
        self.declared.script.images |= {name: self.declared.shapes[name] for name in names}

    def bind_buffers(self, names: list[str], kind: Kind) -> None:
        tokens = self.tokens
        place, offsets = self.place(), [0] * len(names)
        while tokens.accept("OFFSET") or tokens.accept("DESCRIPTOR_OFFSET"):
            offsets = [offset + tokens.integer() for offset in offsets]
        self.pipeline.bindings[place] = [
            Bind(kind, name, offset, self.declared.formats[name].vulkan_name)
            for name, offset in zip(names, offsets)]

    def place(self) -> tuple[int, int]:
        return self.tokens.after("DESCRIPTOR_SET").integer(), self.tokens.after("BINDING").integer()

    def base_level(self) -> int:
        return self.tokens.integer() if self.tokens.accept("BASE_MIP_LEVEL") else 0

    def subgroup(self) -> None:
        """Every device fills its subgroups in order, at the one size that it was opened with."""
        self.tokens.word()
        while self.tokens.next_in_block():
            if self.tokens.word() not in ("FULLY_POPULATED", "VARYING_SIZE"):
                raise Unsupported("a script cannot choose the subgroup size; use --wave")
            self.tokens.word()

    def optimization(self) -> None:
        source = self.tokens.one_of(self.declared.sources, "shader")
        if source.stage not in self.pipeline.stages:
            raise ScriptError("the shader is not attached")
        while self.tokens.next_in_block():
            self.pipeline.stages[source.stage].optimizer_passes += self.tokens.rest()

    def vertex_data(self) -> None:
        tokens = self.tokens
        name = self.declared.buffer_name()
        layout = self.declared.formats[name]
        attribute = Attribute(tokens.after("LOCATION").integer(), layout.vulkan_name)
        per_instance = tokens.accept("RATE") and tokens.one_of(
            {"vertex": False, "instance": True}, "rate")
        self.pipeline.vertex_data.append(
            VertexData(name, layout.column_bytes, attribute, per_instance))

    def size(self) -> None:
        self.pipeline.size = self.tokens.integer(), self.tokens.integer()

    def viewport(self) -> None:
        tokens = self.tokens
        area = tokens.real(), tokens.real(), tokens.after("SIZE").real(), tokens.real()
        near = tokens.real() if tokens.accept("MIN_DEPTH") else 0
        far = tokens.real() if tokens.accept("MAX_DEPTH") else 1
        self.pipeline.state = replace(self.pipeline.state, viewports=(Viewport(*area, near, far),))

    def depth(self) -> None:
        tokens = self.tokens
        switches, comparison = {"TEST": False, "WRITE": False, "CLAMP": False}, Compare.LESS
        while tokens.next_in_block():
            setting = tokens.word()
            if setting in switches:
                switches[setting] = tokens.switch()
            elif setting == "COMPARE_OP":
                comparison = tokens.member_of(Compare)
            elif list(map(number, tokens.rest()[1::2])) != IDLE_DEPTH_SETTINGS.get(setting):
                raise Unsupported(f"the depth setting {setting} is not supported")
        self.pipeline.state = replace(
            self.pipeline.state, depth_compare=comparison if switches["TEST"] else None,
            depth_write=switches["WRITE"], depth_clamp=switches["CLAMP"])
