"""Random IR that is dense in what the passes work on: counted loops with early exits, short
branches, calls, and accesses that overlap each other in every way. Private objects are its
variables."""

import random

from .interpreter import Memory, filled

GLOBAL_START = 0xffffffe0  # so that addresses carry into the high half
OBJECT_BYTES = 64
HEADER = f"""module size_x=1 size_y=1 size_z=1 wave=32 push_constant_bytes=64 optimize
object space=private size={OBJECT_BYTES} align=4
object space=private size={OBJECT_BYTES} align=4
object space=workgroup size={OBJECT_BYTES} align=4
object space=workgroup size={OBJECT_BYTES} align=4
"""
PLACES = [("private", 1), ("private", 2), ("workgroup", 3), ("workgroup", 4),
          ("global", 0), ("global", 0), ("global", 0)]
FIRST_FRAME_OBJECT = 5
MAX_CALLEES = 3
INVARIANT = "invariant dereferenceable align=4"


def initial_memory(seed: int) -> Memory:
    chance = random.Random(seed)
    memory = filled("argument", 0, 0, GLOBAL_START.to_bytes(8, "little") + chance.randbytes(56))
    memory |= filled("constant", 0, 0, bytes(16)) | filled("buffer", 0, 0, chance.randbytes(64))
    for space, number in PLACES:
        start = GLOBAL_START if space == "global" else 0
        memory |= filled(space, number, start, chance.randbytes(3 * OBJECT_BYTES))
    for number in range(MAX_CALLEES):
        memory |= filled("private", FIRST_FRAME_OBJECT + number, 0, bytes(4))
    return memory


class Generator:
    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)
        self.control = "any"  # or "const" or "pure", for a callee that keeps to that
        self.callees: list[Generator] = []
        self.lines = ["block1:"]
        self.value_count = 0
        self.label_count = 0
        self.blocks: list[str] = []  # the labels that have been placed
        self.values = ["1:b32", "7:b32"]  # that dominate this point
        self.exits = [self.new_label()]
        self.counters: list[str] = []
        self.places = self.chance.sample(PLACES, 3)
        pointer = self.define("b32x2", f"load _, _ {{space=argument {INVARIANT}}}")
        low, high = (self.define("b32", f"extract {pointer}, {i}") for i in range(2))
        self.pointer = self.define("b64", f"pack64 {low}, {high}")
        self.read_argument()
        self.read_argument()

    def define(self, kind: str, operation: str) -> str:
        self.value_count += 1
        self.lines.append(f"%{self.value_count}:{kind} = {operation}")
        return f"%{self.value_count}"

    def new_label(self) -> str:
        self.label_count += 1
        return f"<{self.label_count}>"

    def place(self, label: str, facts: str = "") -> None:
        self.blocks.append(label)
        self.lines.append(f"{label}: {facts}")

    def jump_to_next(self, label: str, facts: str = "") -> None:
        self.lines.append(f"jump {label}")
        self.place(label, facts)

    def value(self) -> str:
        return self.chance.choice(self.values[-8:])

    def condition(self) -> str:
        bit = self.define("b32", f"and {self.value()}, {1 << self.chance.randrange(4)}:b32")
        return self.define("bool", f"ieq {bit}, 0:b32")

    def offset(self) -> str:
        """Up to 28 bytes, sometimes by way of a sum that wraps."""
        if self.chance.random() < 0.6:
            return self.chance.choice(["0:b32", "4:b32", "8:b32"])
        source = self.chance.choice([*self.counters, self.values[2], self.value()])
        index = self.define("b32", f"and {source}, 3:b32")
        if self.chance.random() < 0.3:
            index = self.define("b32", f"xor {index}, 0xffffffff:b32")
        index = self.define("b32", f"iadd {index}, 4:b32")
        return self.define("b32", f"shl {index}, 2:b32")

    def address(self, place: tuple[str, int], offset: str) -> str:
        if place[0] != "global":
            return f"_, {offset}"
        wide = self.define("b64", f"pack64 {offset}, 0:b32")
        return self.define("b64", f"iadd {self.pointer}, {wide}") + ", _"

    def access(self, place: tuple[str, int], address: str, stores: bool) -> None:
        kind = self.chance.choice(["b32"] * 8 + ["b32x2", "b32x3", "b32x4", "b16", "b8"])
        align = {"b8": 1, "b16": 2}.get(kind, 4)
        count = int(kind[4:] or 1)
        offset = self.chance.randrange(0, 20, align)
        facts = f"{{space={place[0]} object={place[1]} offset={offset} align={align}}}"
        if stores:
            self.lines.append(f"store {address}, {self.data(kind, count)} {facts}")
            return
        loaded = self.define(kind, f"load {address} {facts}")
        if count > 1 and self.control == "any" and self.chance.random() < 0.3:
            self.lines.append(f"store {self.pointer}, _, {loaded} {{space=global align=4}}")
        for i in self.chance.sample(range(count), self.chance.randint(1, count)):
            part = f"extract {loaded}, {i}" if count > 1 else f"zext {loaded}"
            self.values.append(loaded if kind == "b32" else self.define("b32", part))

    def data(self, kind: str, count: int) -> str:
        if count > 1:
            return self.define(kind, "vector " + ", ".join(self.value() for _ in range(count)))
        return self.value() if kind == "b32" else self.define(kind, f"trunc {self.value()}")

    def accesses(self) -> None:
        places = [self.chance.choice(self.places) for _ in range(2)]
        choices = [(place, self.address(place, self.offset())) for place in places]
        share_of_stores = self.chance.random() * (self.control == "any")
        for _ in range(self.chance.randint(1, 7)):
            self.access(*self.chance.choice(choices), self.chance.random() < share_of_stores)

    def read_argument(self) -> None:
        base, space = "_", "argument"
        if self.chance.random() < 0.5:
            base = self.define("b32x4", f"load 0:b64, _ {{space=constant {INVARIANT}}}")
            space = "buffer"
        facts = f"space={space} {INVARIANT} offset={self.chance.randrange(8, 64, 4)}"
        self.values.append(self.define("b32", f"load {base}, _ {{{facts}}}"))

    def arithmetic(self) -> None:
        op = self.chance.choice(["iadd", "xor", "imul", "isub"])
        self.values.append(self.define("b32", f"{op} {self.value()}, {self.value()}"))

    def synchronize(self) -> None:
        if self.chance.random() < 0.5:
            self.lines.append("barrier {scope=workgroup}")
            return
        self.values.append(self.define("b32", f"atomic {self.pointer}, _, {self.value()}, _ "
                                              "{space=global op=add atomic offset=8 align=4}"))

    def call(self) -> None:
        """The arguments come from a few old values, so that calls repeat and are invariant."""
        first, second = self.chance.choice(self.values[1:3]), self.values[3]
        arguments = self.define("b32x2", f"vector {first}, {second}")
        results = self.define("b32x2", f"call {arguments}, "
                                       f"callee{self.chance.randrange(len(self.callees))}")
        for i in self.chance.sample(range(2), self.chance.randint(0, 2)):
            self.values.append(self.define("b32", f"extract {results}, {i}"))

    def arm(self, label: str, join: str, depth: int) -> str:
        known = list(self.values)
        self.place(label)
        self.statements(depth - 1, self.chance.randint(0, 2))
        result = self.value()
        self.lines.append(f"jump {join}")
        self.values = known
        return result

    def choice(self, depth: int) -> None:
        then, otherwise, join = (self.new_label() for _ in range(3))
        has_else = self.chance.random() < 0.5
        targets = self.chance.sample([then, otherwise if has_else else join], 2)
        self.lines.append(f"branch {self.condition()}, {', '.join(targets)}")
        results = [] if has_else else [self.value()]
        results.append(self.arm(then, join, depth))
        if has_else:
            results.append(self.arm(otherwise, join, depth))
        self.place(join)
        self.values.append(self.define("b32", f"phi {', '.join(results)}"))

    def early_exit(self) -> None:
        rest = self.new_label()
        self.lines.append(f"branch {self.condition()}, {self.chance.choice(self.exits)}, {rest}")
        self.place(rest)

    def loop(self, depth: int) -> None:
        header, body, latch, after = (self.new_label() for _ in range(4))
        limit = f"{self.chance.randint(0, 4)}:b32"
        if self.chance.random() < 0.4:
            limit = self.define("b32", f"and {self.chance.choice(self.values)}, 3:b32")
        self.jump_to_next(header, self.chance.choice(["", "hint=unroll", "hint=dont_unroll"]))
        self.value_count += 1
        following = f"%{self.value_count}"
        counter = self.define("b32", f"phi 0:b32, {following}")
        self.values.append(counter)
        self.statements(0, self.chance.randint(0, 2), may_exit=False)
        known = list(self.values)
        self.lines.append(f"branch {self.define('bool', f'ult {counter}, {limit}')}, "
                          f"{body}, {after}")
        self.place(body)
        self.exits += [latch, after]
        self.counters.append(counter)
        self.statements(depth - 1, self.chance.randint(1, 4))
        del self.exits[-2:], self.counters[-1]
        self.jump_to_next(latch)
        self.lines += [f"{following}:b32 = iadd {counter}, 1:b32", f"jump {header}"]
        self.place(after)
        self.values = known

    def statements(self, depth: int, count: int, may_exit: bool = True) -> None:
        simple = [self.arithmetic] * 4 + [self.read_argument] * 2 + [self.early_exit] * may_exit
        simple += [self.accesses] * 4 * (self.control != "const")
        simple += [self.synchronize] * (self.control == "any")
        simple += [self.call] * 4 * bool(self.callees)
        for _ in range(count):
            if depth > 0 and self.chance.random() < 0.45:
                self.chance.choice([self.choice, self.choice, self.loop])(depth)
            else:
                self.chance.choice(simple)()

    def copy_object(self, place: tuple[str, int], outward: bool) -> None:
        far = 2 * OBJECT_BYTES if outward else 0
        for offset in range(0, OBJECT_BYTES, 16):
            ends = [(f"{self.pointer}, _", f"{{space=global offset={far + offset} align=4}}"),
                    ("_, _", f"{{space={place[0]} object={place[1]} offset={offset} align=4}}")]
            source, target = ends[::-1] if outward else ends
            data = self.define("b32x4", f"load {source[0]} {source[1]}")
            self.lines.append(f"store {target[0]}, {data} {target[1]}")

    def text(self, end: str) -> str:
        text = "\n".join([*self.lines, end, ""])
        for number, label in enumerate(self.blocks, 2):
            text = text.replace(label, f"block{number}")
        return text

    def callee(self, number: int) -> str:
        """One result passes through a variable of the callee's own."""
        own = f"{{space=private object={FIRST_FRAME_OBJECT + number} align=4}}"
        self.values += [self.define("b32", f"parameter {i}") for i in range(2)]
        parameter = self.values[-1]
        self.lines.append(f"store _, _, {self.values[-2]} {own}")
        self.statements(self.chance.randint(0, 1), 3)
        self.lines.append(f"store _, _, {self.values[-1]} {own}")
        self.jump_to_next(self.exits[0])
        result = self.define("b32", f"load _, _ {own}")
        results = self.define("b32x2", f"vector {result}, {parameter}")
        heading = f"callee{number} frame={number + 1} parameters=2 results=2\n"
        return heading + self.text(f"return {results}")

    def declare_callees(self, count: int) -> str:
        objects, bodies = "", ""
        for number in range(count):
            callee = Generator(self.chance.getrandbits(32))
            callee.control = self.chance.choice(["const", "pure", "any"])
            callee.places = self.chance.sample(self.places, 1)
            callee.callees = self.callees[:self.chance.randint(0, 1)]
            objects += f"object space=private size=4 align=4 frame={number + 1}\n"
            bodies += callee.callee(number)
            self.callees.append(callee)
        return objects + bodies

    def program(self, callee_count: int) -> str:
        callees = self.declare_callees(callee_count)
        objects = [place for place in self.places if place[1]]
        for place in objects:
            self.copy_object(place, outward=False)
        self.statements(3, 8)
        for i, value in enumerate(self.values[-8:]):
            self.lines.append(f"store {self.pointer}, _, {value} "
                              f"{{space=global offset={OBJECT_BYTES + 4 * i} align=4}}")
        self.jump_to_next(self.exits[0])
        for place in objects[:1]:
            self.copy_object(place, outward=True)
        return HEADER + callees + "entry\n" + self.text("return")
