"""The shapes. Each fills a writer up to its size, and what it is named for grows in proportion."""

from collections.abc import Callable

from .module import DONT_INLINE, LANES, SHARED_DWORDS, SOURCE_DWORDS, Loop, Op, Storage
from .writer import State, Writer

#: SPIR-V allows 1023 levels, and the innermost loop holds selections.
DEEPEST_NEST = 1000


def one_block(w: Writer) -> None:
    """Arithmetic on eight values, with no branch."""
    with w.entry_point():
        values = [w.divergent_input() for _ in range(8)]
        uniform = w.uniform_input()
        while w.has_room():
            target, left, right = w.random.sample(range(len(values)), 3)
            other = values[left]
            if w.one_in(4):
                other = uniform = w.blend(uniform, w.odd_constant())
            elif w.one_in(3):
                other = w.value(Op.Select, w.chance(other, 2), other, values[right])
            values[target] = w.blend(values[target], other)
        for row, value in enumerate(values):
            w.put(value, row)


def if_else(w: Writer, state: State, is_uniform: bool) -> None:
    """The store keeps the branch from becoming a selection of values."""
    taken, other, merge = w.new_id(), w.new_id(), w.new_id()
    w.branch(w.chance(state.next(is_uniform), 2), taken, other, merge)
    w.label(taken)
    w.put(state.next(False), w.random.randint(1, 15))
    w.jump(merge)
    w.label(other)
    state.next(is_uniform)
    w.label(merge)


def early_return(w: Writer, state: State, is_uniform: bool) -> None:
    """Most invocations must get to the end, however many of these they pass."""
    with w.when(w.chance(state.next(is_uniform), 2**30 if is_uniform else w.size // 32)):
        w.put(w.load(state.divergent))
        w.end_block(Op.Return)


def branches(w: Writer) -> None:
    """A row of selections, half of them divergent. One in four returns."""
    with w.entry_point():
        state = State(w)
        while w.has_room():
            (early_return if w.one_in(4) else if_else)(w, state, w.one_in(2))
        state.put()


def loop_nest(w: Writer, state: State, depth: int, is_uniform: bool, trips: int) -> None:
    """Each level has a counter, a break and a continue. It repeats with a chance that falls with
    the depth, or the nest would take exponential time."""
    levels: list[tuple[Loop, int]] = []
    for _ in range(depth):
        counter = w.variable(w.constant(0))
        levels.append((w.begin_loop(), counter))
        state.next(is_uniform)
    for loop, counter in reversed(levels):
        value = state.next(is_uniform)
        with w.when(w.chance(value, 8)):
            w.jump(loop.merge)
        with w.when(w.chance(value, 4)):
            w.jump(loop.latch)
        w.update(state.divergent, w.load(counter))
        w.label(loop.latch)
        again = w.chance(state.next(is_uniform), depth + 1 if depth < 8 else 4 * depth)
        w.end_loop(loop, w.test(Op.LogicalAnd, w.count_below(counter, trips), again))


def loops(w: Writer, are_counted: bool = False) -> None:
    """One nest with a level for each 100 instructions, then many of up to four levels."""
    with w.entry_point():
        state = State(w)
        trips = w.constant(2) if are_counted else w.unknown_count(2)
        loop_nest(w, state, min(w.size // 100, DEEPEST_NEST), False, trips)
        while w.has_room():
            loop_nest(w, state, w.random.randint(1, 4), w.one_in(2), trips)
        state.put()


def switch_among(w: Writer, value: int, count: int, body: Callable[[], object],
                 ascends: bool = False) -> None:
    """Leaves gaps for the default, which comes last if the cases ascend and otherwise first. One
    case in eight falls through."""
    bits = count.bit_length()
    literals = w.random.sample(range(2**bits), count)
    cases = [(literal, w.new_id()) for literal in (sorted(literals) if ascends else literals)]
    selector, default, merge = w.low_bits(value, bits), w.new_id(), w.new_id()
    w.emit(Op.SelectionMerge, merge, 0)
    w.end_block(Op.Switch, selector, default, *(word for case in cases for word in case))
    blocks = [block for _, block in cases]
    blocks.insert(count if ascends else 0, default)
    for block in blocks:
        w.label(block)
        body()
        if block in (default, cases[-1][1]) or not w.one_in(8):
            w.jump(merge)
    w.label(merge)


def switch(w: Writer) -> None:
    """A uniform and a divergent switch in a loop, each with a case for every 16 instructions. The
    first has its cases in order, and the second at random."""
    with w.entry_point():
        state = State(w)
        with w.repeated(4):
            for is_uniform in (True, False):
                switch_among(w, state.next(is_uniform), w.size // 16, lambda: state.next(False),
                             is_uniform)
        state.put()


def swap_by_phis(w: Writer, first: int, second: int, condition: int) -> None:
    left, right, before = w.load(first), w.load(second), w.block
    with w.when(condition):
        changed, inside = w.blend(w.blend(left, right), right), w.block
        w.put(changed, 1)
    phis = (w.value(Op.Phi, left, before, right, inside),
            w.value(Op.Phi, right, before, changed, inside))
    w.store(first, phis[0])
    w.store(second, phis[1])


def variables(w: Writer) -> None:
    """A variable for each 30 instructions, which at 10,000 is already more than the registers. All
    are live through one loop, in which selections and small loops change a few at a time."""
    with w.entry_point():
        state = State(w)
        pool = [w.variable(state.next(False)) for _ in range(w.size // 30)]
        with w.repeated(2):
            while w.has_room(reserve=5 * len(pool)):
                first, second, third = w.random.sample(pool, 3)
                condition = w.chance(state.next(w.one_in(2)), 2)
                if w.one_in(2):
                    swap_by_phis(w, first, second, condition)
                    continue
                with w.repeated(1) if w.one_in(4) else w.when(condition):
                    w.update(third, w.update(second, w.update(first)))
        total = w.constant(0)
        for variable in pool:
            total = w.blend(total, w.load(variable))
        w.put(total)


def memory(w: Writer) -> None:
    """One block of loads and stores: at fixed and computed places, in buffers and in LDS."""
    rows, shared_rows = w.size // 50, SHARED_DWORDS // LANES
    with w.entry_point():
        value = w.divergent_input()
        for row in range(shared_rows):
            w.store(w.cell(w.shared, row), value)

        def anywhere(memory: int, bits: int) -> int:
            start = w.value(Op.IMul, w.low_bits(value, bits), w.constant(LANES))
            return w.element(memory, w.value(Op.IAdd, start, w.lane))

        writable: list[Callable[[], int]] = [
            lambda: w.cell(w.results, w.random.randrange(rows)),
            lambda: w.cell(w.results, w.random.randrange(rows)),
            lambda: w.cell(w.shared, w.random.randrange(shared_rows)),
            lambda: anywhere(w.results, rows.bit_length() - 1),
            lambda: anywhere(w.shared, shared_rows.bit_length() - 1)]
        readable: list[Callable[[], int]] = [
            *writable,
            lambda: w.element(w.source, w.low_bits(value, SOURCE_DWORDS.bit_length() - 1))]
        while w.has_room():
            for place in w.random.sample(readable, 2):
                value = w.value(Op.IAdd, value, w.load(place()))
            value = w.stir(value)
            w.store(w.random.choice(writable)(), value)
        w.put(value, rows)


def live_values(w: Writer) -> None:
    """Two chains make a value for each 14 instructions, a quarter of them uniform. Starting from
    the chains' ends, a third uses them all, and a fourth again in another order."""
    with w.entry_point():
        ends, values = [w.uniform_input(), w.divergent_input()], []
        for _ in range(w.size // 14):
            chain = 0 if w.one_in(4) else 1
            ends[chain] = w.blend(ends[chain], w.odd_constant())
            values.append(ends[chain])
        total = w.blend(*ends)
        for _ in range(2):
            w.random.shuffle(values)
            for value in values:
                total = w.blend(w.value(Op.IAdd, total, w.odd_constant()), value)
        w.put(total)


def helper(w: Writer, callee: int) -> int:
    """A function of a value and a pointer, with two returns. Half are DontInline."""
    name = w.new_id()
    signature = w.uint, w.pointer_type(Storage.FUNCTION, w.uint)
    with w.function(name, signature, DONT_INLINE if w.one_in(2) else 0) as (value, pointer):
        value = w.update(pointer, value)
        with w.when(w.chance(value, 4)):
            w.end_block(Op.ReturnValue, w.stir(value))
        if callee:
            value = w.value(Op.FunctionCall, callee, value, pointer)
        w.end_block(Op.ReturnValue, w.blend(value, w.odd_constant()))
    return name


def functions(w: Writer) -> None:
    """Chains of up to four calls. The entry point calls the head of each, one in four twice."""
    calls: list[int] = []
    while w.has_room(reserve=len(calls)):
        head = 0
        for _ in range(w.random.randint(1, 4)):
            head = helper(w, head)
        calls += [head] * (2 if w.one_in(4) else 1)
    w.random.shuffle(calls)
    with w.entry_point():
        value, variable = w.divergent_input(), w.variable(w.uniform_input())
        for callee in calls:
            value = w.value(Op.FunctionCall, callee, value, variable)
        w.put(w.update(variable, value))


SHAPES: dict[str, Callable[[Writer], None]] = {
    "block": one_block, "branches": branches, "loops": loops, "switch": switch,
    "variables": variables, "memory": memory, "live": live_values, "functions": functions}
