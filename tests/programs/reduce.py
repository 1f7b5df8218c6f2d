"""Shrinks a program for as long as it keeps a property, such as failing in one way.

Candidates are made blindly. Those that break a scope or stop being well defined are refused by
the emitter and the evaluator, so what remains is still a fair test.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from .generate import without_unused_functions
from .tree import (Apply, Assign, Block, Builtin, Call, Case, Constant, Declare, Function, If, Load,
                   Loop, Node, Program, Statement, Switch, Undefined, Variable, field_names, walk)

Path = tuple[str | int, ...]
Shrinker = Callable[[Any], Iterator[Any]]


def sites(item: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every node and tuple of nodes, parents first, less the variables that are being set."""
    if isinstance(item, tuple):
        yield path, item
        for index, member in enumerate(item):
            yield from sites(member, (*path, index))
    elif isinstance(item, Node):
        yield path, item
        for name in field_names(item):
            if name not in ("variable", "parameters"):
                yield from sites(getattr(item, name), (*path, name))


def replaced(item: Any, path: Path, new: Any) -> Any:
    if not path:
        return new
    step = path[0]
    if isinstance(step, int):
        return (*item[:step], replaced(item[step], path[1:], new), *item[step + 1:])
    return replace(item, **{step: replaced(getattr(item, step), path[1:], new)})


def inner_blocks(statement: Statement) -> list[Block]:
    if isinstance(statement, If):
        return [statement.then, statement.otherwise]
    if isinstance(statement, Loop):
        return [statement.body + statement.continuing]
    if isinstance(statement, Switch):
        return [body for case in statement.cases for body in (case.body, case.body[:-1])]
    if isinstance(statement, Call) and statement.variable:
        return [(Declare(statement.variable, Constant(statement.variable.type, 1)),)]
    return []


def simpler_expressions(item: Any) -> Iterator[Any]:
    if isinstance(item, (Apply, Load, Variable, Builtin)):
        yield from (Constant(item.type, value) for value in (1, 0))
        yield from (part for part in list(walk(item))[1:8] if not isinstance(part, Constant)
                    and getattr(part, "type") is item.type)


def smaller_shapes(item: Any) -> Iterator[Any]:
    if isinstance(item, Program):
        yield from (replace(item, groups=groups) for groups in range(1, item.groups))
        yield from (replace(item, size=(lanes, 1, 1)) for lanes in (1, 2, 4, 8, 33, 65)
                    if lanes < item.group_lanes)
    elif isinstance(item, Function) and item.control != "None":
        yield replace(item, control="None")
    elif isinstance(item, tuple) and item and isinstance(item[0], Statement):
        for i, statement in enumerate(item):
            yield from (item[:i] + inner + item[i + 1:] for inner in inner_blocks(statement))


def substituted(item: Any, variable: Variable, value: Any) -> Any:
    if item is variable:
        return value
    if isinstance(item, tuple):
        return tuple(substituted(member, variable, value) for member in item)
    if not isinstance(item, Node) or isinstance(item, Variable):
        return item
    return item.__class__(*(substituted(getattr(item, name), variable, value)
                            for name in field_names(item)))


def fewer_variables(item: Any) -> Iterator[Any]:
    """Puts the value of a variable that is read once, or is a constant, in its place."""
    if isinstance(item, tuple) and item and isinstance(item[0], Statement):
        for i, statement in enumerate(item):
            if isinstance(statement, Declare) and statement.value:
                rest, variable = item[i + 1:], statement.variable
                nodes = list(walk(rest))
                is_cheap = (isinstance(statement.value, (Constant, Variable))
                            or sum(node is variable for node in nodes) == 1)
                if is_cheap and not any(isinstance(node, Assign) and node.variable is variable
                                        for node in nodes):
                    yield item[:i] + substituted(rest, variable, statement.value)


class Reducer:
    def __init__(self, program: Program, keeps: Callable[[Program], bool]) -> None:
        self.program = program
        self.keeps = keeps

    def attempt(self, path: Path, new: Any) -> bool:
        candidate = replaced(self.program, path, new)
        try:
            kept = self.keeps(without_unused_functions(candidate))
        except Undefined:
            return False
        if kept:
            self.program = candidate
        return kept

    def delete_members(self, path: Path, members: tuple[Any, ...]) -> bool:
        """Halves the length of the deleted run. Goes backwards, so that uses go before values."""
        before, length = len(members), len(members)
        while length:
            for end in range(len(members), 0, -length):
                fewer = members[:max(end - length, 0)] + members[end:]
                if self.attempt(path, fewer):
                    members = fewer
            length //= 2
        return len(members) < before

    def delete(self, path: Path, item: Any) -> bool:
        is_list = isinstance(item, tuple) and item and isinstance(item[0], (Statement, Case))
        return bool(is_list) and self.delete_members(path, item)

    def shrink_with(self, shrinker: Shrinker) -> Callable[[Path, Any], bool]:
        return lambda path, item: any(self.attempt(path, new) for new in shrinker(item))

    def sweep(self, improve: Callable[[Path, Any], bool]) -> None:
        found, index = list(sites(self.program)), 0
        while index < len(found):
            if improve(*found[index]):
                self.program = without_unused_functions(self.program)
                found = list(sites(self.program))
            else:
                index += 1

    def run(self) -> Program:
        steps = [self.delete, *map(self.shrink_with, (smaller_shapes, simpler_expressions))]
        while True:
            start = self.program
            for step in (*steps, self.delete, self.shrink_with(fewer_variables)):
                self.sweep(step)
            if self.program is start:
                return start


def reduce(program: Program, keeps: Callable[[Program], bool]) -> Program:
    return Reducer(program, keeps).run()
