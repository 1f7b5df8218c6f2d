"""What a module must be given: its resources, and the types at its locations."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from devices import Kind, Unsupported, ViewType

from .flatten import BINDING, DESCRIPTOR_SET, OP_DECORATE, OP_VARIABLE, instructions

OP_ENTRY_POINT, OP_CAPABILITY, OP_CONSTANT, OP_SPEC_CONSTANT = 15, 17, 43, 50
OP_MEMBER_DECORATE = 72
(INT, FLOAT, VECTOR, MATRIX, IMAGE, SAMPLER, SAMPLED_IMAGE, ARRAY, RUNTIME_ARRAY, STRUCT, _,
 POINTER) = range(21, 33)
BUFFER_BLOCK, ARRAY_STRIDE, LOCATION, OFFSET = 3, 6, 30, 35
STORAGE_BUFFER = 12
RUNTIME_ELEMENTS = 4
#: By Dim and Arrayed.
VIEW_TYPES = {(0, 0): ViewType.D1, (1, 0): ViewType.D2, (2, 0): ViewType.D3, (3, 0): ViewType.CUBE,
              (0, 1): ViewType.D1_ARRAY, (1, 1): ViewType.D2_ARRAY, (3, 1): ViewType.CUBE_ARRAY}


class Variable(NamedTuple):
    storage: int
    type: int
    decorations: dict[int, int]


class Varying(NamedTuple):
    scalar: str  #: "float", "int" or "uint"
    components: int


class Resource(NamedTuple):
    kind: Kind
    type: int  #: of a block or an image
    elements: int


class Module:
    def __init__(self, spirv: bytes) -> None:
        self.capabilities: set[int] = set()
        self.variables: list[Variable] = []
        self._types: dict[int, list[int]] = {}
        self._constants: dict[int, int] = {}
        self._decorations: dict[int | tuple[int, int], dict[int, int]] = {}
        for head, *operands in instructions(spirv):
            self._read(head & 0xffff, operands)

    def _read(self, opcode: int, operands: list[int]) -> None:
        if opcode == OP_CAPABILITY:
            self.capabilities.add(operands[0])
        elif opcode == OP_ENTRY_POINT:
            self.model = operands[0]
            self.entry = struct.pack(f"<{len(operands) - 2}I",
                                     *operands[2:]).partition(b"\0")[0].decode()
        elif opcode == OP_DECORATE:
            self._decorations.setdefault(operands[0], {})[operands[1]] = operands[-1]
        elif opcode == OP_MEMBER_DECORATE:
            self._decorations.setdefault((operands[0], operands[1]), {})[operands[2]] = operands[-1]
        elif INT <= opcode <= POINTER:
            self._types[operands[0]] = [opcode, *operands[1:]]
        elif opcode in (OP_CONSTANT, OP_SPEC_CONSTANT):
            self._constants[operands[1]] = operands[2]
        elif opcode == OP_VARIABLE:
            self.variables.append(Variable(operands[2], self._types[operands[0]][2],
                                           self._decorations.get(operands[1], {})))

    def _length(self, array: list[int]) -> int:
        return self._constants[array[2]] if array[0] == ARRAY else RUNTIME_ELEMENTS

    def _scalar(self, number: int) -> str:
        opcode, bits, *signed = self._types[number]
        if bits != 32:
            raise Unsupported(f"it has {bits}-bit inputs or outputs")
        return "float" if opcode == FLOAT else "int" if signed[0] else "uint"

    def _varyings(self, number: int) -> list[Varying]:
        opcode, *operands = definition = self._types[number]
        if opcode == STRUCT:
            return [each for member in operands for each in self._varyings(member)]
        if opcode in (ARRAY, MATRIX):
            return self._varyings(operands[0]) * (
                operands[1] if opcode == MATRIX else self._length(definition))
        if opcode == VECTOR:
            return [Varying(self._scalar(operands[0]), operands[1])]
        return [Varying(self._scalar(number), 1)]

    def locations(self, storage: int) -> dict[int, Varying]:
        return {location: varying for variable in self.variables
                if variable.storage == storage and LOCATION in variable.decorations
                for location, varying in enumerate(self._varyings(variable.type),
                                                   variable.decorations[LOCATION])}

    def integer_offsets(self, number: int, offset: int = 0) -> Iterator[int]:
        """Where a block holds integers."""
        opcode, *operands = definition = self._types[number]
        if opcode == POINTER:
            raise Unsupported("it follows device addresses")
        if opcode == INT:
            yield offset
        elif opcode == STRUCT:
            for index, member in enumerate(operands):
                yield from self.integer_offsets(
                    member, offset + self._decorations[number, index][OFFSET])
        elif opcode in (VECTOR, ARRAY, RUNTIME_ARRAY):
            stride = self._decorations.get(number, {}).get(ARRAY_STRIDE, 4)
            for index in range(operands[1] if opcode == VECTOR else self._length(definition)):
                yield from self.integer_offsets(operands[0], offset + index * stride)

    def image(self, number: int) -> tuple[ViewType, str]:
        """The type of its view, and of its texels' channels."""
        _, texel, dimension, _, arrayed, multisampled, *_ = self._types[number]
        if multisampled or (dimension, arrayed) not in VIEW_TYPES:
            raise Unsupported("it has a multisampled image, texel buffer or input attachment")
        return VIEW_TYPES[dimension, arrayed], self._scalar(texel)

    def _resource(self, variable: Variable) -> Resource:
        number, elements = variable.type, 1
        while self._types.get(number, [0])[0] in (ARRAY, RUNTIME_ARRAY):
            elements *= self._length(self._types[number])
            number = self._types[number][1]
        opcode, *operands = self._types.get(number, [0])
        if opcode == STRUCT:
            stores = variable.storage == STORAGE_BUFFER or BUFFER_BLOCK in self._decorations[number]
            kind = Kind.STORAGE_BUFFER if stores else Kind.UNIFORM_BUFFER
            return Resource(kind, number, elements)
        if opcode == SAMPLED_IMAGE:
            return Resource(Kind.COMBINED_IMAGE_SAMPLER, operands[0], elements)
        if opcode == SAMPLER:
            return Resource(Kind.SAMPLER, number, elements)
        if opcode == IMAGE and operands[5] != 2:
            return Resource(Kind.SAMPLED_IMAGE, number, elements)
        raise Unsupported("it has a storage image or an acceleration structure")

    def resources(self) -> dict[tuple[int, int], Resource]:
        """By set and binding. An image and a sampler on one binding are a combined one."""
        found: dict[tuple[int, int], Resource] = {}
        for variable in self.variables:
            if BINDING not in variable.decorations:
                continue
            place = variable.decorations.get(DESCRIPTOR_SET, 0), variable.decorations[BINDING]
            new = self._resource(variable)
            sampler, other = sorted([found.get(place, new), new])
            if sampler.kind is Kind.SAMPLER and other.kind is Kind.SAMPLED_IMAGE:
                other = other._replace(kind=Kind.COMBINED_IMAGE_SAMPLER)
            found[place] = other
        return found
