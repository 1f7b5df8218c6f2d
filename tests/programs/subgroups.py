"""Operations across the lanes of a subgroup. Values arrive with a row for each subgroup."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from .arithmetic import Evaluate, signed
from .tree import BOOL, INTEGERS, U32, U64, Lanes, Operation, Type

SUBGROUP = "%u32_3"
CLUSTER_SIZES = (1, 2, 4, 8, 16, 32, 64)
#: The function that combines two lanes, and whether it takes them as signed.
COMBINERS: dict[str, tuple[Any, bool]] = {
    "IAdd": (np.add, False), "IMul": (np.multiply, False),
    "UMin": (np.minimum, False), "UMax": (np.maximum, False),
    "SMin": (np.minimum, True), "SMax": (np.maximum, True),
    "BitwiseAnd": (np.bitwise_and, False), "BitwiseOr": (np.bitwise_or, False),
    "BitwiseXor": (np.bitwise_xor, False), "LogicalAnd": (np.logical_and, False),
    "LogicalOr": (np.logical_or, False), "LogicalXor": (np.logical_xor, False)}


def lane_numbers(active: Lanes) -> Lanes:
    return np.broadcast_to(np.arange(active.shape[1]), active.shape)


def first_value(active: Lanes, x: Lanes) -> Lanes:
    return np.take_along_axis(x, active.argmax(axis=1, keepdims=True), axis=1)


def in_all_lanes(active: Lanes, condition: Lanes) -> Any:
    return (condition | ~active).all(axis=1, keepdims=True)


def to_word(bits: Lanes) -> Any:
    return (bits.astype(np.uint64) << lane_numbers(bits).astype(np.uint64)).sum(1, keepdims=True)


def ballot(active: Lanes, condition: Lanes) -> Any:
    return to_word(active & condition)


def identity(function: Any, dtype: np.dtype[Any]) -> Any:
    if function in (np.minimum, np.maximum):
        return dtype.type(np.iinfo(dtype).max if function is np.minimum else np.iinfo(dtype).min)
    return np.array(function.identity).astype(dtype)


def combined(name: str, mode: str, cluster: int | None = None) -> Evaluate:
    function, is_signed = COMBINERS[name]

    def evaluate(active: Lanes, x: Lanes) -> Any:
        x = signed(x) if is_signed else x
        neutral = identity(function, x.dtype)
        rows = np.where(active, x, neutral).reshape(-1, cluster or x.shape[1])
        scan = function.accumulate(rows, axis=1, dtype=x.dtype)
        if mode == "ExclusiveScan":
            return np.insert(scan[:, :-1], 0, neutral, axis=1)
        if mode == "InclusiveScan":
            return scan
        return np.repeat(scan[:, -1], rows.shape[1]).reshape(x.shape)
    return evaluate


def collective(name: str, result: Type, operands: tuple[Type, ...], words: str, evaluate: Evaluate,
               *, uniform: bool = False, before: str = "") -> Operation:
    """`words` follow the scope. The opcode is `name`, up to any dot."""
    template = (f"{before}{{r}} = OpGroupNonUniform{name.partition('.')[0]} %{result.name} "
                f"{SUBGROUP} {words}")
    return Operation(name, result, operands, template, evaluate, None, True, uniform)


def clustered(name: str, kind: Type, size: int) -> Operation:
    operation = collective(f"{name}.Cluster{size}", kind, (kind,),
                           f"ClusteredReduce {{0}} %u32_{size}", combined(name, "Reduce", size))
    return replace(operation, defined=lambda active, x: np.array(size <= active.shape[1]))


def reductions(kind: Type) -> Iterator[Operation]:
    for name in COMBINERS:
        if name.startswith("Logical") == (kind is BOOL):
            for mode in "Reduce", "InclusiveScan", "ExclusiveScan":
                yield collective(f"{name}.{mode}", kind, (kind,), f"{mode} {{0}}",
                                 combined(name, mode), uniform=mode == "Reduce")
            for size in CLUSTER_SIZES:
                yield clustered(name, kind, size)


def permutation(name: str, kind: Type, operand: str, source_text: str,
                source: Callable[..., Any]) -> Operation:
    """Reads another lane. What an inactive one gives is undefined, so it is replaced by zero."""
    def evaluate(active: Lanes, x: Lanes, *index: Lanes) -> Lanes:
        lanes = source(lane_numbers(active), *(i.astype(np.int64) for i in index))
        wrapped = lanes % active.shape[1]
        present = (lanes == wrapped) & np.take_along_axis(active, wrapped, axis=1)
        return np.where(present, np.take_along_axis(x, wrapped, axis=1), np.zeros_like(x))

    template = f"""\
{{r}}_read = OpGroupNonUniform{name.partition('.')[0]} %{kind.name} {SUBGROUP} {{0}} {operand}
{{r}}_lane = OpLoad %u32 %SubgroupLocalInvocationId
{{r}}_size = OpLoad %u32 %SubgroupSize
{source_text}
{{r}}_exists = OpULessThan %bool {{r}}_from {{r}}_size
{{r}}_safe = OpSelect %u32 {{r}}_exists {{r}}_from %u32_0
{{r}}_all = OpGroupNonUniformBallot %vec4_u32 {SUBGROUP} %bool_1
{{r}}_active = OpGroupNonUniformBallotBitExtract %bool {SUBGROUP} {{r}}_all {{r}}_safe
{{r}}_present = OpLogicalAnd %bool {{r}}_exists {{r}}_active
{{r}} = OpSelect %{kind.name} {{r}}_present {{r}}_read %{kind.name}_0"""
    operands = (kind, U32) if operand == "{1}" else (kind,)
    return Operation(name, kind, operands, template, evaluate, collective=True)


def needs_uniform(operation: Operation, index: int) -> Operation:
    return replace(operation, uniform_operand=index,
                   defined=lambda active, *x: x[index] == first_value(active, x[index]))


def permutations(kind: Type) -> Iterator[Operation]:
    absolute = "{r}_from = OpCopyObject %u32 {1}"
    yield permutation("Shuffle", kind, "{1}", absolute, lambda lane, index: index)
    broadcast = permutation("Broadcast", kind, "{1}", absolute, lambda lane, index: index)
    yield replace(needs_uniform(broadcast, 1), uniform_result=True)
    relative: dict[str, tuple[str, Evaluate]] = {
        "Xor": ("BitwiseXor", np.bitwise_xor), "Up": ("ISub", np.subtract),
        "Down": ("IAdd", np.add)}
    for name, (opcode, function) in relative.items():
        yield permutation(f"Shuffle{name}", kind, "{1}",
                          f"{{r}}_from = Op{opcode} %u32 {{r}}_lane {{1}}", function)
    yield from (quad_swap(kind, direction) for direction in range(3))
    quad = permutation("QuadBroadcast", kind, "{1}",
                       "{r}_quad = OpBitwiseAnd %u32 {r}_lane %u32_252\n"
                       "{r}_from = OpIAdd %u32 {r}_quad {1}", lambda lane, i: (lane & ~3) + i)
    yield replace(quad, uniform_operand=1,
                  defined=lambda active, x, i: (i == first_value(active, i)) & (i < 4))
    yield collective("BroadcastFirst", kind, (kind,), "{0}", first_value, uniform=True)
    yield collective("AllEqual", BOOL, (kind,), "{0}",
                     lambda active, x: in_all_lanes(active, x == first_value(active, x)),
                     uniform=True)


def quad_swap(kind: Type, direction: int) -> Operation:
    return permutation(f"QuadSwap.{direction}", kind, f"%u32_{direction}",
                       f"{{r}}_from = OpBitwiseXor %u32 {{r}}_lane %u32_{direction + 1}",
                       lambda lane: lane ^ direction + 1)


BALLOT = f"{{r}}_bits = OpGroupNonUniformBallot %vec4_u32 {SUBGROUP} {{0}}\n"
WORD_TO_BITS = ("{r}_halves = OpBitcast %vec2_u32 {0}\n"
                "{r}_bits = OpCompositeConstruct %vec4_u32 {r}_halves %u32_0 %u32_0\n")
BITS_TO_WORD = ("{r}_halves = OpVectorShuffle %vec2_u32 {r}_bits {r}_bits 0 1\n"
                "{r} = OpBitcast %u64 {r}_halves")


def ballot_readers(kind: Type) -> Iterator[Operation]:
    """These take a bool and read its ballot, or take any 64 bits as a ballot."""
    def bits(active: Lanes, x: Lanes) -> Any:
        """Indexed by subgroup, reading lane and bit."""
        words = np.broadcast_to(ballot(active, x), x.shape) if kind is BOOL else x
        return words[..., None] >> np.arange(active.shape[1], dtype=np.uint64) & np.uint64(1)

    def count(counted: Callable[..., Any]) -> Evaluate:
        def evaluate(active: Lanes, x: Lanes) -> Any:
            lanes = np.arange(active.shape[1])
            return (bits(active, x) * counted(lanes, lanes[:, None])).sum(axis=2)
        return evaluate

    before = BALLOT if kind is BOOL else WORD_TO_BITS
    modes: dict[str, Evaluate] = {"Reduce": lambda bit, lane: True, "InclusiveScan": np.less_equal,
                                  "ExclusiveScan": np.less}
    for mode, counted in modes.items():
        yield collective(f"BallotBitCount.{mode}", U32, (kind,), f"{mode} {{r}}_bits",
                         count(counted), uniform=kind is BOOL and mode == "Reduce", before=before)
    searches: dict[str, Evaluate] = {
        "LSB": lambda active, x: bits(active, x).argmax(axis=2),
        "MSB": lambda active, x: active.shape[1] - 1 - bits(active, x)[..., ::-1].argmax(axis=2)}
    for end, search in searches.items():
        operation = collective(f"BallotFind{end}", U32, (kind,), "{r}_bits", search,
                               uniform=kind is BOOL, before=before)
        yield replace(operation, defined=lambda active, x: bits(active, x).any(axis=2))
    extract = collective(
        "BallotBitExtract", BOOL, (kind, U32), "{r}_bits {1}", before=before,
        evaluate=lambda active, x, index: np.take_along_axis(
            bits(active, x), index[..., None] % active.shape[1], axis=2)[..., 0])
    yield replace(extract, defined=lambda active, x, index: index < active.shape[1])


def lane_mask(name: str, relation: Evaluate) -> Operation:
    def evaluate(active: Lanes) -> Any:
        lanes = np.arange(active.shape[1])
        return to_word(relation(lanes, lanes[:, None])).T
    return Operation(f"{name}Mask", U64, (),
                     f"{{r}}_bits = OpLoad %vec4_u32 %Subgroup{name}Mask\n{BITS_TO_WORD}",
                     evaluate, collective=True)


def votes() -> Iterator[Operation]:
    yield collective("Elect", BOOL, (), "",
                     lambda active: lane_numbers(active) == active.argmax(axis=1, keepdims=True))
    yield collective("All", BOOL, (BOOL,), "{0}", in_all_lanes, uniform=True)
    yield collective("Any", BOOL, (BOOL,), "{0}", lambda active, x: ~in_all_lanes(active, ~x),
                     uniform=True)
    yield Operation("Ballot", U64, (BOOL,), BALLOT + BITS_TO_WORD, ballot, collective=True,
                    uniform_result=True)
    yield needs_uniform(collective(
        "InverseBallot", BOOL, (U64,), "{r}_bits",
        lambda active, x: x >> lane_numbers(active).astype(np.uint64) & np.uint64(1),
        before=WORD_TO_BITS), 0)
    relations: dict[str, Evaluate] = {"Eq": np.equal, "Lt": np.less, "Le": np.less_equal,
                                      "Gt": np.greater, "Ge": np.greater_equal}
    for name, relation in relations.items():
        yield lane_mask(name, relation)


def operations() -> Iterator[Operation]:
    for kind in (BOOL, *INTEGERS):
        yield from reductions(kind)
        yield from permutations(kind)
    yield from votes()
    yield from ballot_readers(BOOL)
    yield from ballot_readers(U64)


COLLECTIVES = tuple(operations())
