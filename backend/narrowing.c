#include "backend/narrowing.h"

/* How far back in its block a condition's instruction is looked for. */
enum { REACH = 12 };

struct comparison {
    uint16_t plain, narrowing, inverse; /* the last narrows to the other lanes */
};

#define OPPOSITES(test, other)                       \
    {V_CMP_##test, V_CMPX_##test, V_CMPX_##other},   \
    {                                                \
        V_CMP_##other, V_CMPX_##other, V_CMPX_##test \
    }

static const struct comparison comparisons[] = {
    OPPOSITES(EQ_U32, NE_U32),  OPPOSITES(LT_U32, GE_U32),  OPPOSITES(LE_U32, GT_U32),
    OPPOSITES(LT_I32, GE_I32),  OPPOSITES(LE_I32, GT_I32),  OPPOSITES(LT_F32, NLT_F32),
    OPPOSITES(GT_F32, NGT_F32), OPPOSITES(LE_F32, NLE_F32), OPPOSITES(GE_F32, NGE_F32),
    OPPOSITES(EQ_F32, NEQ_F32), OPPOSITES(LG_F32, NLG_F32),
};

static const struct comparison *find_comparison(unsigned op)
{
    for (size_t i = 0; i < ARRAY_LENGTH(comparisons); i++)
        if (comparisons[i].plain == op || comparisons[i].narrowing == op)
            return &comparisons[i];
    return NULL;
}

/* The nearby instruction that wrote `mask`, under the same EXEC, at or before `inst`. */
static struct mir_inst *find_writer(struct mir_inst *inst, mir_operand mask)
{
    for (unsigned i = 0; inst && i < REACH && !mir_writes_exec(inst); i++, inst = inst->previous) {
        if (mir_same(inst->isa.defs[0], mask))
            return inst;
        if (!mir_is_temp(mask) && mir_writes(inst, mask))
            break;
    }
    return NULL;
}

/* Whether a comparison can read it later, and without SDWA. */
static bool is_plain_source(const struct mir_function *function, mir_operand source)
{
    if (source.modifiers & ~(ISA_NEG | ISA_ABS))
        return false;
    return mir_is_temp(source) ? !mir_temp(function, source.value)->is_mutable
                               : source.kind == ISA_CONSTANT;
}

/* Makes the comparison again, which leaves the old one dead. On gfx11 and gfx12, v_permlane may not
 * be the next VALU instruction after a v_cmpx; the few functions that have it do without. */
static struct mir_inst *as_cmpx(struct mir_function *function, const struct mir_block *block)
{
    if (!block->condition_dies || !isa_op_exists(function->target, V_CMPX_EQ_U32) ||
        (function->has_permlane && function->target->chip->generation >= ISA_GFX11))
        return NULL;
    const struct mir_inst *inst = find_writer(block->last, block->condition);
    const struct comparison *comparison = inst ? find_comparison(inst->isa.op) : NULL;
    if (!comparison || !is_plain_source(function, inst->isa.srcs[0]) ||
        !is_plain_source(function, inst->isa.srcs[1]))
        return NULL;
    struct mir_inst *narrowing =
        mir_new_inst(function, block->negated ? comparison->inverse : comparison->narrowing,
                     MIR_NONE, inst->isa.srcs[0], inst->isa.srcs[1]);
    narrowing->position = inst->position;
    return narrowing;
}

void mir_narrow_exec(struct mir_function *function, struct mir_block *block, mir_operand saved)
{
    mir_operand exec = mir_exec(function);
    struct mir_inst *narrowing = as_cmpx(function, block);
    enum isa_op both = block->negated ? MIR_MASK_OP(function, S_AND_NOT0_SAVEEXEC)
                                      : MIR_MASK_OP(function, S_AND_SAVEEXEC);
    if (!narrowing && mir_is_temp(saved) && isa_op_exists(function->target, both)) {
        block->save =
            mir_append(block, mir_new_inst(function, both, saved, block->condition, MIR_NONE));
        return;
    }
    if (mir_is_temp(saved))
        block->save = mir_append(
            block, mir_new_inst(function, MIR_MASK_OP(function, S_MOV), saved, exec, MIR_NONE));
    enum isa_op op =
        block->negated ? MIR_MASK_OP(function, S_AND_NOT1) : MIR_MASK_OP(function, S_AND);
    mir_append(block,
               narrowing ? narrowing : mir_new_inst(function, op, exec, exec, block->condition));
}

bool mir_invert_narrowing(const struct mir_function *function, struct mir_block *block)
{
    const enum isa_op pairs[][2] = {
        {MIR_MASK_OP(function, S_AND), MIR_MASK_OP(function, S_AND_NOT1)},
        {MIR_MASK_OP(function, S_AND_SAVEEXEC), MIR_MASK_OP(function, S_AND_NOT0_SAVEEXEC)},
    };
    struct mir_inst *inst = block->last;
    if (!inst || !mir_writes_exec(inst))
        return false;
    enum isa_op inverse = ISA_NO_OP;
    if (mir_has(inst, ISA_VALU))
        inverse = find_comparison(inst->isa.op)->inverse;
    for (size_t i = 0; i < ARRAY_LENGTH(pairs); i++)
        if (inst->isa.op == pairs[i][0] || inst->isa.op == pairs[i][1])
            inverse = pairs[i][inst->isa.op == pairs[i][0]];
    if (inverse == ISA_NO_OP || !isa_op_exists(function->target, inverse))
        return false;
    mir_set_op(inst, inverse);
    return true;
}

void mir_drop_save(const struct mir_function *function, struct mir_block *block)
{
    struct mir_inst *save = block->save;
    block->save = NULL;
    if (!mir_has(save, ISA_WRITES_EXEC)) {
        mir_remove(block, save);
        return;
    }
    bool negated = save->isa.op != MIR_MASK_OP(function, S_AND_SAVEEXEC);
    mir_set_op(save, negated ? MIR_MASK_OP(function, S_AND_NOT1) : MIR_MASK_OP(function, S_AND));
    save->isa.srcs[1] = save->isa.srcs[0];
    save->isa.defs[0] = save->isa.srcs[0] = mir_exec(function);
}

/* A comparison gives 0 in the lanes that are inactive. */
static bool lacks_inactive_lanes(const struct mir_inst *reader, unsigned source)
{
    const struct mir_inst *writer = find_writer(reader->previous, reader->isa.srcs[source]);
    return writer && find_comparison(writer->isa.op);
}

void mir_shorten_narrowing(const struct mir_function *function, struct mir_block *block)
{
    struct mir_inst *last = block->last, *logic = last ? last->previous : NULL;
    enum isa_op and = MIR_MASK_OP(function, S_AND);
    if (!block->condition_dies || !logic || last->isa.op != and ||
        !mir_is_exec(last->isa.defs[0]) || !mir_same(logic->isa.defs[0], last->isa.srcs[1]))
        return;
    bool is_and = logic->isa.op == and;
    if ((is_and || logic->isa.op == MIR_MASK_OP(function, S_AND_NOT1)) &&
        (lacks_inactive_lanes(logic, 0) || (is_and && lacks_inactive_lanes(logic, 1)))) {
        logic->isa.defs[0] = mir_exec(function);
        mir_remove(block, last);
    }
}
