"""Shows a program in a notation close to C."""

from collections.abc import Iterator

from .tree import (Assign, Atomic, Block, Builtin, Call, Constant, Declare, Exchange, Expression,
                   If, Jump, Load, Loop, Program, Return, Statement, Store, Switch, Variable)

INFIX = {"IAdd": "+", "ISub": "-", "IMul": "*", "BitwiseAnd": "&", "BitwiseOr": "|",
         "BitwiseXor": "^", "IEqual": "==", "INotEqual": "!=", "ULessThan": "<", "UMod": "%",
         "LogicalAnd": "&&", "LogicalOr": "||"}


def text(node: Expression | None) -> str:
    if node is None:
        return ""
    if isinstance(node, Constant):
        digits = str(node.value) if node.value < 1000 else hex(node.value)
        return digits if node.type.name == "u32" else f"{node.type.name}({digits})"
    if isinstance(node, (Variable, Builtin)):
        return node.name
    if isinstance(node, Load):
        return f"{node.memory.name}[{text(node.slot)}]"
    operation, operands = node.operation, map(text, node.operands)
    if operation.name in INFIX:
        return "(" + f" {INFIX[operation.name]} ".join(operands) + ")"
    return f"{'subgroup' * operation.collective}{operation.name}({', '.join(operands)})"


def declared(variable: Variable) -> str:
    return f"{'var ' * variable.in_memory}{variable.type.name} {variable.name}"


def receiver(variable: Variable | None) -> str:
    return f"{declared(variable)} = " if variable else ""


def simple_statement(node: Statement) -> str:
    match node:
        case Declare(variable, value):
            return receiver(variable) + (text(value) or "undefined")
        case Assign(variable, new):
            return f"{variable.name} = {text(new)}"
        case Store(memory, slot, new):
            return f"{text(Load(memory, slot))} = {text(new)}"
        case Atomic(result, name, memory, slot, operands):
            words = ", ".join(map(text, (Load(memory, slot), *operands)))
            return f"{receiver(result)}atomic{name}({words})"
        case Exchange(variable, memory, slot, lane):
            return (f"barrier; {receiver(variable)}{text(Load(memory, slot))} of lane {text(lane)};"
                    " barrier")
        case Call(result, function, arguments):
            return f"{receiver(result)}{function}({', '.join(map(text, arguments))})"
        case Return(value):
            return f"return {text(value)}".strip()
    assert isinstance(node, Jump)
    return node.kind


def statement_lines(node: Statement) -> Iterator[str]:
    if isinstance(node, If):
        yield f"if {text(node.condition)}:"
        yield from indented(node.then)
        if node.otherwise:
            yield "else:"
            yield from indented(node.otherwise)
    elif isinstance(node, Loop):
        yield f"while {text(node.entry_test)}:" if node.entry_test else "loop:"
        yield from indented(node.body)
        yield "continuing:"
        yield from indented(node.continuing)
        if node.repeat_test:
            yield f"    repeat if {text(node.repeat_test)}"
    elif isinstance(node, Switch):
        yield f"switch {text(node.selector)}:"
        for case in node.cases:
            yield f"case {', '.join(map(str, case.values))}:" if case.values else "default:"
            yield from indented(case.body)
    else:
        yield simple_statement(node)


def indented(body: Block) -> Iterator[str]:
    return (f"    {line}" for statement in body for line in statement_lines(statement))


def listing(program: Program) -> str:
    lines = [f"{program.groups} workgroups of {' x '.join(map(str, program.size))}"]
    for memory in program.memories:
        lines.append(f"{memory.type.name} {memory.name}[{memory.slots}] for each {memory.owner}: "
                     f"{'coherent ' * memory.coherent}{'read-only ' * (not memory.writable)}"
                     f"{memory.space.value}")
    for function in program.functions:
        control = "" if function.control == "None" else f"{function.control} "
        lines.append(f"{control}{function.result.name if function.result else 'void'} "
                     f"{function.name}({', '.join(map(declared, function.parameters))}):")
        lines += indented(function.body)
    return "\n".join(lines)
