"""What a module takes and gives, read here so that no fault of the compiler can hide a part."""

import operator
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from devices import Unsupported

from . import spirv

Decorations = dict[str, int]  #: the first operand of each, or 0
#: The operations on specialization constants that an array's length may use.
FOLDS = {"OpIAdd": operator.add, "OpISub": operator.sub, "OpIMul": operator.mul}


class ImageType(NamedTuple):
    dim: str
    depth: bool
    arrayed: bool
    multisampled: bool
    storage: bool
    format: str


@dataclass(eq=False)
class Type:
    id: int
    decorations: Decorations
    kind: str = ""  #: what follows "OpType"
    dtype: str = ""  #: NumPy's name for a number's type, such as "f4"
    #: The members of a struct; else the one type of the elements, texels or pointee.
    parts: list["Type"] = field(default_factory=list)
    part_decorations: list[Decorations] = field(default_factory=list)
    count: int | None = None  #: of elements; None if an expression or the run decides
    image: ImageType | None = None

    @property
    def element(self) -> "Type":
        return self.parts[0]

    @property
    def length(self) -> int:
        if self.count is None:
            raise Unsupported("an array's length is an expression of specialization constants")
        return self.count


class Variable(NamedTuple):
    id: int
    storage: str
    type: Type  #: of the contents
    decorations: Decorations


class Port(NamedTuple):
    """One location of a stage's input or output, or a built-in: a run of scalars."""

    dtype: str
    size: int  #: in scalars
    location: int = -1
    component: int = 0
    builtin: str = ""
    flat: bool = False

    def __str__(self) -> str:
        suffix = f" component {self.component}" if self.component else ""
        return self.builtin or f"location {self.location}{suffix}"


def split_into_ports(of: Type, decorations: Decorations, location: int) -> Iterator[Port]:
    location = decorations.get("Location", location)
    scalar, count = (of.element, of.count) if of.kind in ("Vector", "Array") else (of, 1)
    if "BuiltIn" in decorations:
        yield Port(scalar.dtype, count or 0, builtin=spirv.name("BuiltIn", decorations["BuiltIn"]))
    elif of.dtype or of.kind == "Vector":
        if not scalar.dtype.endswith("4"):
            raise Unsupported("an input or output is not of 32 bits")
        yield Port(scalar.dtype, count or 0, location, decorations.get("Component", 0),
                   flat="Flat" in decorations)
    else:
        inherited = {key: value for key, value in decorations.items() if key != "Location"}
        parts = (list(zip(of.parts, of.part_decorations)) if of.kind == "Struct"
                 else [(of.element, Decorations())] * of.length)
        for part, own in parts:
            for port in split_into_ports(part, inherited | own, location):
                location = port.location + 1
                yield port


def ports_of(variable: Variable) -> list[Port]:
    return list(split_into_ports(variable.type, variable.decorations, 0))


class Module:
    """The first entry point, with the defaults of its specialization constants."""

    def __init__(self, binary: bytes) -> None:
        self.binary = binary
        self.header, self.instructions = spirv.decode(binary)
        self.ops = {op for op, _ in self.instructions}
        self.capabilities = {spirv.name("Capability", words[0]) for words in self.all("Capability")}
        model, self.entry_id, *rest = next(self.all("EntryPoint"))
        self.stage, self.entry = spirv.name("ExecutionModel", model), spirv.text(rest)
        self.constants = self._fold_constants()
        self.types: dict[int, Type] = {}
        self._decorations: dict[tuple[int, ...], Decorations] = defaultdict(dict)
        self._read_decorations()
        for op, words in self.instructions:
            if op.startswith("Type") and op != "TypeForwardPointer":
                self._read_type(op.removeprefix("Type"), words)
        self.variables = self._mentioned_variables()

    def all(self, *ops: str) -> Iterator[tuple[int, ...]]:
        return (words for op, words in self.instructions if op in ops)

    def value_types(self) -> dict[int, Type]:
        return {words[1]: self.types[words[0]] for op, words in self.instructions
                if op in spirv.typed_ops()}

    def variables_in(self, *storages: str) -> list[Variable]:
        return [variable for variable in self.variables if variable.storage in storages]

    def ports(self, storage: str) -> list[Port]:
        return [port for variable in self.variables_in(storage) for port in ports_of(variable)]

    def located(self, storage: str) -> list[Port]:
        return [port for port in self.ports(storage) if not port.builtin]

    def has_builtin(self, builtin: str) -> bool:
        return any(port.builtin == builtin for port in self.ports("Input") + self.ports("Output"))

    def workgroup_size(self) -> tuple[int, ...]:
        builtin = spirv.number("BuiltIn", "WorkgroupSize")
        for _, result, *sizes in self.all("ConstantComposite", "SpecConstantComposite"):
            if self._decorations[result,].get("BuiltIn") == builtin:
                return tuple(self.constants[size] for size in sizes)
        for _, mode, *sizes in self.all("ExecutionMode", "ExecutionModeId"):
            if spirv.name("ExecutionMode", mode) == "LocalSize":
                return tuple(sizes)
            if spirv.name("ExecutionMode", mode) == "LocalSizeId":
                return tuple(self.constants[size] for size in sizes)
        return 1, 1, 1

    def _fold_constants(self) -> dict[int, int]:
        constants = {words[1]: words[2] for words in self.all("Constant", "SpecConstant")}
        for _, result, op, *operands in self.all("SpecConstantOp"):
            if (fold := FOLDS.get(spirv.name("Op", op))) and set(operands) <= set(constants):
                constants[result] = fold(*(constants[each] for each in operands)) % 2**32
        return constants

    def _read_decorations(self) -> None:
        for op, place_words in (("Decorate", 1), ("MemberDecorate", 2)):
            for words in self.all(op):
                kind, value, *_ = *words[place_words:], 0
                self._decorations[words[:place_words]][spirv.name("Decoration", kind)] = value

    def _type(self, result: int) -> Type:
        """A forward pointer's type is named before it is declared."""
        if result not in self.types:
            self.types[result] = Type(result, self._decorations[result,])
        return self.types[result]

    def _read_type(self, kind: str, words: tuple[int, ...]) -> None:
        new, operands = self._type(words[0]), words[1:]
        new.kind = kind
        match kind:
            case "Float" | "Int":
                letter = "f" if kind == "Float" else "ui"[operands[1]]
                new.dtype = f"{letter}{operands[0] // 8}"
            case "Vector" | "Matrix":
                new.parts, new.count = [self._type(operands[0])], operands[1]
            case "Array":
                new.parts, new.count = [self._type(operands[0])], self.constants.get(operands[1])
            case "RuntimeArray" | "SampledImage" | "Pointer":
                new.parts = [self._type(operands[-1])]
            case "Struct":
                new.parts = [self._type(member) for member in operands]
                new.part_decorations = [self._decorations[new.id, index]
                                        for index in range(len(operands))]
            case "Image":
                texel, dim, depth, arrayed, multisampled, sampled, format_ = operands[:7]
                new.parts = [self._type(texel)]
                new.image = ImageType(
                    spirv.name("Dim", dim).removeprefix("Dim"), depth == 1, bool(arrayed),
                    bool(multisampled), sampled == 2, spirv.name("ImageFormat", format_))

    def _mentioned_variables(self) -> list[Variable]:
        """An unused variable may claim the binding of a used one."""
        mentioned, in_code = set[int](), False
        for op, words in self.instructions:
            in_code |= op == "Function"
            if in_code:
                mentioned.update(words)
        return [Variable(result, spirv.name("StorageClass", storage), self.types[pointer].element,
                         self._decorations[result,])
                for pointer, result, storage, *_ in self.all("Variable") if result in mentioned]
