"""The pieces that the shapes are made of.

Each step is a bijection of the value that it updates, so no optimizer can drop one and a mistake
anywhere reaches the results. An invocation writes only its own column of a memory's rows.
"""

import contextlib
import random
from collections.abc import Iterator

from .module import LANES, SOURCE_DWORDS, Module, Op

#: Constants count as instructions. A fixed pool keeps their share small at every size.
CONSTANT_POOL = 64


class Writer(Module):
    lane: int

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size
        self.random = random.Random(1)
        self._odd_numbers = [self.random.getrandbits(32) | 1 for _ in range(CONSTANT_POOL)]

    def has_room(self, share: float = 1.0, reserve: int = 0) -> bool:
        return len(self) + reserve < self.size * share

    def one_in(self, count: int) -> bool:
        return self.random.randrange(count) == 0

    def odd_constant(self) -> int:
        return self.constant(self.random.choice(self._odd_numbers))

    @contextlib.contextmanager
    def entry_point(self) -> Iterator[None]:
        with self.function(self.main):
            self.lane = self.load(self.lane_variable)
            yield

    def cell(self, memory: int, row: int) -> int:
        if memory == self.results:
            self.result_dwords = max(self.result_dwords, (row + 1) * LANES)
        return self.element(memory, self.value(Op.IAdd, self.lane, self.constant(row * LANES)))

    def divergent_input(self) -> int:
        return self.load(self.cell(self.source, self.random.randrange(SOURCE_DWORDS // LANES)))

    def uniform_input(self) -> int:
        return self.load(self.element(self.source, self.constant(self.random.randrange(256))))

    def put(self, value: int, row: int = 0) -> None:
        self.store(self.cell(self.results, row), value)

    def stir(self, value: int) -> int:
        value = self.value(Op.IMul, value, self.odd_constant())
        high = self.value(Op.ShiftRightLogical, value, self.constant(self.random.randint(9, 19)))
        return self.value(Op.BitwiseXor, value, high)

    def blend(self, value: int, other: int) -> int:
        op = self.random.choice((Op.IAdd, Op.ISub, Op.BitwiseXor))
        return self.stir(self.value(op, value, other))

    def update(self, variable: int, other: int = 0) -> int:
        value = self.blend(self.load(variable), other or self.odd_constant())
        self.store(variable, value)
        return value

    def chance(self, value: int, one_in: int) -> int:
        """A condition that holds for that share of values."""
        return self.test(Op.ULessThan, value, self.constant(2**32 // one_in))

    def low_bits(self, value: int, count: int) -> int:
        return self.value(Op.BitwiseAnd, value, self.constant(2**count - 1))

    def count_below(self, counter: int, bound: int) -> int:
        """Adds 1 to a variable, and compares."""
        count = self.value(Op.IAdd, self.load(counter), self.constant(1))
        self.store(counter, count)
        return self.test(Op.ULessThan, count, bound)

    def unknown_count(self, at_least: int) -> int:
        return self.value(Op.IAdd, self.low_bits(self.uniform_input(), 1), self.constant(at_least))

    @contextlib.contextmanager
    def repeated(self, at_least: int) -> Iterator[None]:
        """A loop whose uniform trip count the compiler cannot know."""
        bound, counter = self.unknown_count(at_least), self.variable(self.constant(0))
        loop = self.begin_loop()
        yield
        self.label(loop.latch)
        self.end_loop(loop, self.count_below(counter, bound))


class State:
    """A uniform and a divergent variable, which control flow tests and updates."""

    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.uniform = writer.variable(writer.uniform_input())
        self.divergent = writer.variable(writer.divergent_input())

    def next(self, is_uniform: bool) -> int:
        return self.writer.update(self.uniform if is_uniform else self.divergent)

    def put(self) -> None:
        self.writer.put(self.writer.update(self.divergent, self.writer.load(self.uniform)))
