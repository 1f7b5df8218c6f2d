"""Takes expressions such as `iadd(shl(x, 2), 4)` through the builder, and spells its answer alike.

The inputs are x, y, z (b32), X, Y (b64), h, g (b16), b (b8) and p, q (bool). A result's type or a
constant's follows a dot where it cannot be inferred, as in `zext.b64(x)` and `const.b16(1)`.
`aux` is written as the last argument. A constant is an integer, or a float of its type.
"""

import ast
import re
import struct

from . import MODULE, ir_tool

INPUTS = {"x": "b32", "y": "b32", "z": "b32", "X": "b64", "Y": "b64", "h": "b16", "g": "b16",
          "b": "b8", "p": "bool", "q": "bool"}
WIDTHS = {"bool": 1, "b8": 8, "b16": 16, "b32": 32, "b64": 64}
FLOAT_CODES = {"b16": "e", "b32": "f", "b64": "d"}
COMPARISONS = "ieq ine ult ule slt sle feq fne flt fle fordered inverse_ballot"
RESULT_TYPES = {
    **dict.fromkeys(COMPARISONS.split(), "bool"),
    **dict.fromkeys("high32 bit_count lowest_bit ballot local_id lane_id fexponent".split(), "b32"),
    **dict.fromkeys("float_to_sint float_to_uint lanes_below".split(), "b32"),
    "pack64": "b64",
    "fconvert_rtz": "b16",
}
TYPE_CHANGES = "zext sext trunc fconvert sint_to_float uint_to_float".split()
HAS_AUX = ("local_id", "quad_swizzle")
B32_SECOND = ("shl", "lshr", "ashr", "fldexp")
ACCESS = "{space=global align=8}"


class Writer:
    """Flattens expressions into the lines of one block."""

    def __init__(self, flags: str) -> None:
        self.flags = flags
        self.lines: list[str] = []
        self.inputs = {name: self.load(index, kind)
                       for index, (name, kind) in enumerate(INPUTS.items())}

    def add(self, kind: str, operation: str) -> str:
        self.lines.append(f"%{len(self.lines)}:{kind} = {operation}")
        return f"%{len(self.lines) - 1}"

    def load(self, index: int, kind: str) -> str:
        value = self.add("b32" if kind == "bool" else kind, f"load {index}:b64, _ {ACCESS}")
        return self.add(kind, f"fordered {value}, {value}") if kind == "bool" else value

    def value(self, node: ast.expr, kind: str) -> tuple[str, str]:
        """The value and its type, which for a bare constant is `kind`."""
        if isinstance(node, ast.Name):
            if node.id == "undef":
                return f"undef:{kind}", kind
            return self.inputs[node.id], INPUTS[node.id]
        if isinstance(node, ast.Call):
            return self.call(node)
        number = ast.literal_eval(node)
        if isinstance(number, float):
            number = int.from_bytes(struct.pack("<" + FLOAT_CODES[kind], number), "little")
        return f"{number % 2 ** WIDTHS[kind]}:{kind}", kind

    def call(self, node: ast.Call) -> tuple[str, str]:
        op, _, result = ast.unparse(node.func).replace("_.", ".").rstrip("_").partition(".")
        if op == "const":
            return self.value(node.args[0], result)
        nodes = node.args[:-1] if op in HAS_AUX else node.args
        known = {i: self.value(arg, "") for i, arg in enumerate(nodes) if is_typed(arg)}
        kind = next((known[i][1] for i in known if (i, op) != (0, "select")), "b32")
        values = [known.get(i) or self.value(arg, "b32" if i and op in B32_SECOND else kind)
                  for i, arg in enumerate(nodes)]
        texts = [text for text, _ in values] + [ast.unparse(arg) for arg in node.args[len(nodes):]]
        result = result or RESULT_TYPES.get(op, kind)
        return self.add(result, f"{op} {', '.join(texts)} {self.flags}"), result

    def output(self, expression: str) -> None:
        # Some operations are named like Python's keywords.
        node = ast.parse(re.sub(r"\b(and|or|not)\(", r"\1_(", expression), mode="eval").body
        value, kind = self.value(node, "b32")
        if kind == "bool":
            value = self.add("b32", f"select {value}, 0xb001:b32, 0xb000:b32")
        self.lines.append(f"store 0:b64, _, {value} {ACCESS}")


def is_typed(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) or (isinstance(node, ast.Name) and node.id != "undef")


def spell_constant(text: str) -> str:
    bits = text.partition(":")[0]
    return bits if bits == "undef" else str(int(bits, 0))


def spell(op: str, kind: str, args: list[str]) -> str:
    """Undoes the forms in which inputs arrive and outputs leave."""
    names = list(INPUTS)
    if op == "load":
        return names[int(args[0])]
    if op == "fordered" and args[0] in ("p", "q"):
        return args[0]
    if op == "extract":
        return f"high32({args[0]})" if args[1] == "1" else f"trunc.b32({args[0]})"
    if op in ("pack64", "vector"):
        whole = args[1].removeprefix("high32(")[:-1]
        if args == [f"trunc.b32({whole})", f"high32({whole})"]:
            return whole
        if args[0].isdigit() and args[1].isdigit():
            return str(int(args[0]) + (int(args[1]) << 32))
        op = "pack64"
    if op == "select" and args[1:] in (["45057", "45056"], ["45056", "45057"]):
        return args[0] if args[1] == "45057" else f"not({args[0]})"
    return f"{op}{'.' + kind if op in TYPE_CHANGES else ''}({', '.join(args)})"


def build(expressions: list[str], module: str = "optimize", flags: str = "") -> list[str]:
    """What the builder makes of each. Constants come back as unsigned decimal numbers."""
    writer = Writer(flags)
    for expression in expressions:
        writer.output(expression)
    text = "\n".join([f"{MODULE} {module}", "block1:", *writer.lines, "return"])
    spelt, outputs = {"_": "_"}, []
    pattern = r"^    (?:(%\d+):(bool|b\d+)\w* = )?(\w+)((?:,? (?:[%\d_]|undef)[\w:]*)*)"
    for name, kind, op, rest in re.findall(pattern, ir_tool("rebuild", text=text), re.MULTILINE):
        args = [spelt.get(arg) or spell_constant(arg) for arg in rest.replace(",", " ").split()]
        if op == "store":
            outputs.append({"45057": "true", "45056": "false"}.get(args[2], args[2]))
        elif name:
            spelt[name] = spell(op, kind, args)
    return outputs
