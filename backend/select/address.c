#include "backend/select/address.h"

enum { BUFFER_OFFSET_RANGE = 1 << 12, LDS_OFFSET_RANGE = 1 << 16, RECENT_SUMS = 16 };
enum { MAX_SUM_DEPTH = 3, MAX_SCALAR_TERMS = 1 << MAX_SUM_DEPTH };

/* The accesses of a block tend to need the same few sums. */
struct address_sum {
    mir_operand terms[4], sum[2];
    uint32_t block;
};

/* If it returns false, the caller must fill in the sum. */
static bool recall_sum(struct selector *s, const mir_operand terms[4], struct address_sum **found)
{
    if (!s->address_sums)
        s->address_sums = ARENA_NEW(s->arena, struct address_sum, RECENT_SUMS);
    uint32_t hash = (terms[0].value + terms[2].value * 0x10001U) * 0x9e3779b1U;
    struct address_sum *recent = *found = &s->address_sums[hash / (UINT32_MAX / RECENT_SUMS + 1)];
    if (recent->block == s->block && !memcmp(recent->terms, terms, sizeof recent->terms))
        return true;
    recent->block = s->block;
    memcpy(recent->terms, terms, sizeof recent->terms);
    return false;
}

static void add_to_base(struct selector *s, mir_operand *base, mir_operand low, mir_operand high)
{
    mir_operand terms[4] = {base[0], base[1], low, high};
    struct address_sum *recent = NULL;
    if (!recall_sum(s, terms, &recent))
        integer64_op(s, IR_iadd, terms, terms + 2, recent->sum);
    memcpy(base, recent->sum, sizeof recent->sum);
}

/* The terms of a 64-bit sum: some in SGPRs, and at most one of 32 bits in a VGPR. */
struct global_terms {
    const mir_operand *scalars[MAX_SCALAR_TERMS];
    unsigned scalar_count;
    mir_operand vector;
};

static bool find_terms(struct selector *s, ir_value value, struct global_terms *terms,
                       unsigned depth)
{
    const mir_operand *parts = parts_of(s, value);
    if (!is_vgpr(parts[0]) && !is_vgpr(parts[1])) {
        terms->scalars[terms->scalar_count++] = parts;
        return true;
    }
    if (mir_is_constant(parts[1], 0) && !terms->vector.kind) {
        terms->vector = parts[0];
        return true;
    }
    const struct ir_inst *sum = source_of(s, value);
    return depth && sum->op == IR_iadd && find_terms(s, sum->args[0], terms, depth - 1) &&
           find_terms(s, sum->args[1], terms, depth - 1);
}

/* A uniform base plus a 32-bit offset is an addressing mode of its own. */
static void match_global(struct selector *s, ir_value base, struct address *address)
{
    struct global_terms terms = {.scalar_count = 0};
    if (address->offset.kind || !find_terms(s, base, &terms, MAX_SUM_DEPTH) ||
        !terms.scalar_count) {
        memcpy(address->base, parts_of(s, base), 2 * sizeof(mir_operand));
        return;
    }
    address->offset = terms.vector;
    memcpy(address->base, terms.scalars[0], 2 * sizeof(mir_operand));
    for (unsigned i = 1; i < terms.scalar_count; i++)
        add_to_base(s, address->base, terms.scalars[i][0], terms.scalars[i][1]);
}

/* A descriptor must be the same for all lanes. If it is not, each lane uses the address in its own.
 */
static void match_buffer(struct selector *s, ir_value descriptor, struct address *address)
{
    const mir_operand *parts = parts_of(s, descriptor);
    if (is_uniform(s, descriptor) || s->module->robust) { /* then the IR has made it uniform */
        address->path = PATH_BUFFER;
        split(to_sgprs(s, parts, 4), address->base);
        return;
    }
    address->base[0] = parts[0];
    address->base[1] = valu(s, V_BFE_I32, parts[1], mir_constant(0), mir_constant(16));
}

struct address address_of(struct selector *s, const struct ir_inst *inst)
{
    const struct ir_access *access = ir_access(s->ir, inst);
    struct address address = {PATH_GLOBAL, access, ir_locate(s->module, s->ir, inst),
                              .constant = access->offset_bytes};
    if (inst->args[1])
        address.offset = operand_of(s, inst->args[1]);
    if (address.offset.kind == ISA_CONSTANT) {
        address.constant += address.offset.value;
        address.offset = MIR_NONE;
    }
    switch (access->space) {
    case IR_SPACE_ARGUMENT: split(argument_base(s), address.base); break;
    case IR_SPACE_BUFFER: match_buffer(s, inst->args[0], &address); break;
    case IR_SPACE_WORKGROUP:
        address.path = PATH_LDS;
        address.constant += s->object_offsets[access->object];
        break;
    case IR_SPACE_PRIVATE:
        address.path = isa_has(s->target, ISA_ARCHITECTED_SCRATCH) ? PATH_SCRATCH : PATH_BUFFER;
        address.constant += s->object_offsets[access->object];
        break;
    default: match_global(s, inst->args[0], &address); break;
    }
    return address;
}

static mir_operand plus(struct selector *s, mir_operand offset, uint32_t excess)
{
    if (!excess)
        return offset;
    if (!offset.kind)
        return mir_constant(excess);
    struct address_sum *recent = NULL;
    if (!recall_sum(s, (mir_operand[4]){offset, [2] = mir_constant(excess)}, &recent))
        recent->sum[0] = integer_op(s, IR_iadd, offset, mir_constant(excess));
    return recent->sum[0];
}

/* An offset that is out of range must not wrap back into it. */
static mir_operand saturating_plus(struct selector *s, mir_operand offset, uint32_t excess)
{
    if (excess && offset.kind)
        offset = integer_op(s, IR_umin, offset, mir_constant(~excess));
    return plus(s, offset, excess);
}

/* The operands that hold an address, in the places that isa/inst.h gives them. */
struct address_operands {
    mir_operand base, vector, scalar;
    int32_t immediate;
};

static struct address_operands buffer_operands(struct selector *s, const struct address *address,
                                               uint32_t constant)
{
    uint32_t immediate = address->no_immediate ? 0 : constant % BUFFER_OFFSET_RANGE;
    struct address_operands operands = {.immediate = (int32_t)immediate};
    uint32_t excess = constant - immediate;
    bool is_private = address->access->space == IR_SPACE_PRIVATE;
    operands.base = is_private ? mir_scratch_descriptor(s->mir) : to_sgprs(s, address->base, 4);
    /* Scratch interleaves the lanes' dwords before the scalar offset is added. Nor do all chips
     * include that offset when they check the range. */
    if (is_private || s->module->robust) {
        mir_operand offset = is_private ? plus(s, address->offset, excess)
                                        : saturating_plus(s, address->offset, excess);
        operands.vector = offset.kind ? to_vgprs(s, &offset, 1) : MIR_NONE;
        return operands;
    }
    operands.vector = is_vgpr(address->offset) ? address->offset : MIR_NONE;
    mir_operand scalar = plus(s, is_vgpr(address->offset) ? MIR_NONE : address->offset, excess);
    operands.scalar = scalar.kind ? to_sgprs(s, &scalar, 1) : MIR_NONE;
    return operands;
}

static struct address_operands global_operands(struct selector *s, const struct address *address,
                                               int64_t constant)
{
    bool flat = isa_has(s->target, ISA_FLAT_FOR_GLOBAL);
    /* The immediate is signed, so one sum serves the addresses on both sides of it. */
    uint32_t half =
        address->no_immediate || flat ? 0 : 1U << (s->target->chip->global_offset_bits - 1);
    struct address_operands operands = {
        .immediate = half ? (int32_t)(((uint32_t)constant + half) % (2 * half) - half) : 0};
    uint64_t excess = (uint64_t)(constant - operands.immediate);
    mir_operand base[2] = {address->base[0], address->base[1]}, offset = address->offset;
    bool scalar_base = !flat && !is_vgpr(base[0]) && !is_vgpr(base[1]);
    if (scalar_base && !offset.kind && excess <= UINT32_MAX)
        offset = mir_constant((uint32_t)excess);
    else if (excess)
        add_to_base(s, base, mir_constant((uint32_t)excess),
                    mir_constant((uint32_t)(excess >> 32)));
    if (scalar_base) {
        offset = offset.kind ? offset : mir_constant(0);
        operands.base = to_sgprs(s, base, 2);
        operands.vector = to_vgprs(s, &offset, 1);
        return operands;
    }
    if (offset.kind)
        add_to_base(s, base, offset, mir_constant(0));
    operands.vector = to_vgprs(s, base, 2);
    return operands;
}

static struct address_operands scratch_operands(struct selector *s, const struct address *address,
                                                uint32_t constant)
{
    uint32_t immediate = constant % (1U << (s->target->chip->global_offset_bits - 1));
    struct address_operands operands = {.immediate = (int32_t)immediate};
    mir_operand offset = plus(s, address->offset, constant - immediate);
    if (is_vgpr(offset))
        operands.vector = offset;
    else if (offset.kind)
        operands.base = to_sgprs(s, &offset, 1);
    return operands;
}

static struct address_operands lds_operands(struct selector *s, const struct address *address,
                                            uint32_t constant)
{
    uint32_t immediate = constant < LDS_OFFSET_RANGE && !address->no_immediate ? constant : 0;
    mir_operand offset = plus(s, address->offset, constant - immediate);
    offset = offset.kind ? offset : mir_constant(0);
    return (struct address_operands){.vector = to_vgprs(s, &offset, 1),
                                     .immediate = (int32_t)immediate};
}

static struct address_operands operands_for(struct selector *s, const struct address *address,
                                            int64_t constant)
{
    switch (address->path) {
    case PATH_BUFFER: return buffer_operands(s, address, (uint32_t)constant);
    case PATH_GLOBAL: return global_operands(s, address, constant);
    case PATH_SCRATCH: return scratch_operands(s, address, (uint32_t)constant);
    default: return lds_operands(s, address, (uint32_t)constant);
    }
}

struct mir_inst *emit_access(struct selector *s, const struct address *address, uint32_t skip_bytes,
                             uint32_t size_bytes, enum isa_op op, mir_operand def, mir_operand data)
{
    struct address_operands operands = operands_for(s, address, address->constant + skip_bytes);
    struct mir_inst *inst;
    if (address->path == PATH_LDS) {
        inst = emit(s, op, def, operands.vector, data);
    } else {
        inst = emit(s, op, def, operands.base, operands.vector);
        inst->isa.srcs[2] = data;
        inst->isa.srcs[3] = operands.scalar;
    }
    inst->isa.imm = operands.immediate;
    mir_add_memory(s->mir, inst, part_of_location(address->location, skip_bytes, size_bytes));
    return inst;
}
