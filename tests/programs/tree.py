"""The nodes of a program. All are immutable, and a block is a tuple of statements."""

import enum
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Lanes = NDArray[Any]  #: a value for each invocation


class Undefined(Exception):
    """The program is malformed, or Vulkan does not fix its results."""


@dataclass(frozen=True, eq=False)
class Type:
    """Integers have no sign; operations give them one. Floats hold small whole numbers only."""

    name: str
    dtype: np.dtype[Any]

    @property
    def bits(self) -> int:
        return self.dtype.itemsize * 8


BOOL = Type("bool", np.dtype(bool))
U8, U16, U32, U64 = INTEGERS = tuple(Type(f"u{8 * n}", np.dtype(f"u{n}")) for n in (1, 2, 4, 8))
FLOATS = tuple(Type(f"f{8 * n}", np.dtype(f"f{n}")) for n in (2, 4, 8))
#: Up to here every float type holds whole numbers exactly, so no rounding or fusing can matter.
FLOAT_LIMIT = 2048


@dataclass(frozen=True, eq=False)
class Operation:
    name: str
    result: Type
    operands: tuple[Type, ...]
    #: SPIR-V assembly, with `{r}` for the result and `{0}`, `{1}`, ... for the operands.
    template: str
    #: A collective operation gets a row for each subgroup, and the active lanes come first.
    evaluate: Callable[..., Lanes]
    #: The lanes whose operands are allowed. None allows all.
    defined: Callable[..., Lanes] | None = None
    collective: bool = False
    uniform_result: bool = False
    uniform_operand: int | None = None


class Space(enum.Enum):
    STORAGE = "storage buffer"
    UNIFORM = "uniform buffer"
    PUSH = "push constants"
    ADDRESS = "buffer by address"
    RAW_ADDRESS = "buffer by address arithmetic"
    SHARED = "shared"
    PRIVATE = "private"
    FUNCTION = "local"


ADDRESSED = (Space.ADDRESS, Space.RAW_ADDRESS)
BUFFERS = (Space.STORAGE, Space.UNIFORM, *ADDRESSED)


@dataclass(frozen=True, eq=False)
class Memory:
    """An array of `slots` values for each owner. Accesses go to the invocation's own.

    That rules out races: what several invocations own is read-only, or is changed only by one
    commuting kind of atomic and read only by an Exchange.
    """

    name: str
    type: Type
    space: Space
    slots: int
    owner: Literal["invocation", "workgroup", "dispatch"] = "invocation"
    contents: tuple[int, ...] | None = None  #: what each owner's slots start as
    writable: bool = True
    coherent: bool = False


class Node:
    pass


@dataclass(frozen=True)
class Constant(Node):
    type: Type
    value: int


@dataclass(frozen=True, eq=False)
class Variable(Node):
    name: str
    type: Type
    in_memory: bool = False  #: an OpVariable, rather than SSA values and phis


@dataclass(frozen=True)
class Builtin(Node):
    name: str  #: such as SubgroupId or WorkgroupId.x
    type = U32


@dataclass(frozen=True)
class Apply(Node):
    operation: Operation
    operands: tuple["Expression", ...]

    @property
    def type(self) -> Type:
        return self.operation.result


@dataclass(frozen=True)
class Load(Node):
    memory: Memory
    slot: "Expression"

    @property
    def type(self) -> Type:
        return self.memory.type


Expression = Constant | Variable | Builtin | Apply | Load


class Statement(Node):
    pass


Block = tuple[Statement, ...]


@dataclass(frozen=True)
class Declare(Statement):
    variable: Variable
    value: Expression | None


@dataclass(frozen=True)
class Assign(Statement):
    variable: Variable
    value: Expression


@dataclass(frozen=True)
class Store(Statement):
    memory: Memory
    slot: Expression
    value: Expression


@dataclass(frozen=True)
class Atomic(Statement):
    variable: Variable | None  #: declared to hold the old value
    name: str  #: the opcode, after OpAtomic
    memory: Memory
    slot: Expression
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Exchange(Statement):
    """Between two barriers, declares `variable` to hold a slot of the workgroup's `lane`."""

    variable: Variable
    memory: Memory
    slot: Expression
    lane: Expression


@dataclass(frozen=True)
class If(Statement):
    condition: Expression
    then: Block
    otherwise: Block = ()
    bare: bool = False  #: a lone Jump becomes a branch with no merge, as optimizers write it


@dataclass(frozen=True)
class Loop(Statement):
    entry_test: Expression | None
    body: Block
    continuing: Block
    repeat_test: Expression | None


@dataclass(frozen=True)
class Case(Node):
    values: tuple[int, ...]  #: none for the default
    body: Block  #: falls through, as in C


@dataclass(frozen=True)
class Switch(Statement):
    selector: Expression
    cases: tuple[Case, ...]


@dataclass(frozen=True)
class Jump(Statement):
    kind: Literal["break", "continue"]


@dataclass(frozen=True)
class Return(Statement):
    value: Expression | None


@dataclass(frozen=True)
class Call(Statement):
    variable: Variable | None  #: declared to hold the result
    function: str
    arguments: tuple[Expression, ...]


@dataclass(frozen=True)
class Function(Node):
    name: str
    body: Block
    parameters: tuple[Variable, ...] = ()  #: those in memory are passed by pointer
    result: Type | None = None
    control: str = "None"


@dataclass(frozen=True)
class Program(Node):
    functions: tuple[Function, ...]  #: callers before callees, so main is first
    size: tuple[int, int, int]
    groups: int = 1

    @property
    def group_lanes(self) -> int:
        return self.size[0] * self.size[1] * self.size[2]

    def function(self, name: str) -> Function:
        for function in self.functions:
            if function.name == name:
                return function
        raise Undefined(f"there is no function {name}")

    def owners(self, memory: Memory) -> int:
        return {"invocation": self.groups * self.group_lanes, "workgroup": self.groups,
                "dispatch": 1}[memory.owner]

    @functools.cached_property
    def memories(self) -> list[Memory]:
        """Those in use. A buffer's place in this list is its binding."""
        return list(dict.fromkeys(node.memory for node in walk(self)
                                  if isinstance(node, (Load, Store, Atomic, Exchange))))


def field_names(node: Any) -> tuple[str, ...]:
    names: tuple[str, ...] = node.__match_args__
    return names


def walk(root: Node | tuple[Node, ...]) -> Iterator[Node]:
    stack: list[Any] = [root]
    while stack:
        item = stack.pop()
        if isinstance(item, tuple):
            stack += item[::-1]
        elif isinstance(item, Node):
            yield item
            stack += [getattr(item, name) for name in field_names(item)[::-1]]
