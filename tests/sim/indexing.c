/* Registers chosen at run time: the movrel instructions, and GCN's VGPR indexing mode.
 *
 * The instruction is copied with its true registers, so the checks and the ALU need not know. The
 * copies form a ring, long enough that none is reused while a hazard history holds it. */
#include "machine.h"

enum { INDEXED_COPIES = 2 * HISTORY, INDEX_RESULT_BIT = 1 << 3 };

static void displace(struct wave *wave, struct operand *operand, uint32_t index)
{
    unsigned scalar_end = wave->generation <= GFX9 ? FLAT_SCRATCH : VCC;
    unsigned end = is_vgpr(operand) ? REGISTERS : scalar_end;
    if (operand->kind != REGISTER || (uint64_t)operand->reg + index + operand->dwords > end)
        report(wave->machine, "register-count", "index %u leads out of the register file", index);
    operand->reg = (uint16_t)(operand->reg + index);
}

static void apply_index_mode(struct wave *wave, struct instruction *copy)
{
    unsigned index = field(wave->sgprs[M0], 0, 8), enabled = field(wave->sgprs[M0], 12, 4);
    for (unsigned i = 0; i < 3; i++) {
        if (enabled >> i & 1 && is_vgpr(&copy->source[i])) {
            displace(wave, &copy->source[i], index);
            copy->high[i].reg = copy->source[i].reg;
        }
    }
    if (enabled & INDEX_RESULT_BIT && is_vgpr(&copy->result))
        displace(wave, &copy->result, index);
}

const struct instruction *apply_indexing(struct wave *wave, const struct instruction *instruction)
{
    struct wave_storage *storage = &wave->storage;
    if (!storage->indexed)
        storage->indexed = allocate(wave->machine, INDEXED_COPIES * sizeof *storage->indexed);
    struct instruction *copy = &storage->indexed[wave->indexed_count++ % INDEXED_COPIES];
    *copy = *instruction;
    if (copy->classes & INDEXES_SOURCE)
        displace(wave, &copy->source[0], wave->sgprs[M0]);
    if (copy->classes & INDEXES_RESULT)
        displace(wave, &copy->result, wave->sgprs[M0]);
    if (copy->classes & VALU && wave->mode & MODE_GPR_INDEX)
        apply_index_mode(wave, copy);
    collect_registers(copy);
    check_register_counts(wave->machine, copy);
    return copy;
}
