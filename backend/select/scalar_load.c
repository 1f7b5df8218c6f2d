/* Loads through the scalar cache. No store or fence ever reaches that cache, so it serves only
 * memory that nothing writes during the dispatch. */
#include "backend/select/selector.h"

enum { MAX_SCALAR_OFFSET = (1 << 20) - 256, ARGUMENT_PADDING = 64 };

/* From an address, then through a descriptor. */
static const uint16_t narrow_loads[2][2] = {{S_LOAD_U8, S_LOAD_U16},
                                            {S_BUFFER_LOAD_U8, S_BUFFER_LOAD_U16}};
static const uint16_t loads[2][MIR_MAX_DWORDS + 1] = {
    {[1] = S_LOAD_B32, S_LOAD_B64, S_LOAD_B96, S_LOAD_B128, [8] = S_LOAD_B256, [16] = S_LOAD_B512},
    {[1] = S_BUFFER_LOAD_B32,
     S_BUFFER_LOAD_B64,
     S_BUFFER_LOAD_B96,
     S_BUFFER_LOAD_B128,
     [8] = S_BUFFER_LOAD_B256,
     [16] = S_BUFFER_LOAD_B512},
};

bool is_scalar_load(const struct selector *s, const struct ir_inst *inst)
{
    const struct ir_access *access = ir_access(s->ir, inst);
    if (inst->flags & IR_DIVERGENT || !(access->flags & IR_INVARIANT) ||
        access->flags & (IR_VOLATILE | IR_ATOMIC))
        return false;
    /* The scalar unit adds the parts of an offset before it checks the range, and may wrap. */
    if (s->module->robust && access->space == IR_SPACE_BUFFER && inst->args[1])
        return false;
    if (access->space == IR_SPACE_WORKGROUP || access->offset_bytes < 0 ||
        access->offset_bytes > MAX_SCALAR_OFFSET)
        return false;
    if (inst->type != IR_B32 && isa_op_exists(s->target, S_LOAD_U8))
        return inst->type == IR_B8 || (access->align_bytes >= 2 && access->offset_bytes % 2 == 0);
    /* The hardware drops the low two bits of each part of the address, not of their sum. */
    if (inst->type == IR_B32)
        return access->align_bytes >= 4 && access->offset_bytes % 4 == 0;
    /* A narrow value can be cut out of its dword if its place there is known. */
    return access->space != IR_SPACE_GLOBAL && !inst->args[1];
}

/* Sizes are powers of two. Reading too much is harmless within the padded arguments, and through a
 * descriptor, which checks the range. */
static unsigned piece_dwords(const struct selector *s, const struct ir_inst *inst,
                             uint32_t offset_bytes, unsigned wanted)
{
    if (wanted == 3 && isa_op_exists(s->target, S_LOAD_B96))
        return wanted;
    unsigned below = 1U << highest_bit(wanted), above = 2 * below;
    if (below == wanted || wanted - below < below / 2)
        return below;
    enum ir_space space = ir_access(s->ir, inst)->space;
    uint32_t end = round_up(ir_argument_bytes(&s->module->interface), ARGUMENT_PADDING);
    bool padded = space == IR_SPACE_ARGUMENT && !inst->args[1] && offset_bytes + 4 * above <= end;
    return padded || space == IR_SPACE_BUFFER ? above : below;
}

static mir_operand scalar_base(struct selector *s, const struct ir_inst *inst)
{
    enum ir_space space = ir_access(s->ir, inst)->space;
    if (space == IR_SPACE_ARGUMENT)
        return argument_base(s);
    return to_sgprs(s, parts_of(s, inst->args[0]), space == IR_SPACE_BUFFER ? 4 : 2);
}

static mir_operand scalar_offset(struct selector *s, const struct ir_inst *inst)
{
    return inst->args[1] ? to_sgprs(s, parts_of(s, inst->args[1]), 1) : MIR_NONE;
}

static struct mir_inst *emit_load(struct selector *s, enum isa_op op, mir_operand data,
                                  mir_operand base, mir_operand offset, uint32_t constant)
{
    if (offset.kind && constant && isa_has(s->target, ISA_SMEM_ONE_OFFSET)) {
        offset = salu(s, S_ADD_U32, offset, mir_constant(constant));
        constant = 0;
    }
    struct mir_inst *load = emit(s, op, data, base, offset);
    load->isa.imm = (int32_t)constant;
    return load;
}

static void load_narrow(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    const struct ir_access *access = ir_access(s->ir, inst);
    mir_operand base = scalar_base(s, inst), offset = scalar_offset(s, inst);
    enum isa_op op = narrow_loads[access->space == IR_SPACE_BUFFER][inst->type - IR_B8];
    *out = new_sgprs(s, 1);
    mir_add_memory(s->mir, emit_load(s, op, *out, base, offset, (uint32_t)access->offset_bytes),
                   ir_locate(s->module, s->ir, inst));
}

void select_scalar_load(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    if (inst->type != IR_B32 && isa_op_exists(s->target, S_LOAD_U8)) {
        load_narrow(s, inst, out);
        return;
    }
    const struct ir_access *access = ir_access(s->ir, inst);
    mir_operand base = scalar_base(s, inst);
    mir_operand offset = scalar_offset(s, inst);
    uint32_t offset_bytes = (uint32_t)access->offset_bytes;
    struct ir_location location = ir_location_of(s->module, access, false);
    location.base = inst->args[0];
    location.offset = inst->args[1];
    for (unsigned done = 0; done < inst->components;) {
        uint32_t start = (offset_bytes & ~3U) + 4 * done;
        unsigned dwords = piece_dwords(s, inst, start, inst->components - done);
        mir_operand data = new_sgprs(s, dwords);
        enum isa_op op = loads[access->space == IR_SPACE_BUFFER][dwords];
        struct mir_inst *load = emit_load(s, op, data, base, offset, start);
        mir_add_memory(s->mir, load, part_of_location(location, 4 * done, 4 * dwords));
        unsigned end = min_u32(done + dwords, inst->components);
        for (data.dwords = 1; done < end; data.value++)
            out[done++] = data;
    }
    if (inst->type != IR_B32)
        *out = salu(s, S_BFE_U32, *out,
                    mir_constant(offset_bytes % 4 * 8 | ir_type_bits(inst->type) << 16));
}
