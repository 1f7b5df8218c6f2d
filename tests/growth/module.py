"""Writes a compute shader as SPIR-V words, with 32-bit integers as its only data.

Every shader has one workgroup of LANES invocations, reads the buffer `source` at binding 0, and
may read and write the buffer `results` at binding 1 and the workgroup array `shared`.
"""

import array
import contextlib
import enum
from collections.abc import Iterator
from typing import NamedTuple

LANES = 64
SOURCE_DWORDS = 4096
SHARED_DWORDS = 16 * LANES
DONT_INLINE = 2


class Op(enum.IntEnum):
    MemoryModel, EntryPoint, ExecutionMode, Capability = 14, 15, 16, 17
    TypeVoid, TypeBool, TypeInt, TypeArray, TypeRuntimeArray = 19, 20, 21, 28, 29
    TypeStruct, TypePointer, TypeFunction, Constant = 30, 32, 33, 43
    Function, FunctionParameter, FunctionEnd, FunctionCall = 54, 55, 56, 57
    Variable, Load, Store, AccessChain, Decorate, MemberDecorate = 59, 61, 62, 65, 71, 72
    IAdd, ISub, IMul, LogicalAnd, Select = 128, 130, 132, 167, 169
    ULessThan, ShiftRightLogical, BitwiseXor, BitwiseAnd = 176, 194, 198, 199
    Phi, LoopMerge, SelectionMerge, Label = 245, 246, 247, 248
    Branch, BranchConditional, Switch, Return, ReturnValue = 249, 250, 251, 253, 254


class Storage(enum.IntEnum):
    INPUT, WORKGROUP, FUNCTION, BUFFER = 1, 4, 7, 12


class Decoration(enum.IntEnum):
    BLOCK, ARRAY_STRIDE, BUILT_IN, NON_WRITABLE, BINDING, SET, OFFSET = 2, 6, 11, 24, 33, 34, 35


class Loop(NamedTuple):
    header: int
    latch: int
    merge: int


Instruction = tuple[int, ...]  #: the opcode, then the operands' words


class Module:
    """Values, types and labels are plain ids."""

    def __init__(self) -> None:
        self.bound = 1
        self.annotations: list[Instruction] = []
        self.globals: list[Instruction] = []
        self.code: list[Instruction] = []
        self.block = 0
        self.result_dwords = 0
        self._declared: dict[Instruction, int] = {}
        self._variables: list[Instruction] = []
        self.main = self.new_id()
        self.void, self.bool = self.type(Op.TypeVoid), self.type(Op.TypeBool)
        self.uint = self.type(Op.TypeInt, 32, 0)
        self._declare_interface()

    def _declare_interface(self) -> None:
        local_invocation_index = 29
        self.lane_variable = self._global(Storage.INPUT, self.uint)
        self._decorate(self.lane_variable, Decoration.BUILT_IN, local_invocation_index)
        self.shared = self._global(
            Storage.WORKGROUP, self.type(Op.TypeArray, self.uint, self.constant(SHARED_DWORDS)))
        dwords = self.type(Op.TypeRuntimeArray, self.uint)
        block = self.type(Op.TypeStruct, dwords)
        self._decorate(dwords, Decoration.ARRAY_STRIDE, 4)
        self._decorate(block, Decoration.BLOCK)
        self.annotations.append((Op.MemberDecorate, block, 0, Decoration.OFFSET, 0))
        self.source, self.results = (self._global(Storage.BUFFER, block) for _ in range(2))
        self._decorate(self.source, Decoration.NON_WRITABLE)
        for binding, buffer in enumerate((self.source, self.results)):
            self._decorate(buffer, Decoration.SET, 0)
            self._decorate(buffer, Decoration.BINDING, binding)

    def _decorate(self, *operands: int) -> None:
        self.annotations.append((Op.Decorate, *operands))

    def _global(self, storage: Storage, pointee: int) -> int:
        variable = self.new_id()
        self.globals.append((Op.Variable, self.pointer_type(storage, pointee), variable, storage))
        return variable

    def __len__(self) -> int:
        return len(self.annotations) + len(self.globals) + len(self._variables) + len(self.code)

    def new_id(self) -> int:
        self.bound += 1
        return self.bound - 1

    def type(self, op: Op, *operands: int) -> int:
        if (op, *operands) not in self._declared:
            self._declared[(op, *operands)] = result = self.new_id()
            self.globals.append((op, result, *operands))
        return self._declared[(op, *operands)]

    def pointer_type(self, storage: Storage, pointee: int) -> int:
        return self.type(Op.TypePointer, storage, pointee)

    def constant(self, value: int) -> int:
        if (Op.Constant, value) not in self._declared:
            self._declared[Op.Constant, value] = result = self.new_id()
            self.globals.append((Op.Constant, self.uint, result, value))
        return self._declared[Op.Constant, value]

    def emit(self, op: Op, *operands: int) -> None:
        self.code.append((op, *operands))

    def value(self, op: Op, *operands: int, of_type: int = 0) -> int:
        result = self.new_id()
        self.code.append((op, of_type or self.uint, result, *operands))
        return result

    def test(self, op: Op, left: int, right: int) -> int:
        return self.value(op, left, right, of_type=self.bool)

    def variable(self, initial: int) -> int:
        variable = self.new_id()
        self._variables.append((Op.Variable, self.pointer_type(Storage.FUNCTION, self.uint),
                                variable, Storage.FUNCTION))
        self.store(variable, initial)
        return variable

    def load(self, pointer: int) -> int:
        return self.value(Op.Load, pointer)

    def store(self, pointer: int, value: int) -> None:
        self.emit(Op.Store, pointer, value)

    def element(self, memory: int, index: int) -> int:
        """A pointer into `source`, `results` or `shared`."""
        storage, path = (Storage.WORKGROUP, [index]) if memory == self.shared else \
            (Storage.BUFFER, [self.constant(0), index])
        return self.value(Op.AccessChain, memory, *path,
                          of_type=self.pointer_type(storage, self.uint))

    def label(self, block: int) -> None:
        """Opens a block. One that is still open goes on to it."""
        self.jump(block)
        self.emit(Op.Label, block)
        self.block = block

    def end_block(self, op: Op, *operands: int) -> None:
        if self.block:
            self.emit(op, *operands)
        self.block = 0

    def jump(self, block: int) -> None:
        self.end_block(Op.Branch, block)

    def branch(self, condition: int, taken: int, not_taken: int, merge: int) -> None:
        self.emit(Op.SelectionMerge, merge, 0)
        self.end_block(Op.BranchConditional, condition, taken, not_taken)

    @contextlib.contextmanager
    def when(self, condition: int) -> Iterator[None]:
        taken, merge = self.new_id(), self.new_id()
        self.branch(condition, taken, merge, merge)
        self.label(taken)
        yield
        self.label(merge)

    def begin_loop(self) -> Loop:
        """The caller opens the latch, and then calls `end_loop`."""
        loop = Loop(self.new_id(), self.new_id(), self.new_id())
        self.label(loop.header)
        self.emit(Op.LoopMerge, loop.merge, loop.latch, 0)
        self.label(self.new_id())
        return loop

    def end_loop(self, loop: Loop, repeats: int) -> None:
        self.end_block(Op.BranchConditional, repeats, loop.header, loop.merge)
        self.label(loop.merge)

    @contextlib.contextmanager
    def function(self, name: int, parameter_types: tuple[int, ...] = (),
                 control: int = 0) -> Iterator[list[int]]:
        """Yields the parameters. Every function but `main` returns an integer."""
        returns = self.void if name == self.main else self.uint
        self.emit(Op.Function, returns, name, control,
                  self.type(Op.TypeFunction, returns, *parameter_types))
        parameters = [self.value(Op.FunctionParameter, of_type=each) for each in parameter_types]
        self.label(self.new_id())
        start = len(self.code)
        yield parameters
        self.end_block(Op.Return)
        self.emit(Op.FunctionEnd)
        self.code[start:start], self._variables = self._variables, []

    def spirv(self) -> bytes:
        shader, logical, glsl450, compute, local_size = 1, 0, 1, 5, 17
        name = int.from_bytes(b"main", "little"), 0
        preamble = [(Op.Capability, shader), (Op.MemoryModel, logical, glsl450),
                    (Op.EntryPoint, compute, self.main, *name, self.lane_variable),
                    (Op.ExecutionMode, self.main, local_size, LANES, 1, 1)]
        words = array.array("I", (0x07230203, 0x00010300, 0, self.bound, 0))
        for op, *operands in (*preamble, *self.annotations, *self.globals, *self.code):
            words.append((len(operands) + 1) << 16 | op)
            words.extend(operands)
        return words.tobytes()
