"""What a module holds that keeps it from being compared, wholly or in part."""

import math
from collections.abc import Iterator

from .reflect import Module
from .running import RUNNERS


def obstacle(module: Module) -> str | None:
    if module.stage not in RUNNERS:
        return f"it is a {module.stage} shader"
    alone = module.stage == "GLCompute" and math.prod(module.workgroup_size()) == 1
    if module.has_builtin("SubgroupId") or not alone and any(
            op.startswith("GroupNonUniform") for op in module.ops):
        return "its subgroup operations see a different subgroup size on lavapipe"
    if {"ConvertUToPtr", "FDiv"} <= module.ops:
        return "it divides floats from untyped memory, where small integers are denormals"
    if any("Dref" in op for op in module.ops):
        return "no depth textures are generated"
    if module.stage == "Vertex" and not module.ports("Output"):
        return "it has no outputs"
    return None


def ops_under_selection(module: Module) -> Iterator[str]:
    """A function that is called there counts as a whole."""
    bodies: dict[int, list[tuple[str, tuple[int, ...], bool]]] = {}
    body, merges = bodies.setdefault(0, []), set[int]()
    for op, words in module.instructions:
        if op == "Function":
            body = bodies.setdefault(words[1], [])
        elif op == "SelectionMerge":
            merges.add(words[0])
        elif op == "Label":
            merges.discard(words[0])
        body.append((op, words, bool(merges)))

    def walk(function: int, called_under: bool) -> Iterator[str]:
        for op, words, under in bodies[function]:
            if op == "FunctionCall":
                yield from walk(words[2], called_under or under)
            elif called_under or under:
                yield op

    return walk(module.entry_id, False)


def doubtful_levels(module: Module) -> str | None:
    """Why the two devices may rightly sample different levels of a texture."""
    if not any("ImplicitLod" in op for op in module.ops):
        return None
    if "MinLod" in module.capabilities:
        return "lavapipe lacks shaderResourceMinLod"
    if any("ImplicitLod" in op for op in ops_under_selection(module)):
        return "derivatives under a divergent branch are undefined"
    if any(of.image and of.image.dim == "Cube" for of in module.types.values()):
        return "a cube's derivatives across faces are approximate"
    return None
