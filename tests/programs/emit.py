"""Writes a program as SPIR-V 1.5 assembly, building SSA form as it goes.

Raises `Undefined` for a name that is not in scope or a jump with nowhere to go.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

from .build import apply, word
from .module import (BUILTIN_TYPES, STORAGE_CLASSES, Preamble, array_variable, constant_id,
                     pointer_to)
from .tree import (ADDRESSED, BUFFERS, Apply, Assign, Atomic, Block, Builtin, Call, Constant,
                   Declare, Exchange, Expression, Function, If, Jump, Load, Loop, Memory, Program,
                   Return, Space, Store, Switch, Undefined, Variable, walk)

# Workgroup scope, with acquire and release of buffers and shared memory.
BARRIER = "OpControlBarrier %u32_2 %u32_2 %u32_328"
#: The id of each variable's value, or of its pointer if it is in memory.
Names = dict[Variable, str]


def element_index(program: Program, memory: Memory, slot: Expression,
                  lane: Expression | None) -> Expression:
    if memory.owner != "invocation" or memory.space in (Space.PRIVATE, Space.FUNCTION):
        return slot
    owner = lane or Builtin("LocalInvocationIndex")
    if memory.space in BUFFERS and not lane and program.size[0] == program.group_lanes:
        owner = Builtin("GlobalInvocationId.x")
    elif memory.space in BUFFERS:
        owner = apply("IAdd", apply("IMul", Builtin("WorkgroupId.x"), program.group_lanes), owner)
    return apply("IAdd", apply("IMul", owner, word(memory.slots)), slot)


def alignment(memory: Memory) -> str:
    return f" Aligned {memory.type.dtype.itemsize}" if memory.space in ADDRESSED else ""


def parameter_type(parameter: Variable) -> str:
    kind = parameter.type
    return pointer_to("Function", kind) if parameter.in_memory else f"%{kind.name}"


class FunctionWriter:
    def __init__(self, program: Program, function: Function, numbers: Iterator[int]) -> None:
        self.program = program
        self.function = function
        self.numbers = numbers
        self.lines: list[str] = []
        self.locals: dict[str, str] = {}
        self.label: str | None = None  #: None where code cannot be reached
        self.names: Names = {}
        self.edges: dict[str, list[tuple[str, Names]]] = {}
        self.targets: dict[str, str] = {}
        self.statements: dict[type, Callable[[Any], None]] = {
            Declare: self.declare, Assign: self.assign, Store: self.store, Atomic: self.atomic,
            Exchange: self.exchange, If: self.branch, Loop: self.loop, Switch: self.switch,
            Jump: self.jump, Return: self.leave, Call: self.call}

    def fresh(self, hint: str = "") -> str:
        return f"%_{hint}{next(self.numbers)}"

    def result(self, words: str) -> str:
        name = self.fresh()
        self.lines.append(f"{name} = {words}")
        return name

    def lookup(self, variable: Variable) -> str:
        if variable not in self.names:
            raise Undefined(f"{variable.name} is not in scope")
        return self.names[variable]

    def value(self, node: Expression) -> str:
        if isinstance(node, Apply):
            operands, name = [self.value(operand) for operand in node.operands], self.fresh()
            self.lines.append(node.operation.template.format(*operands, r=name))
            return name
        if isinstance(node, Variable):
            name = self.lookup(node)
            return self.result(f"OpLoad %{node.type.name} {name}") if node.in_memory else name
        if isinstance(node, Constant):
            return constant_id(node)
        if isinstance(node, Builtin):
            name, _, axis = node.name.partition(".")
            whole = self.result(f"OpLoad %{BUILTIN_TYPES[name]} %{name}")
            return self.result(f"OpCompositeExtract %u32 {whole} {'xyz'.index(axis)}") \
                if axis else whole
        return self.load(node, None)

    def pointer(self, node: Load | Store | Atomic, lane: Expression | None = None) -> str:
        memory = node.memory
        index = self.value(element_index(self.program, memory, node.slot, lane))
        kind, base = pointer_to(STORAGE_CLASSES[memory.space], memory.type), f"%{memory.name}"
        if memory.space is Space.FUNCTION:
            self.locals[base] = array_variable(memory)
        if memory.space in ADDRESSED:
            field = self.result(f"OpAccessChain %ptr_Uniform_u64 {base} %u32_0")
            address = self.result(f"OpLoad %u64 {field}")
            if memory.space is Space.RAW_ADDRESS:
                wide = self.result(f"OpUConvert %u64 {index}")
                offset = self.result(f"OpIMul %u64 {wide} %u64_{memory.type.dtype.itemsize}")
                total = self.result(f"OpIAdd %u64 {address} {offset}")
                return self.result(f"OpConvertUToPtr {kind} {total}")
            base = self.result(
                f"OpConvertUToPtr %ptr_PhysicalStorageBuffer_{memory.name}_block {address}")
        member = " %u32_0" if memory.space in (*BUFFERS, Space.PUSH) else ""
        return self.result(f"OpAccessChain {kind} {base}{member} {index}")

    def load(self, node: Load, lane: Expression | None) -> str:
        pointer = self.pointer(node, lane)
        return self.result(f"OpLoad %{node.type.name} {pointer}{alignment(node.memory)}")

    def bind(self, variable: Variable | None, value: str | None) -> None:
        """Brings a variable into scope."""
        if variable and variable.in_memory:
            self.names[variable] = pointer = f"%_{variable.name}"
            self.locals[pointer] = f"OpVariable {parameter_type(variable)} Function"
            self.lines += [f"OpStore {pointer} {value}"] if value else []
        elif variable:
            self.names[variable] = value or f"%undefined_{variable.type.name}"

    def declare(self, node: Declare) -> None:
        self.bind(node.variable, self.value(node.value) if node.value else None)

    def assign(self, node: Assign) -> None:
        name, value = self.lookup(node.variable), self.value(node.value)
        if node.variable.in_memory:
            self.lines.append(f"OpStore {name} {value}")
        else:
            self.names[node.variable] = value

    def store(self, node: Store) -> None:
        pointer, value = self.pointer(node), self.value(node.value)
        self.lines.append(f"OpStore {pointer} {value}{alignment(node.memory)}")

    def atomic(self, node: Atomic) -> None:
        scope = "%u32_2" if node.memory.space is Space.SHARED else "%u32_1"
        relaxed = ["%u32_0"] * (2 if node.name == "CompareExchange" else 1)
        words = " ".join([self.pointer(node), scope, *relaxed, *map(self.value, node.operands)])
        if node.name == "Store":
            self.lines.append(f"OpAtomicStore {words}")
        else:
            old = self.result(f"OpAtomic{node.name} %{node.memory.type.name} {words}")
            self.bind(node.variable, old)

    def exchange(self, node: Exchange) -> None:
        self.lines.append(BARRIER)
        self.bind(node.variable, self.load(Load(node.memory, node.slot), node.lane))
        self.lines.append(BARRIER)

    def call(self, node: Call) -> None:
        callee = self.program.function(node.function)
        arguments = []
        for parameter, argument in zip(callee.parameters, node.arguments):
            if not parameter.in_memory:
                arguments.append(self.value(argument))
            elif (isinstance(argument, Variable) and argument.in_memory
                  and self.lookup(argument) not in arguments):
                arguments.append(self.lookup(argument))
            else:
                raise Undefined(f"{parameter.name} needs a variable of its own")
        kind = callee.result.name if callee.result else "void"
        self.bind(node.variable,
                  self.result(" ".join([f"OpFunctionCall %{kind} %{callee.name}", *arguments])))

    def end_block(self, words: str, *successors: str) -> None:
        if self.label:
            self.lines.append(words)
            for successor in dict.fromkeys(successors):
                self.edges.setdefault(successor, []).append((self.label, dict(self.names)))
        self.label = None

    def go_to(self, label: str) -> None:
        self.end_block(f"OpBranch {label}", label)

    def start_block(self, label: str, if_unreachable: str = "OpUnreachable") -> None:
        """What is in scope on every edge stays in scope, with a phi where the edges differ."""
        self.lines.append(f"{label} = OpLabel")
        edges = self.edges.pop(label, [])
        if not edges:
            self.lines.append(if_unreachable)
            return
        self.label, self.names = label, dict(edges[0][1])
        differing = {variable for _, names in edges[1:]
                     for variable, _ in self.names.items() - names.items()}
        for variable in sorted(differing, key=lambda variable: variable.name):
            if all(variable in names for _, names in edges):
                pairs = " ".join(f"{names[variable]} {source}" for source, names in edges)
                self.names[variable] = self.result(f"OpPhi %{variable.type.name} {pairs}")
            else:
                del self.names[variable]

    def block(self, body: Block) -> None:
        for statement in body:
            if self.label:
                self.statements[type(statement)](statement)

    def test(self, condition: str, if_true: str, if_false: str, merge: str = "") -> None:
        self.end_block(f"{merge}OpBranchConditional {condition} {if_true} {if_false}",
                       if_true, if_false)

    def branch(self, node: If) -> None:
        condition, merge = self.value(node.condition), self.fresh("endif")
        if node.bare and not node.otherwise and node.then and isinstance(node.then[0], Jump):
            self.test(condition, self.target(node.then[0]), merge)
        else:
            arms = (self.fresh("then") if node.then or not node.otherwise else merge,
                    self.fresh("else") if node.otherwise else merge)
            self.test(condition, *arms, f"OpSelectionMerge {merge} None\n")
            for label, body in zip(arms, (node.then, node.otherwise)):
                if label != merge:
                    self.start_block(label)
                    self.block(body)
                    self.go_to(merge)
        self.start_block(merge)

    def loop(self, node: Loop) -> None:
        header, body, latch, merge = map(self.fresh, ("loop", "body", "continue", "endloop"))
        assert self.label
        entry, before = self.label, dict(self.names)
        self.go_to(header)
        self.start_block(header)
        phi_place = len(self.lines)
        assigned = dict.fromkeys(item.variable for item in walk(node) if isinstance(item, Assign))
        phis = {variable: self.fresh() for variable in assigned
                if variable in before and not variable.in_memory}
        self.names.update(phis)
        structure = f"OpLoopMerge {merge} {latch} None\n"
        if node.entry_test:
            self.test(self.value(node.entry_test), body, merge, structure)
        else:
            self.end_block(f"{structure}OpBranch {body}", body)
        outer, self.targets = self.targets, {"break": merge, "continue": latch}
        self.start_block(body)
        self.block(node.body)
        self.go_to(latch)
        self.continuing(node, header, latch, merge)
        self.targets = outer
        [(source, after)] = self.edges.pop(header, [(latch, before)])
        self.lines[phi_place:phi_place] = [
            f"{name} = OpPhi %{variable.type.name} {before[variable]} {entry} "
            f"{after[variable]} {source}" for variable, name in phis.items()]
        self.start_block(merge)

    def continuing(self, node: Loop, header: str, latch: str, merge: str) -> None:
        self.targets = {}
        self.start_block(latch, if_unreachable=f"OpBranch {header}")
        self.block(node.continuing)
        if node.repeat_test and self.label:
            self.test(self.value(node.repeat_test), header, merge)
        else:
            self.go_to(header)

    def switch(self, node: Switch) -> None:
        selector, merge = self.value(node.selector), self.fresh("endswitch")
        labels = [self.fresh("case") for _ in node.cases]
        cases = list(zip(labels, node.cases))
        default = next((label for label, case in cases if not case.values), merge)
        table = "".join(f" {value} {label}" for label, case in cases for value in case.values)
        self.end_block(f"OpSelectionMerge {merge} None\nOpSwitch {selector} {default}{table}",
                       default, *labels)
        outer, self.targets = self.targets, {**self.targets, "break": merge}
        for (label, case), following in zip(cases, [*labels[1:], merge]):
            self.start_block(label)
            self.block(case.body)
            self.go_to(following)
        self.targets = outer
        self.start_block(merge)

    def target(self, node: Jump) -> str:
        if node.kind not in self.targets:
            raise Undefined(f"there is nothing to {node.kind}")
        return self.targets[node.kind]

    def jump(self, node: Jump) -> None:
        self.go_to(self.target(node))

    def leave(self, node: Return) -> None:
        self.end_block(f"OpReturnValue {self.value(node.value)}" if node.value else "OpReturn")

    def write(self, preamble: Preamble) -> Iterator[str]:
        function = self.function
        types = [f"%{function.result.name}" if function.result else "%void",
                 *map(parameter_type, function.parameters)]
        signature = "function" + "".join(types).replace("%", "_")
        preamble.define(signature, "OpTypeFunction " + " ".join(types))
        yield f"\n%{function.name} = OpFunction {types[0]} {function.control} %{signature}"
        for parameter in function.parameters:
            self.names[parameter] = f"%_{parameter.name}"
            yield f"%_{parameter.name} = OpFunctionParameter {parameter_type(parameter)}"
        self.label = self.fresh("entry")
        yield f"{self.label} = OpLabel"
        self.block(function.body)
        if self.label and function.result:
            raise Undefined(f"{function.name} can end without a result")
        self.end_block("OpReturn")
        yield from (f"{name} = {words}" for name, words in self.locals.items())
        yield from self.lines
        yield "OpFunctionEnd"


def assembly(program: Program) -> str:
    preamble, numbers = Preamble(program), itertools.count()
    return preamble.module("\n".join(
        line for function in program.functions
        for line in FunctionWriter(program, function, numbers).write(preamble)))
