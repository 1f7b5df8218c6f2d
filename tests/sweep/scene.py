"""Everything that one run of a module is given, as plain data, from its reflection and a seed."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from devices import Kind, Shape, Unsupported, ViewType

from . import partner
from .reflect import ImageType, Module, Port, Type, Variable
from .values import Block, Source

GREATEST_INTEGER = 3
DESCRIPTORS = GREATEST_INTEGER + 1  #: in a run-time array
VERTICES, INSTANCES = 12, 2
GROUPS = 2
RESOURCES = "UniformConstant", "Uniform", "StorageBuffer"
LEAST_RUN_TIME_LENGTH = 128
LAYERS, LEVELS, SAMPLES = 3, 3, 4
#: The type of view, its type when arrayed, and the extent. A 2D image covers the frame.
DIMS = {"1D": (ViewType.D1, ViewType.D1_ARRAY, (16, 1, 1)),
        "2D": (ViewType.D2, ViewType.D2_ARRAY, (16, 8, 1)),
        "3D": (ViewType.D3, ViewType.D3, (8, 4, 4)),
        "Cube": (ViewType.CUBE, ViewType.CUBE_ARRAY, (4, 4, 1)),
        "SubpassData": (ViewType.D2, ViewType.D2, (16, 8, 1)),
        "Buffer": (ViewType.D1, ViewType.D1, (256, 1, 1))}
#: A 2D storage image covers two workgroups of 16 by 16, and their neighbours.
STORAGE_EXTENT = 34, 18, 1
NUMERIC = {"f4": "SFLOAT", "i4": "SINT", "u4": "UINT"}
STORAGE_FORMATS = {"Rgba32f": "R32G32B32A32_SFLOAT", "Rgba16f": "R16G16B16A16_SFLOAT",
                   "Rg32f": "R32G32_SFLOAT", "R32f": "R32_SFLOAT", "Rgba8": "R8G8B8A8_UNORM",
                   "Rgba32i": "R32G32B32A32_SINT", "R32i": "R32_SINT",
                   "Rgba32ui": "R32G32B32A32_UINT", "R32ui": "R32_UINT"}


class Picture(NamedTuple):
    shape: Shape
    levels: list[NDArray[Any]]  #: a row of r, g, b, a for each texel


class Descriptor(NamedTuple):
    set: int
    binding: int
    element: int
    kind: Kind
    contents: Block | Picture | None  #: None for a sampler


@dataclass
class Scene:
    descriptors: list[Descriptor]
    push_constants: Block | None
    #: A row for each vertex. They are a vertex shader's attributes or a fragment shader's varyings.
    inputs: dict[Port, NDArray[Any]]
    lod_bias: float = 0.0


def wide_format(dtype: str, channels: int = 4) -> str:
    if dtype not in NUMERIC:
        raise Unsupported("a texel's channels are not of 32 bits")
    return "".join(f"{letter}32" for letter in "RGBA"[:channels]) + f"_{NUMERIC[dtype]}"


def image_shape(image: ImageType, dtype: str) -> Shape:
    if image.format != "Unknown" and image.format not in STORAGE_FORMATS:
        raise Unsupported(f"no texels are generated for {image.format}")
    plain, arrayed, extent = DIMS[image.dim]
    has_levels = not (image.storage or image.multisampled or image.dim == "Buffer")
    return Shape(STORAGE_FORMATS.get(image.format) or wide_format(dtype),
                 *(STORAGE_EXTENT if image.storage and image.dim == "2D" else extent),
                 layers=(6 if image.dim == "Cube" else 1) * (LAYERS if image.arrayed else 1),
                 levels=LEVELS if has_levels else 1, samples=SAMPLES if image.multisampled else 1,
                 type=arrayed if image.arrayed else plain)


def image_kind(image: ImageType, has_sampler: bool) -> Kind:
    if image.dim == "Buffer":
        return Kind.STORAGE_TEXEL_BUFFER if image.storage else Kind.UNIFORM_TEXEL_BUFFER
    if image.storage:
        return Kind.INPUT_ATTACHMENT if image.dim == "SubpassData" else Kind.STORAGE_IMAGE
    return Kind.COMBINED_IMAGE_SAMPLER if has_sampler else Kind.SAMPLED_IMAGE


def descriptor_type(variable: Variable) -> tuple[Type, int]:
    """The type of one descriptor, and how many there are."""
    if variable.type.kind == "RuntimeArray":
        return variable.type.element, DESCRIPTORS
    if variable.type.kind == "Array":
        return variable.type.element, variable.type.length
    return variable.type, 1


def descriptor_contents(source: Source,
                        aliases: list[Variable]) -> tuple[Kind, Block | Picture | None]:
    """HLSL gives a texture and its sampler one binding, which is then a combined one."""
    types = {of.kind: of for of, _ in map(descriptor_type, aliases)}
    if "Struct" in types:
        is_storage = (aliases[0].storage == "StorageBuffer"
                      or "BufferBlock" in types["Struct"].decorations)
        return ((Kind.STORAGE_BUFFER, source.block(types["Struct"])) if is_storage else
                (Kind.UNIFORM_BUFFER, source.parameters(types["Struct"])))
    of = types["SampledImage"].element if "SampledImage" in types else types.get("Image")
    if not of or not of.image:
        return Kind.SAMPLER, None
    shape = image_shape(of.image, of.element.dtype)
    levels = [source.numbers(of.element.dtype, (math.prod(shape.axes(level)), 4))
              for level in range(shape.levels)]
    return image_kind(of.image, set(types) != {"Image"}), Picture(shape, levels)


def generate_descriptors(module: Module, source: Source) -> list[Descriptor]:
    bindings = defaultdict(list)
    for variable in module.variables_in(*RESOURCES):
        place = variable.decorations["DescriptorSet"], variable.decorations["Binding"]
        bindings[place].append(variable)
    return [Descriptor(*place, element, *descriptor_contents(source, aliases))
            for place, aliases in sorted(bindings.items())
            for element in range(max(descriptor_type(alias)[1] for alias in aliases))]


def greatest_index(module: Module) -> int:
    """Any integer may become an index, so it must fit each array that has a variable one."""
    types, greatest = module.value_types(), GREATEST_INTEGER
    for _, _, base, *indices in module.all("AccessChain", "InBoundsAccessChain"):
        of = types[base].element
        for index in indices:
            if of.count and index not in module.constants:
                greatest = min(greatest, of.count - 1)
            of = of.parts[module.constants[index] if of.kind == "Struct" else 0]
    return greatest


def source_for(module: Module, seed: int, attempt: int) -> Source:
    """Zero ends loops and turns features off, so every other attempt goes without it.

    A compute shader's parameters tend to be its problem's size. Any size but the grid's would keep
    invocations from a barrier, or send several to one element.
    """
    size, greatest = module.workgroup_size(), greatest_index(module)
    casts_integers = "ConvertUToPtr" in module.ops
    fits_grid = module.stage == "GLCompute" and not casts_integers and greatest == GREATEST_INTEGER
    return Source(np.random.default_rng([seed, attempt]),
                  (min(1 - attempt % 2, greatest), greatest),
                  max(2 * GROUPS * math.prod(size), LEAST_RUN_TIME_LENGTH), casts_integers,
                  GROUPS * size[0] if fits_grid else None)


def without_levels(scene: Scene) -> Scene:
    """The scene with only the first level of each texture."""
    return replace(scene, descriptors=[
        each._replace(contents=Picture(replace(picture.shape, levels=1), picture.levels[:1]))
        if isinstance(picture := each.contents, Picture) else each for each in scene.descriptors])


def needs_uniform_indices(module: Module) -> bool:
    """Without NonUniform, an index into an array of descriptors must be one for the whole draw."""
    return "ShaderNonUniform" not in module.capabilities and any(
        descriptor_type(variable)[1] > 1 for variable in module.variables_in(*RESOURCES))


def generate(module: Module, seed: int, attempt: int) -> Scene:
    source = source_for(module, seed, attempt)
    inputs = {port: partner.varying_values(source, port) if module.stage == "Fragment"
              else source.signed_numbers(port.dtype, (VERTICES, port.size))
              for port in module.located("Input")}
    for rows in inputs.values():
        if rows.dtype.kind != "f" and needs_uniform_indices(module):
            rows[:] = rows[0]
    blocks = [source.parameters(each.type) for each in module.variables_in("PushConstant")]
    return Scene(generate_descriptors(module, source), blocks[0] if blocks else None, inputs)
