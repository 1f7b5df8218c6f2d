/* List the instructions for the encoder, each in its shortest opcode. */
#include "backend/mir.h"

static bool is_literal(mir_operand operand)
{
    return operand.kind == ISA_CONSTANT && !isa_is_inline(ISA_F32, operand.value);
}

/* The short forms with a literal need a VGPR for their last source but that. */
static void choose_literal_form(struct mir_inst *inst)
{
    mir_operand *srcs = inst->isa.srcs, a = srcs[0], b = srcs[1];
    if (is_literal(srcs[2]) && (a.kind == ISA_VGPR || b.kind == ISA_VGPR)) {
        mir_set_op(inst, V_FMAAK_F32);
        if (b.kind == ISA_VGPR)
            return;
    } else if (srcs[2].kind == ISA_VGPR && (is_literal(a) || is_literal(b))) {
        mir_set_op(inst, V_FMAMK_F32);
        if (is_literal(b))
            return;
    } else {
        return;
    }
    srcs[0] = b;
    srcs[1] = a;
}

void mir_shorten_multiply_add(const struct isa_target *target, struct mir_inst *inst)
{
    const struct isa_inst *isa = &inst->isa;
    bool is_fused = isa->op == V_FMA_F32;
    if (isa->flags || isa->imm ||
        isa->srcs[0].modifiers | isa->srcs[1].modifiers | isa->srcs[2].modifiers ||
        (is_fused && !isa_has(target, ISA_VOP3_LITERAL)))
        return;
    if (isa->srcs[2].kind == ISA_VGPR && isa->srcs[2].value == isa->defs[0].value)
        mir_set_op(inst, is_fused ? V_FMAC_F32 : V_MAC_F32);
    else if (is_fused)
        choose_literal_form(inst);
}

static void shorten_move(struct isa_inst *inst)
{
    mir_operand source = inst->srcs[0];
    if (source.kind != ISA_CONSTANT || source.value + 0x8000 > UINT16_MAX ||
        isa_is_inline(ISA_B32, source.value))
        return;
    inst->op = S_MOVK_I32;
    inst->imm = (int32_t)(source.value & UINT16_MAX);
    inst->srcs[0] = MIR_NONE;
}

static bool is_vcc(const mir_operand *def)
{
    return (def->value & ~1U) == ISA_VCC && def->kind == ISA_SGPR;
}

/* Branches end their blocks. Each routine but the first is called. */
static bool *find_targets(const struct mir_function *function)
{
    bool *is_target = ARENA_NEW(&function->context->scratch, bool, function->block_count);
    mir_for_each_block (function, block)
        for (const struct mir_inst *inst = function->blocks[block].last;
             inst && mir_has(inst, ISA_BRANCH | ISA_ORDERED); inst = inst->previous)
            if (mir_has(inst, ISA_BRANCH))
                is_target[inst->isa.imm] = true;
    for (uint32_t i = 1; i < function->routine_count; i++)
        is_target[function->routines[i].first_block] = true;
    return is_target;
}

struct isa_kernel *mir_finish(struct mir_function *function)
{
    struct isa_kernel *kernel = function->kernel;
    struct arena *arena = &function->context->shader;
    const bool *is_target = find_targets(function);
    VECTOR(const struct isa_inst *) insts = {.capacity = 256};
    insts.items = ARENA_RAW(arena, const struct isa_inst *, insts.capacity);
    mir_for_each_block (function, block) {
        if (is_target[block])
            VECTOR_PUSH(arena, insts, &mir_new_control(function, LABEL, (int32_t)block)->isa);
        for (struct mir_inst *inst = function->blocks[block].first; inst; inst = inst->next) {
            if (inst->isa.op == V_FMA_F32 || inst->isa.op == V_MAD_F32)
                mir_shorten_multiply_add(function->target, inst);
            else if (inst->isa.op == S_MOV_B32)
                shorten_move(&inst->isa);
            if (is_vcc(&inst->isa.defs[0]) || is_vcc(&inst->isa.defs[1]))
                kernel->uses_vcc = true;
            VECTOR_PUSH(arena, insts, &inst->isa);
        }
    }
    kernel->insts = insts.items;
    kernel->inst_count = insts.count;
    kernel->label_count = function->block_count;
    if (function->options.annotate)
        mir_annotate(function);
    return kernel;
}
