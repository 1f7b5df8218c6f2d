"""Everything in a module that comes before its functions. Only what they name is declared."""

import re
from collections.abc import Iterator

from .tree import ADDRESSED, BOOL, BUFFERS, Constant, Memory, Program, Space, Type

ID = re.compile(r"%(\w+)")
STORAGE_CLASSES = {
    Space.STORAGE: "StorageBuffer", Space.UNIFORM: "Uniform", Space.PUSH: "PushConstant",
    Space.ADDRESS: "PhysicalStorageBuffer", Space.RAW_ADDRESS: "PhysicalStorageBuffer",
    Space.SHARED: "Workgroup", Space.PRIVATE: "Private", Space.FUNCTION: "Function"}
# The definition of an id, by the form of its name.
NAMED_FORMS = [(re.compile(pattern), form) for pattern, form in (
    (r"([uf]\d+)_(\d+)", r"OpConstant %\1 \2"), (r"(f\d+)_minus(\d+)", r"OpConstant %\1 -\2"),
    (r"bool_0", "OpConstantFalse %bool"), (r"bool_1", "OpConstantTrue %bool"),
    (r"void", "OpTypeVoid"), (r"bool", "OpTypeBool"), (r"u(\d+)", r"OpTypeInt \1 0"),
    (r"f(\d+)", r"OpTypeFloat \1"), (r"vec(\d)_(\w+)", r"OpTypeVector %\2 \1"),
    (r"pair_(\w+)", r"OpTypeStruct %\1 %\1"), (r"undefined_(\w+)", r"OpUndef %\1"),
    (r"ptr_([A-Za-z]+)_(\w+)", r"OpTypePointer \1 %\2"))]
BUILTIN_TYPES = {
    **dict.fromkeys(("LocalInvocationId", "GlobalInvocationId", "WorkgroupId", "NumWorkgroups"),
                    "vec3_u32"),
    **dict.fromkeys(("LocalInvocationIndex", "SubgroupLocalInvocationId", "SubgroupId",
                     "SubgroupSize", "NumSubgroups"), "u32"),
    **{f"Subgroup{name}Mask": "vec4_u32" for name in ("Eq", "Lt", "Le", "Gt", "Ge")}}
# The capabilities that a module declares if its text holds the key.
CAPABILITIES = {
    "OpTypeInt 8": "Int8 StorageBuffer8BitAccess UniformAndStorageBuffer8BitAccess",
    "OpTypeInt 16": "Int16 StorageBuffer16BitAccess UniformAndStorageBuffer16BitAccess",
    "OpTypeInt 64": "Int64 Int64Atomics", "OpTypeFloat 16": "Float16", "OpTypeFloat 64": "Float64",
    "PhysicalStorageBuffer": "PhysicalStorageBufferAddresses", "Subgroup": "GroupNonUniform",
    "Mask": "GroupNonUniformBallot", "Clustered": "GroupNonUniformClustered",
    "OpGroupNonUniform": "GroupNonUniformVote GroupNonUniformBallot GroupNonUniformArithmetic",
    "NonUniformShuffle": "GroupNonUniformShuffle GroupNonUniformShuffleRelative",
    "NonUniformQuad": "GroupNonUniformQuad"}
# Given by number, because Debian 12's assembler is older than MaximallyReconvergesKHR.
RECONVERGENCE_MODE = "OpExecutionMode %main !6023"


def constant_id(constant: Constant) -> str:
    return f"%{constant.type.name}_{constant.value}".replace("-", "minus")


def pointer_to(storage_class: str, kind: Type) -> str:
    return f"%ptr_{storage_class}_{kind.name}"


def array_variable(memory: Memory) -> str:
    """The definition of an array that is not in a buffer."""
    storage_class = STORAGE_CLASSES[memory.space]
    initializer = f" %{memory.name}_contents" if memory.contents else ""
    return f"OpVariable %ptr_{storage_class}_{memory.name}_array {storage_class}{initializer}"


class Preamble:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.known: dict[str, str] = {}
        self.decorations: dict[str, list[str]] = {}
        self.declared: dict[str, str] = {}
        for name, kind in BUILTIN_TYPES.items():
            self.define(name, f"OpVariable %ptr_Input_{kind} Input", f"BuiltIn {name}")
        for binding, memory in enumerate(program.memories):
            if memory.space in (*BUFFERS, Space.PUSH):
                self.define_block(memory, binding)
            else:
                self.define_array(memory)

    def define(self, name: str, definition: str, *decorations: str) -> None:
        """A decoration that starts with a number belongs to that member."""
        self.known[name] = definition
        self.decorations[name] = [f"Op{'Member' * text[0].isdigit()}Decorate %{name} {text}"
                                  for text in decorations]

    def define_array(self, memory: Memory) -> None:
        name, kind = memory.name, memory.type
        owners = self.program.owners(memory) // self.program.groups
        length = memory.slots * (owners if memory.space is Space.SHARED else 1)
        self.define(f"{name}_array", f"OpTypeArray %{kind.name} %u32_{length}")
        if memory.contents and any(memory.contents):
            values = " ".join(constant_id(Constant(kind, value)) for value in memory.contents)
            self.define(f"{name}_contents", f"OpConstantComposite %{name}_array {values}")
        else:
            self.define(f"{name}_contents", f"OpConstantNull %{name}_array")
        if memory.space is not Space.FUNCTION:
            self.define(name, array_variable(memory))

    def define_block(self, memory: Memory, binding: int) -> None:
        """The binding of a buffer that is reached by address holds that address."""
        name, kind = memory.name, memory.type
        assert kind is not BOOL
        array = (f"OpTypeRuntimeArray %{kind.name}" if memory.writable
                 else f"OpTypeArray %{kind.name} %u32_{memory.slots}")
        self.define(f"{name}_array", array, f"ArrayStride {kind.dtype.itemsize}")
        constant = not memory.writable and memory.space not in (Space.UNIFORM, Space.PUSH)
        self.define(f"{name}_block", f"OpTypeStruct %{name}_array", "Block", "0 Offset 0",
                    *["0 NonWritable"] * constant, *["0 Coherent"] * memory.coherent)
        storage_class, block = STORAGE_CLASSES[memory.space], f"{name}_block"
        if memory.space in ADDRESSED:
            storage_class, block = "Uniform", "address_block"
            self.define(block, "OpTypeStruct %u64", "Block", "0 Offset 0")
        place = () if memory.space is Space.PUSH else ("DescriptorSet 0", f"Binding {binding}")
        self.define(name, f"OpVariable %ptr_{storage_class}_{block} {storage_class}", *place)

    def declare_named_in(self, text: str) -> None:
        for name in dict.fromkeys(ID.findall(text)):
            # Ids inside functions start with an underscore.
            if name[0] != "_" and name not in self.declared and (definition := self.find(name)):
                self.declare_named_in(definition)
                self.declared[name] = definition

    def find(self, name: str) -> str | None:
        if name in self.known:
            return self.known[name]
        matches = ((pattern.fullmatch(name), form) for pattern, form in NAMED_FORMS)
        return next((match.expand(form) for match, form in matches if match), None)

    def header(self, text: str) -> Iterator[str]:
        needed = " ".join(names for key, names in CAPABILITIES.items() if key in text).split()
        for capability in dict.fromkeys(["Shader", *needed]):
            yield f"OpCapability {capability}"
        collective = "OpGroupNonUniform" in text
        if collective:
            yield 'OpExtension "SPV_KHR_maximal_reconvergence"'
        yield '%glsl = OpExtInstImport "GLSL.std.450"'
        addressing = "PhysicalStorageBuffer64" if "PhysicalStorageBuffer" in text else "Logical"
        yield f"OpMemoryModel {addressing} GLSL450"
        yield 'OpEntryPoint GLCompute %main "main"' + "".join(
            f" %{name}" for name, words in self.declared.items() if words.startswith("OpVariable"))
        yield "OpExecutionMode %main LocalSize {} {} {}".format(*self.program.size)
        if collective:
            yield RECONVERGENCE_MODE

    def module(self, functions: str) -> str:
        self.declare_named_in(functions)
        decorations = [line for name in self.declared for line in self.decorations.get(name, ())]
        definitions = [f"%{name} = {words}" for name, words in self.declared.items()]
        text = "\n".join([*decorations, *definitions, functions])
        return "\n".join([*self.header(text), text, ""])
