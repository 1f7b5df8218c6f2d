/* The text of machine IR. A temporary is %s7 or %v7, a run of them %v7..9. A bar marks the members
 * of a bundle, and memory operands follow the semicolon. */
#include "backend/mir.h"

static void print_operand(const struct mir_function *function, mir_operand operand,
                          struct text *out)
{
    static const char *const files[MIR_FILE_COUNT] = {"s", "v", "w", "s_slot", "v_slot"};
    text_print(out, "%s%s", operand.modifiers & ISA_NEG ? "-" : "",
               operand.modifiers & ISA_ABS ? "|" : "");
    if (!operand.kind)
        text_print(out, "none");
    else if (operand.kind == ISA_CONSTANT)
        text_print(out, operand.value < 10 ? "%u" : "0x%x", operand.value);
    else if (mir_is_exec(operand))
        text_print(out, "exec");
    else if (mir_is_temp(operand))
        text_print(out, "%%%s%u", files[mir_temp(function, operand.value)->file], operand.value);
    else
        text_print(out, "%c%u", operand.kind == ISA_SGPR ? 's' : 'v', operand.value);
    if (mir_is_register(operand) && !mir_is_exec(operand) && operand.dwords > 1)
        text_print(out, "..%u", operand.value + operand.dwords - 1);
    text_print(out, "%s", operand.modifiers & ISA_ABS ? "|" : "");
}

static void print_operands(const struct mir_function *function, const mir_operand *operands,
                           uint32_t count, struct text *out)
{
    while (count && !operands[count - 1].kind)
        count--;
    for (uint32_t i = 0; i < count; i++) {
        text_print(out, "%s", i ? ", " : "");
        print_operand(function, operands[i], out);
    }
}

static void print_traffic(unsigned traffic, struct text *out)
{
    static const char *const names[] = {"loads", "stores", "lds", "scalar-loads", "atomics"};
    for (unsigned i = 0; i < ARRAY_LENGTH(names); i++)
        if (traffic >> i & 1)
            text_print(out, " %s", names[i]);
}

static void print_with_temps(const struct mir_function *function, const struct mir_block *block,
                             const struct mir_inst *inst, struct text *out)
{
    static const char *const pseudo_ops[] = {"copy",     "phi",     "input",
                                             "argument", "barrier", "fence"};
    static const char *const flags[] = {"clamp", "glc", "slc", "dlc", "dpp", "bound_ctrl"};
    const struct isa_inst *isa = &inst->isa;
    print_operands(function, isa->defs, ISA_MAX_DEFS, out);
    text_print(out, "%s%s ", isa->defs[0].kind ? " = " : "",
               isa->op < ISA_OP_COUNT ? isa_op_name(function->target, isa->op)
                                      : pseudo_ops[isa->op - MIR_COPY]);
    if (mir_is_phi(inst))
        print_operands(function, inst->incoming, block->predecessor_count, out);
    print_operands(function, isa->srcs, ISA_MAX_SRCS, out);
    if (isa->address_count)
        text_print(out, " + ");
    print_operands(function, isa->addresses, isa->address_count, out);
    if (isa->op == MIR_FENCE)
        print_traffic((unsigned)isa->imm, out);
    else if (isa->imm)
        text_print(out, " imm:%d", isa->imm);
    for (unsigned i = 0; i < ARRAY_LENGTH(flags); i++)
        if (isa->flags >> i & 1)
            text_print(out, " %s", flags[i]);
}

static void print_classes(const struct mir_inst *inst, struct text *out)
{
    static const struct {
        uint32_t property;
        const char *name;
    } classes[] = {
        {ISA_SMEM, "smem"},          {ISA_VMEM, "vmem"},       {ISA_DS, "ds"},
        {ISA_VALU, "valu"},          {ISA_LDS_DMA, "lds-dma"}, {ISA_MAY_LOAD, "may-load"},
        {ISA_MAY_STORE, "may-store"}};
    text_print(out, " ;");
    for (unsigned i = 0; i < ARRAY_LENGTH(classes); i++)
        if (mir_has(inst, classes[i].property))
            text_print(out, " %s", classes[i].name);
}

static void print_location(const struct ir_location *location, struct text *out)
{
    text_print(out, " (");
    if (location->access.space != IR_SPACE_NONE) {
        text_print(out, "%s ",
                   location->access.atomic_op ? "update"
                   : location->writes         ? "store"
                                              : "load");
        if (location->size_bytes)
            text_print(out, "%u bytes ", location->size_bytes);
    }
    ir_print_access(out, &location->access);
    text_print(out, ")");
}

void mir_print_inst(const struct mir_function *function, const struct mir_block *block,
                    const struct mir_inst *inst, struct text *out)
{
    if (function->has_registers && inst->isa.op < ISA_OP_COUNT)
        isa_print_inst(function->target, &inst->isa, out);
    else
        print_with_temps(function, block, inst, out);
    if (inst->memory_count)
        print_classes(inst, out);
    for (unsigned i = 0; i < inst->memory_count; i++)
        print_location(&inst->memory[i], out);
}

static void print_edges(const char *kind, uint32_t first, uint32_t second, struct text *out)
{
    if (first)
        text_print(out, " %s b%u", kind, first);
    if (second)
        text_print(out, ", b%u", second);
}

void mir_print(const struct mir_function *function, struct text *out)
{
    mir_for_each_block (function, index) {
        const struct mir_block *block = &function->blocks[index];
        if (block->unreachable)
            continue;
        text_print(out, "b%u:%s", index, block->is_gate ? " gate" : "");
        print_edges("loop", block->loop, 0, out);
        print_edges("lanes", block->successors[0], block->successors[1], out);
        print_edges("wave", block->next, block->taken, out);
        text_print(out, "\n");
        mir_for_each_inst (block, inst) {
            bool in_bundle = inst->bundled || (inst->previous && inst->previous->bundled);
            text_print(out, in_bundle ? "  | " : "    ");
            mir_print_inst(function, block, inst, out);
            text_print(out, "\n");
        }
    }
}
