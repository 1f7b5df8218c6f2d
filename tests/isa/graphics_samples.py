"""Sample instructions, as in samples.py, for images, interpolation and exports."""

from collections.abc import Iterator
from typing import Any

from .spelling import Sample, policies, spell
from .tool import NONE, Flag, Format, Inst, Operand, Row, Target, sgpr, vgpr

# In the order of enum isa_dimension: coordinates, and axes that have gradients.
DIMENSIONS = {"1D": (1, 1), "2D": (2, 2), "3D": (3, 3), "CUBE": (3, 2), "1D_ARRAY": (2, 1),
              "2D_ARRAY": (3, 2), "2D_MSAA": (3, 2), "2D_MSAA_ARRAY": (4, 2)}
EXPORT_TARGETS = {0: "mrt0", 7: "mrt7", 8: "mrtz", 9: "null", 10: "invalid_target_10", 12: "pos0",
                  15: "pos3", 16: "pos4", 20: "prim", 21: "dual_src_blend0",
                  22: "dual_src_blend1", 23: "invalid_target_23", 32: "param0", 63: "param31"}
PACKED, DONE, VALID_MASK = 1 << 6, 1 << 7, 1 << 8


def address_dwords(row: Row, dimension: str) -> int:
    """Going by the mnemonic, so that the row's own count is put to the test."""
    coordinates, axes = DIMENSIONS[dimension]
    suffixes = row.mnemonic.split("_")[2:]
    extras = sum(suffix in ("o", "b", "c", "l", "cl", "mip") for suffix in suffixes)
    return coordinates + extras + (2 * axes if "d" in suffixes else 0)


def image_sample(target: Target, row: Row, dimension: str = "2D", dmask: int = 1, flags: int = 0,
                 policy: str = "", first_data: int = 7, addresses: tuple[Operand, ...] = (),
                 descriptors: tuple[int, int] = (8, 20), returns: bool = True) -> Sample:
    has_sampler = any(word in row.mnemonic for word in ("sample", "gather", "get_lod"))
    channels = 4 if "gather" in row.mnemonic else dmask.bit_count()
    data = vgpr(first_data, channels + bool(flags & Flag.TFE))
    run = vgpr(addresses[0].value if addresses else 40, address_dwords(row, dimension))
    is_run = all(x.value == run.value + i for i, x in enumerate(addresses))
    image, sampler = sgpr(descriptors[0], 8), sgpr(descriptors[1], 4) if has_sampler else NONE
    stores = "store" in row.mnemonic or "atomic" in row.mnemonic
    inst = Inst(row.name, (data if row.results and returns else NONE,),
                (image, NONE if addresses else run, data if stores else NONE, sampler),
                dmask | list(DIMENSIONS).index(dimension) << 4, flags, addresses=addresses)

    if target.major >= 12 and run.dwords > 1 and not addresses:
        singles = min(run.dwords - 1, 3)
        addresses = (*(vgpr(run.value + i) for i in range(singles)),
                     vgpr(run.value + singles, run.dwords - singles))
    is_listed = addresses and (target.major >= 12 or not is_run)
    address = f"[{', '.join(map(spell, addresses))}]" if is_listed else spell(run)
    operands = [spell(data), address, spell(image), *([spell(sampler)] if has_sampler else [])]
    is_layered = dimension == "CUBE" or dimension.endswith("ARRAY")
    return Sample(inst, f"{row.mnemonic} {', '.join(operands)} dmask:{dmask}"
                        f"{f' dim:{dimension}' if target.major > 9 else ''}"
                        f"{'' if has_sampler or target.major >= 12 else ' unorm'}{policy}"
                        f"{' tfe' if flags & Flag.TFE else ''}"
                        f"{' da' if target.major <= 9 and is_layered else ''}")


def scattered_addresses(target: Target, row: Row, dimension: str) -> list[tuple[Operand, ...]]:
    count = address_dwords(row, dimension)
    if not 2 <= count <= (4 if target.major >= 12 else 5):
        return []
    lists = [(255, 3, 3, 128, 0), *([(9, 10, 11, 12, 13)] if target.major > 9 else [])]
    return [tuple(map(vgpr, numbers[:count])) for numbers in lists]


def image_samples(target: Target, row: Row) -> Iterator[Sample]:
    is_atomic = "atomic" in row.mnemonic
    takes_sample_index = is_atomic or row.mnemonic in ("image_load", "image_store")
    masks: tuple[int, ...] = (1, 2, 4, 8, 5) if "gather" in row.mnemonic else (1, 2, 5, 14, 15)
    if is_atomic:
        masks = (3, 15, 5, 7) if "cmpswap" in row.mnemonic else (1, 3, 2, 7)
    for returns in (True, False) if is_atomic else (True,):
        loaded = vgpr(0) if row.results and returns else NONE
        stored = vgpr(0) if is_atomic or not row.results else NONE
        variants: list[dict[str, Any]] = [
            {"flags": flags, "policy": policy}
            for flags, policy in policies(target, is_atomic, loaded, stored)]
        plain: dict[str, Any] = {**variants[0], "dmask": masks[0], "returns": returns}
        variants += [{"dmask": dmask, "first_data": 252} for dmask in masks]
        variants += [{"descriptors": x} for x in ((0, 96), (92, 0), (4, 4), (2, 4), (8, 6))]
        if stored == NONE:
            variants += [{"flags": Flag.TFE, "dmask": dmask} for dmask in masks]
        for dimension in DIMENSIONS:
            if "MSAA" not in dimension or takes_sample_index:
                variants += [{"dimension": dimension, "addresses": addresses}
                             for addresses in ((), *scattered_addresses(target, row, dimension))]
        yield from (image_sample(target, row, **{**plain, **variant}) for variant in variants)


def attributes() -> Iterator[tuple[int, str]]:
    for slot, channel in ((0, 0), (1, 1), (18, 2), (31, 3)):
        yield slot << 2 | channel, f"attr{slot}.{'xyzw'[channel]}"


def vintrp_samples(_: Target, row: Row) -> Iterator[Sample]:
    for result, (imm, attribute) in zip(map(vgpr, (0, 5, 130, 255)), attributes()):
        if row.name == "V_INTERP_MOV_F32":
            for number, parameter in enumerate(("p10", "p20", "p0", "p3")):
                yield Sample(Inst(row.name, (result,), (), imm | number << 8),
                             f"{row.mnemonic} {spell(result)}, {parameter}, {attribute}")
            continue
        for source in (vgpr(1), vgpr(254), sgpr(1)):
            srcs = (source, NONE, result) if row.name == "V_INTERP_P2_F32" else (source,)
            yield Sample(Inst(row.name, (result,), srcs, imm),
                         f"{row.mnemonic}_e32 {spell(result)}, {spell(source)}, {attribute}")


def vinterp_samples(_: Target, row: Row) -> Iterator[Sample]:
    for wait, operands in ((0, (0, 1, 2, 1)), (7, (255, 254, 253, 252)), (2, (9, 128, 0, 77))):
        result, *srcs = map(vgpr, operands)
        for second in (srcs[1], sgpr(2)):
            inst = Inst(row.name, (result,), (srcs[0], second, srcs[2]), wait)
            yield Sample(inst, f"{row.mnemonic} {', '.join(map(spell, (result, *inst.srcs)))}"
                               f" wait_exp:{wait}")


def ldsdir_samples(target: Target, row: Row) -> Iterator[Sample]:
    for result, wait, (imm, attribute) in zip((0, 5, 255, 1), (0, 6, 15, 1), attributes()):
        for waits_for_vmem in (0, 1):
            waits = f"wait_vdst:{wait}" + " wait_vm_vsrc:0" * waits_for_vmem
            if target.major >= 12:
                waits = f"wait_va_vdst:{wait} wait_vm_vsrc:{1 - waits_for_vmem}"
            inst = Inst(row.name, (vgpr(result),), (), imm | wait << 8 | waits_for_vmem << 12)
            yield Sample(inst, f"{row.mnemonic} v{result}, {attribute} {waits}")


def export_sample(target: Target, number: int, srcs: tuple[Operand, ...], flags: int) -> Sample:
    written = flags if target.major < 11 else flags & DONE
    channels = [srcs[i // 2] for i in range(4)] if written & PACKED else srcs
    words = [word for word, flag in (("done", DONE), ("compr", PACKED), ("vm", VALID_MASK))
             if written & flag]
    return Sample(Inst("EXP", (), srcs, number | flags),
                  f"exp {EXPORT_TARGETS[number]} {', '.join(map(spell, channels))} "
                  + " ".join(words))


def export_samples(target: Target, _: Row) -> Iterator[Sample]:
    registers = (vgpr(1), vgpr(255), vgpr(0), vgpr(130))
    yield from (export_sample(target, number, registers, 0) for number in EXPORT_TARGETS)
    yield export_sample(target, 0, (sgpr(0), NONE, NONE, NONE), 0)
    for enabled in range(16):
        srcs = tuple(x if enabled >> i & 1 else NONE for i, x in enumerate(registers))
        choices = [0, DONE, VALID_MASK] + [PACKED, PACKED | DONE | VALID_MASK] * (enabled < 4)
        yield from (export_sample(target, 1 << 3, srcs, flags) for flags in choices)


GRAPHICS_SAMPLERS = {Format.MIMG: image_samples, Format.VINTRP: vintrp_samples,
                     Format.VINTERP: vinterp_samples, Format.LDSDIR: ldsdir_samples,
                     Format.EXP: export_samples}
