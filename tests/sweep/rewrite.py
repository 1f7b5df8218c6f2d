"""Changes that only lavapipe's copy of a module gets. spv2gcn compiles the module as it is."""

from collections.abc import Iterable, Iterator

import numpy as np

from . import spirv
from .reflect import Module, Type, split_into_ports
from .spirv import Instruction

UNINITIALIZED = ("Output", "Private", "Function")
#: A float and an integer for what is undefined. An output that tells them apart is undefined too.
FILLERS = ((np.nan, 0), (7.3, 1))


def new_id(header: list[int]) -> int:
    header[spirv.BOUND_WORD] += 1
    return header[spirv.BOUND_WORD] - 1


class Filling:
    """Declares constants in which every scalar is the filler."""

    def __init__(self, header: list[int], filler: int) -> None:
        self._header = header
        self.declarations: list[Instruction] = []
        self._float, self._integer = FILLERS[filler]
        self._made: dict[int, int] = {}

    def constant(self, of: Type) -> int:
        if of.id not in self._made:
            self._made[of.id] = new_id(self._header)
            self.declare(of, self._made[of.id])
        return self._made[of.id]

    def declare(self, of: Type, result: int) -> None:
        if of.dtype:
            value = np.array(self._float if of.kind == "Float" else self._integer, of.dtype)
            op, operands = "Constant", np.frombuffer(value.tobytes().ljust(4, b"\0"), "u4").tolist()
        elif of.kind == "Bool":
            op, operands = "ConstantTrue" if self._integer else "ConstantFalse", []
        else:
            parts = of.parts if of.kind == "Struct" else of.parts * of.length
            op, operands = "ConstantComposite", [self.constant(part) for part in parts]
        self.declarations.append(Instruction(op, (of.id, result, *operands)))


def has_constants(of: Type) -> bool:
    if of.kind == "Struct" or of.count:
        return all(map(has_constants, of.parts))
    return bool(of.dtype) or of.kind == "Bool"


def fill_undefined(module: Module, instructions: Iterable[Instruction],
                   filling: Filling) -> list[Instruction]:
    """Gives OpUndef and each variable without an initializer a known value."""
    code: list[Instruction] = []
    for op, words in instructions:
        if op == "Undef" and has_constants(module.types[words[0]]):
            filling.declare(module.types[words[0]], words[1])
            continue
        if (op == "Variable" and len(words) == 3
                and spirv.name("StorageClass", words[2]) in UNINITIALIZED
                and has_constants(module.types[words[0]].element)):
            words += (filling.constant(module.types[words[0]].element),)
        (code if code or op == "Function" else filling.declarations).append(Instruction(op, words))
    return filling.declarations + code


def without_sparse(module: Module, header: list[int]) -> Iterator[Instruction]:
    """Every texel is resident, and lavapipe crashes on a sparse access to an ordinary image."""
    for op, words in module.instructions:
        if not op.startswith("ImageSparse"):
            yield Instruction(op, words)
        elif op == "ImageSparseTexelsResident":
            yield Instruction("IEqual", (*words, words[2]))
        else:
            code_type, texel_type = module.types[words[0]].parts
            code, texel = new_id(header), new_id(header)
            yield Instruction("Undef", (code_type.id, code))
            yield Instruction(op.replace("Sparse", ""), (texel_type.id, texel, *words[2:]))
            yield Instruction("CompositeConstruct", (*words[:2], code, texel))


def decoration(place: tuple[int, ...], kind: str, value: int) -> Instruction:
    return Instruction("Decorate" if len(place) == 1 else "MemberDecorate",
                       (*place, spirv.number("Decoration", kind), value))


def feedback_decorations(module: Module) -> list[Instruction]:
    """They lay out a vertex's outputs tightly, in the order of `module.ports`."""
    stride = 4 * sum(port.size for port in module.ports("Output"))
    decorations, offset = [], 0
    for result, _, of, own in module.variables_in("Output"):
        decorations += [decoration((result,), "XfbBuffer", 0),
                        decoration((result,), "XfbStride", stride)]
        members = enumerate(zip(of.parts, of.part_decorations))
        captured: list[tuple[tuple[int, ...], tuple[Type, dict[str, int]]]] = (
            [((of.id, index), member) for index, member in members]
            if "Block" in of.decorations else [((result,), (of, own))])
        for place, part in captured:
            decorations.append(decoration(place, "Offset", offset))
            offset += 4 * sum(port.size for port in split_into_ports(*part, 0))
    return decorations


def add_feedback(module: Module, instructions: list[Instruction]) -> None:
    ops = [op for op, _ in instructions]
    first_type = next(index for index, op in enumerate(ops) if op.startswith("Type"))
    instructions[first_type:first_type] = feedback_decorations(module)
    instructions.insert(ops.index("EntryPoint") + ops.count("EntryPoint"), Instruction(
        "ExecutionMode", (module.entry_id, spirv.number("ExecutionMode", "Xfb"))))
    instructions.insert(
        0, Instruction("Capability", (spirv.number("Capability", "TransformFeedback"),)))


def for_lavapipe(module: Module, filler: int) -> bytes:
    header = module.header.copy()
    instructions = fill_undefined(module, without_sparse(module, header), Filling(header, filler))
    if module.stage == "Vertex":
        add_feedback(module, instructions)
    return spirv.encode(header, instructions)
