"""Shapes that aim at one known way for a compiler to become quadratic."""

from collections.abc import Callable

from .module import Op
from .shapes import DEEPEST_NEST, if_else, loops, switch_among
from .writer import State, Writer


def counted_loops(w: Writer) -> None:
    """Unrolling every level of these would take exponential room."""
    loops(w, are_counted=True)


def leave_rarely(w: Writer, state: State, is_uniform: bool, target: int = 0) -> None:
    with w.when(w.chance(state.next(is_uniform), 2**30 if is_uniform else w.size // 8)):
        if target:
            w.jump(target)
        w.end_block(Op.Return)


def returns(w: Writer) -> None:
    """Nothing but early returns, each of which leaves a loop."""
    with w.entry_point():
        state = State(w)
        with w.repeated(2):
            while w.has_room():
                leave_rarely(w, state, w.one_in(2))
        state.put()


def breaks(w: Writer) -> None:
    """One loop with thousands of breaks and continues."""
    with w.entry_point():
        state = State(w)
        bound, counter = w.unknown_count(2), w.variable(w.constant(0))
        loop = w.begin_loop()
        while w.has_room():
            leave_rarely(w, state, w.one_in(2), w.random.choice((loop.latch, loop.merge)))
        w.label(loop.latch)
        w.end_loop(loop, w.count_below(counter, bound))
        state.put()


def nested_selections(w: Writer) -> None:
    """Selections nested a level for each 100 instructions, with else sides and returns."""
    with w.entry_point():
        state = State(w)
        while w.has_room(0.9):
            levels = []
            for _ in range(min(w.size // 100, DEEPEST_NEST)):
                inner, other, merge = w.new_id(), w.new_id(), w.new_id()
                rare = w.chance(state.next(w.one_in(8)), w.size // 16)
                w.branch(rare, other, inner, merge)
                w.label(inner)
                levels.append((other, merge))
            for other, merge in reversed(levels):
                leave_rarely(w, state, False)
                w.jump(merge)
                w.label(other)
                w.put(state.next(False), 1)
                w.label(merge)
        state.put()


def inside_nest(w: Writer) -> None:
    """Selections in a row inside a deep nest of loops, all reading values from outside it."""
    with w.entry_point():
        state = State(w)
        outside = [w.variable(state.next(False)) for _ in range(8)]
        nest = [w.begin_loop() for _ in range(min(w.size // 100, DEEPEST_NEST))]
        while w.has_room(reserve=10 * len(nest)):
            w.update(state.divergent, w.load(w.random.choice(outside)))
            if_else(w, state, w.one_in(2))
        for loop in reversed(nest):
            w.label(loop.latch)
            w.end_loop(loop, w.chance(state.next(False), 64 * len(nest)))
        state.put()


def state_machine(w: Writer) -> None:
    """A huge switch in a loop, whose cases change a few of 16 variables or return."""
    with w.entry_point():
        state = State(w)
        pool = [w.variable(state.next(False)) for _ in range(16)]

        def case() -> None:
            w.update(w.random.choice(pool), w.update(w.random.choice(pool)))
            if w.one_in(8):
                leave_rarely(w, state, False)

        with w.repeated(4):
            switch_among(w, state.next(False), w.size // 17, case, ascends=True)
        for variable in pool:
            w.update(state.divergent, w.load(variable))
        state.put()


def delay_line(w: Writer) -> None:
    """A loop that hands a value down a row of variables, one place in each iteration. An analysis
    that repeats until nothing changes needs as many rounds as there are variables."""
    with w.entry_point():
        state = State(w)
        row = [w.variable(state.next(True)) for _ in range(w.size // 15)]
        with w.repeated(3):
            for later, earlier in zip(row, row[1:]):
                w.store(later, w.value(Op.IAdd, w.load(earlier), w.odd_constant()))
            w.store(row[-1], state.next(False))
        total = w.constant(0)
        for variable in row:
            total = w.value(Op.IAdd, w.load(variable), w.value(Op.IMul, total, w.odd_constant()))
        w.put(total)


MIXES: dict[str, Callable[[Writer], None]] = {
    "counted-loops": counted_loops, "returns": returns, "breaks": breaks,
    "nested-selections": nested_selections, "inside-nest": inside_nest,
    "state-machine": state_machine, "delay-line": delay_line}
