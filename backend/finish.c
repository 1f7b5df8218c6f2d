/* List the instructions for the encoder, each in its shortest opcode. */
#include "backend/mir.h"

static bool has_modifiers(const struct isa_inst *inst)
{
    return inst->flags || inst->imm || inst->srcs[0].modifiers || inst->srcs[1].modifiers ||
           inst->srcs[2].modifiers;
}

static void shorten(const struct isa_target *target, struct isa_inst *inst)
{
    mir_operand source = inst->srcs[0];
    if (inst->op == S_MOV_B32 && source.kind == ISA_CONSTANT &&
        source.value + 0x8000 <= UINT16_MAX && !isa_is_inline(ISA_B32, source.value)) {
        *inst = (struct isa_inst){S_MOVK_I32, .imm = (int32_t)(source.value & UINT16_MAX),
                                  .defs = {inst->defs[0]}};
    } else if (inst->op == V_FMA_F32 && mir_same(inst->defs[0], inst->srcs[2]) &&
               !has_modifiers(inst) && isa_op_exists(target, V_FMAC_F32)) {
        inst->op = V_FMAC_F32;
    } else if (inst->op == V_MAD_F32 && mir_same(inst->defs[0], inst->srcs[2]) &&
               !has_modifiers(inst)) {
        inst->op = V_MAC_F32;
    }
}

static bool writes_vcc(const struct mir_inst *inst)
{
    return mir_writes(inst, mir_register(ISA_SGPR, ISA_VCC, 2));
}

struct isa_kernel *mir_finish(struct mir_function *function)
{
    struct isa_kernel *kernel = function->kernel;
    struct arena *arena = &function->context->shader;
    bool *is_target = ARENA_NEW(&function->context->scratch, bool, function->block_count);
    uint32_t count = 0;
    mir_for_each_block (function, block) {
        mir_for_each_inst (&function->blocks[block], inst) {
            count++;
            if (mir_has(inst, ISA_BRANCH) || inst->isa.op == CALL)
                is_target[inst->isa.imm] = true;
        }
    }
    kernel->insts = ARENA_RAW(arena, const struct isa_inst *, count + function->block_count);
    kernel->label_count = function->block_count;
    mir_for_each_block (function, block) {
        if (is_target[block])
            kernel->insts[kernel->inst_count++] =
                &mir_new_control(function, LABEL, (int32_t)block)->isa;
        mir_for_each_inst (&function->blocks[block], inst) {
            shorten(function->target, &inst->isa);
            kernel->uses_vcc |= writes_vcc(inst);
            kernel->insts[kernel->inst_count++] = &inst->isa;
        }
    }
    if (function->options.annotate)
        mir_annotate(function);
    return kernel;
}
