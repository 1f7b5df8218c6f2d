/* One instruction in LLVM's assembly syntax. Every VALU mnemonic that has several encodings names
 * the one that our encoder takes, so the assembler has no choice to make. An illegal instruction is
 * printed as well as it can be, for error messages. */
#include "isa/dual.h"
#include "isa/layout.h"
#include "isa/printer.h"
#include "isa/vector_form.h"
#include "support/context.h"

static const char *special_sgpr_name(const struct isa_operand *operand)
{
    switch (operand->value) {
    case ISA_VCC: return operand->dwords == 2 ? "vcc" : "vcc_lo";
    case ISA_VCC + 1: return "vcc_hi";
    case ISA_TTMP0 + 7: return "ttmp7";
    case ISA_TTMP0 + 9: return "ttmp9";
    case ISA_M0: return "m0";
    case ISA_NULL: return "null";
    case ISA_EXEC: return operand->dwords == 2 ? "exec" : "exec_lo";
    case ISA_EXEC + 1: return "exec_hi";
    default: return NULL;
    }
}

static void print_register(const struct printer *printer, const struct isa_operand *operand,
                           unsigned type)
{
    bool is_vgpr = operand->kind == ISA_VGPR;
    char bank = is_vgpr ? 'v' : 's';
    const char *special = is_vgpr ? NULL : special_sgpr_name(operand);
    if (special)
        put(printer, special);
    else if (operand->dwords > 1)
        text_print(printer->out, "%c[%u:%u]", bank, operand->value,
                   operand->value + operand->dwords - 1);
    else
        text_print(printer->out, "%c%u", bank, operand->value);
    if (is_vgpr && type_is_half(type) && printer->target->chip->generation >= ISA_GFX11)
        put(printer, (operand->modifiers & ISA_PART) == ISA_WORD1 ? ".h" : ".l");
}

/* The assembler would take some literals for inline constants of another type: a double's high half
 * for a small integer, a 16-bit integer for a float, and a pair for one of its halves. */
static void print_literal(const struct printer *printer, uint32_t value, enum isa_data data)
{
    bool is_ambiguous = (data == ISA_F64 && isa_is_inline(ISA_B64, value)) ||
                        (data == ISA_I16 && isa_is_inline(ISA_F16, value)) ||
                        ((data == ISA_I16X2 || data == ISA_F16X2) &&
                         (isa_is_inline(ISA_B32, value) || isa_is_inline(ISA_F16, value)));
    text_print(printer->out, is_ambiguous ? "lit(0x%x)" : "0x%x", value);
}

static void print_constant(const struct printer *printer, uint32_t value, enum isa_data data)
{
    static const char *const floats[] = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                         "-2.0", "4.0",  "-4.0", "0.15915494"};
    int source = (int)isa_constant_source(data, value);
    if (source == SOURCE_LITERAL)
        print_literal(printer, value, data);
    else if (source >= SOURCE_FIRST_FLOAT)
        put(printer, floats[source - SOURCE_FIRST_FLOAT]);
    else
        text_print(printer->out, "%d",
                   source <= SOURCE_MAX_INTEGER ? source - SOURCE_ZERO
                                                : SOURCE_MAX_INTEGER - source);
}

void isa_print_operand(struct printer *printer, const struct isa_operand *operand, unsigned type)
{
    /* A pair's negation follows the operands. */
    bool neg = operand->modifiers & ISA_NEG && type_data(type) != ISA_F16X2,
         abs = operand->modifiers & ISA_ABS;
    /* A minus sign next to a constant would be read as part of it. */
    bool spells_neg = neg && !abs && operand->kind == ISA_CONSTANT;
    bool extends = operand->modifiers & ISA_SEXT;
    begin_operand(printer);
    put(printer, spells_neg ? "neg(" : neg ? "-" : extends ? "sext(" : "");
    put(printer, abs ? "|" : "");
    if (operand->kind == ISA_NONE)
        put(printer, "off");
    else if (operand->kind == ISA_CONSTANT && type & TYPE_LITERAL)
        print_literal(printer, operand->value, type_data(type));
    else if (operand->kind == ISA_CONSTANT)
        print_constant(printer, operand->value, type_data(type));
    else
        print_register(printer, operand, type);
    put(printer, abs ? "|" : spells_neg || extends ? ")" : "");
}

static void print_waitcnt(const struct printer *printer)
{
    const struct isa_chip *chip = printer->target->chip;
    struct isa_wait_counts counts = isa_wait_counts(printer->target, printer->inst->imm);
    if (isa_waitcnt(printer->target, counts.vmcnt, counts.lgkmcnt, counts.expcnt) !=
        printer->inst->imm) {
        text_print(printer->out, " 0x%x", (uint16_t)printer->inst->imm);
        return;
    }
    if (counts.vmcnt < chip->max_vmcnt)
        text_print(printer->out, " vmcnt(%u)", counts.vmcnt);
    if (counts.expcnt < ISA_MAX_EXPCNT)
        text_print(printer->out, " expcnt(%u)", counts.expcnt);
    if (counts.lgkmcnt < chip->max_lgkmcnt ||
        (counts.vmcnt == chip->max_vmcnt && counts.expcnt == ISA_MAX_EXPCNT))
        text_print(printer->out, " lgkmcnt(%u)", counts.lgkmcnt);
}

static void print_delay(const struct printer *printer)
{
    static const char *const causes[] = {"NO_DEP",        "VALU_DEP_1",    "VALU_DEP_2",
                                         "VALU_DEP_3",    "VALU_DEP_4",    "TRANS32_DEP_1",
                                         "TRANS32_DEP_2", "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1",
                                         "SALU_CYCLE_1",  "SALU_CYCLE_2",  "SALU_CYCLE_3"};
    static const char *const skips[] = {"SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"};
    unsigned bits = (uint16_t)printer->inst->imm;
    unsigned first = bits & 0xf, skip = bits >> 4 & 7, second = bits >> 7;
    if (first >= ARRAY_LENGTH(causes) || skip >= ARRAY_LENGTH(skips) ||
        second >= ARRAY_LENGTH(causes)) {
        text_print(printer->out, " 0x%x", bits);
        return;
    }
    text_print(printer->out, " instid0(%s)", causes[first]);
    if (skip || second)
        text_print(printer->out, " | instskip(%s) | instid1(%s)", skips[skip], causes[second]);
}

static void print_immediate(struct printer *printer)
{
    unsigned bits = (uint16_t)printer->inst->imm;
    begin_operand(printer);
    text_print(printer->out, bits < 10 ? "%u" : "0x%x", bits);
}

static void print_sopp(struct printer *printer)
{
    const struct isa_inst *inst = printer->inst;
    if (isa_ops[inst->op].properties & ISA_BRANCH)
        text_print(printer->out, " .L%d", inst->imm);
    else if (inst->op == S_WAITCNT)
        print_waitcnt(printer);
    else if (inst->op == S_SENDMSG && inst->imm == ISA_GS_ALLOC_REQ &&
             printer->target->chip->generation > ISA_GFX8)
        put(printer, " sendmsg(MSG_GS_ALLOC_REQ)");
    else if (inst->op == S_BARRIER_WAIT)
        text_print(printer->out, " %d", WORKGROUP_BARRIER);
    else if (inst->op == S_DELAY_ALU)
        print_delay(printer);
    else if (!(isa_ops[inst->op].properties & ISA_NO_IMMEDIATE))
        print_immediate(printer);
}

static void print_sopk(struct printer *printer)
{
    static const struct isa_operand null = {.kind = ISA_SGPR, .dwords = 1, .value = ISA_NULL};
    isa_print_operand(printer, printer->row->results[0] ? &printer->inst->defs[0] : &null, ISA_B32);
    print_immediate(printer);
}

static void print_scalar(struct printer *printer)
{
    print_typed(printer, &printer->inst->defs[0], printer->row->results[0]);
    for (unsigned i = 0; i < 2; i++)
        print_typed(printer, &printer->inst->srcs[i], printer->row->sources[i]);
    if (printer->inst->op == S_SENDMSG_RTN_B64)
        print_immediate(printer);
    else if (printer->inst->op == S_BARRIER_SIGNAL)
        text_print(printer->out, " %d", WORKGROUP_BARRIER);
}

static void print_dpp(const struct printer *printer)
{
    struct isa_dpp_fields dpp = isa_dpp_fields(printer->inst);
    const struct isa_dpp_pattern *pattern = isa_dpp_pattern(printer->target, dpp.control);
    unsigned control = dpp.control;
    if (!pattern)
        text_print(printer->out, " dpp_ctrl:0x%x", control);
    else if (pattern->first == ISA_DPP_QUAD_PERM)
        text_print(printer->out, " %s:[%u,%u,%u,%u]", pattern->name, control & 3, control >> 2 & 3,
                   control >> 4 & 3, control >> 6);
    else if (pattern->numbered)
        text_print(printer->out, " %s:%u", pattern->name, control & 0xf);
    else
        text_print(printer->out, " %s", pattern->name);
    text_print(printer->out, " row_mask:0x%x bank_mask:0x%x", dpp.row_mask, dpp.bank_mask);
    put(printer, printer->inst->flags & ISA_BOUND_CTRL ? " bound_ctrl:1" : "");
}

static const char *encoding_suffix(const struct printer *printer,
                                   const struct isa_vector_form *form)
{
    if (printer->inst->flags & ISA_DPP)
        return form->is_vop3 ? "_e64_dpp" : "_dpp";
    if (form->is_sdwa)
        return "_sdwa";
    if (is_always_long(isa_opcode(printer->target, form->op).format) ||
        isa_ops[form->op].properties & ISA_NO_VOP3)
        return "";
    return form->is_vop3 ? "_e64" : "_e32";
}

static void print_pair_negations(const struct printer *printer)
{
    const struct isa_operand *srcs = printer->inst->srcs;
    if (!((srcs[0].modifiers | srcs[1].modifiers | srcs[2].modifiers) & ISA_NEG))
        return;
    for (unsigned half = 0; half < 2; half++) {
        put(printer, half ? " neg_hi:" : " neg_lo:");
        for (unsigned i = 0; i < 3 && printer->row->sources[i]; i++)
            text_print(printer->out, "%c%d", i ? ',' : '[', srcs[i].modifiers & ISA_NEG);
        put(printer, "]");
    }
}

static unsigned sources_naming(const struct isa_inst *inst, unsigned word)
{
    unsigned sources = 0;
    for (unsigned i = 0; i < 3; i++)
        sources |= (unsigned)((inst->srcs[i].modifiers & ISA_PART) == word) << i;
    return sources;
}

/* A bit for each source. */
static void print_bits(const struct printer *printer, const char *name, unsigned bits,
                       const char *end)
{
    for (unsigned i = 0; i < 3 && printer->row->sources[i]; i++)
        text_print(printer->out, "%s%u", i ? "," : name, bits >> i & 1);
    put(printer, end);
}

static void print_op_sel(const struct printer *printer)
{
    const struct isa_inst *inst = printer->inst;
    unsigned low = sources_naming(inst, ISA_WORD0), high = sources_naming(inst, ISA_WORD1);
    bool is_vop3p = isa_opcode(printer->target, inst->op).format == FORMAT_VOP3P;
    if (high && (is_vop3p || printer->target->chip->generation < ISA_GFX11))
        print_bits(printer, " op_sel:[", high, is_vop3p ? "]" : ",0]");
    if (isa_mixes_widths(inst->op) ? low | high : low)
        print_bits(printer, " op_sel_hi:[", isa_mixes_widths(inst->op) ? low | high : ~low, "]");
    if (isa_signed_sources(printer->target, inst->op))
        print_bits(printer, " neg_lo:[", isa_signed_sources(printer->target, inst->op), "]");
}

static void print_sdwa(const struct printer *printer)
{
    static const char *const selects[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                          "WORD_0", "WORD_1", "DWORD"};
    const struct isa_inst *inst = printer->inst;
    if (inst->defs[0].kind == ISA_VGPR)
        text_print(printer->out, " dst_sel:%s dst_unused:UNUSED_%s",
                   selects[isa_sdwa_select(isa_output(inst))],
                   isa_output(inst) & ISA_SEXT ? "SEXT" : "PAD");
    for (unsigned i = 0; i < 2 && printer->row->sources[i]; i++)
        text_print(printer->out, " src%u_sel:%s", i,
                   selects[isa_sdwa_select(inst->srcs[i].modifiers)]);
}

static void print_vector(struct printer *printer)
{
    static const char *const scales[] = {"", " mul:2", " mul:4", " div:2"};
    const struct isa_inst *inst = printer->inst;
    struct isa_vector_form form = isa_vector_form(printer->target, inst);
    const struct isa_row *row = &isa_rows[form.op];
    put(printer, isa_op_name(printer->target, form.op));
    put(printer, encoding_suffix(printer, &form));

    /* An operand that is tied to another is not written again. */
    bool is_swap = row->results[1] & TYPE_ONLY_VGPR;
    unsigned sources = is_swap ? 0 : isa_ops[form.op].properties & ISA_ACCUMULATES ? 2 : 3;
    for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
        print_typed(printer, &inst->defs[i], row->results[i]);
    for (unsigned i = 0; i < sources; i++)
        print_typed(printer, form.srcs[i], row->sources[i]);
    if (form.is_vop3)
        print_op_sel(printer);
    if (type_data(row->sources[0]) == ISA_F16X2)
        print_pair_negations(printer);
    put(printer, inst->flags & ISA_CLAMP ? " clamp" : "");
    put(printer, scales[isa_output(inst) & ISA_SCALE]);
    if (form.is_sdwa)
        print_sdwa(printer);
    if (inst->flags & ISA_DPP)
        print_dpp(printer);
}

/* An accumulator and v_cndmask's VCC are not written. */
static void print_dual(const struct printer *outer)
{
    for (unsigned index = 0; index < 2; index++) {
        struct isa_inst half = isa_dual_half(outer->inst, index);
        struct printer printer = {outer->target, &half, &isa_rows[half.op], outer->out, " "};
        put(&printer, index ? " :: v_dual" : "v_dual");
        put(&printer, isa_op_name(printer.target, half.op) + strlen("v"));
        isa_print_operand(&printer, &half.defs[0], ISA_B32);
        for (unsigned i = 0; i < (isa_is_one_of(half.op, ISA_ACCUMULATES | ISA_READS_MASK) ? 2 : 3);
             i++)
            print_typed(&printer, &half.srcs[i], printer.row->sources[i]);
    }
}

/* Adds one half of a distance to a register. `behind_bytes` back from here, s_getpc ended. */
static void print_distance(const struct printer *printer, const struct isa_inst *add,
                           unsigned behind_bytes, unsigned shift)
{
    struct printer half = {printer->target, add, &isa_rows[add->op], printer->out, " "};
    put(&half, isa_op_name(half.target, add->op));
    print_typed(&half, &add->defs[0], half.row->results[0]);
    print_typed(&half, &add->srcs[0], half.row->sources[0]);
    text_print(half.out, ", ((.L%s%d-.+%u)>>%u)&0xffffffff",
               printer->inst->op == CALL ? "" : "tables+", printer->inst->imm, behind_bytes, shift);
}

static void print_scalar_inst(const struct printer *outer, const struct isa_inst *inst)
{
    struct printer printer = {outer->target, inst, &isa_rows[inst->op], outer->out, " "};
    put(&printer, isa_op_name(printer.target, inst->op));
    switch (isa_opcode(printer.target, inst->op).format) {
    case FORMAT_SOPP: print_sopp(&printer); break;
    case FORMAT_SOPK: print_sopk(&printer); break;
    default: print_scalar(&printer);
    }
}

/* The distance is left to the assembler, so that the code between can be edited. */
static void print_sequence(const struct printer *printer)
{
    struct isa_jump call = isa_sequence(printer->target, printer->inst);
    print_scalar_inst(printer, &call.insts[0]);
    for (unsigned i = 1; i < call.count; i++) {
        put(printer, "\n\t");
        if (i == call.add_low)
            print_distance(printer, &call.insts[i], 4 * (i - 1), 0);
        else if (i == call.add_high && printer->inst->op == CALL)
            print_distance(printer, &call.insts[i], 4 * i, 32);
        else
            print_scalar_inst(printer, &call.insts[i]);
    }
}

void isa_print_inst(const struct isa_target *target, const struct isa_inst *inst, struct text *out)
{
    if (inst->op == LABEL) {
        text_print(out, ".L%d:", inst->imm);
        return;
    }
    if (inst->op >= ISA_OP_COUNT) {
        text_print(out, "opcode %u", inst->op);
        return;
    }
    struct printer printer = {target, inst, &isa_rows[inst->op], out, " "};
    if (isa_is_sequence(inst->op))
        print_sequence(&printer);
    else if (!isa_op_exists(target, inst->op))
        put(&printer, isa_op_name(target, inst->op));
    else if (isa_is_one_of(inst->op, ISA_SMEM | ISA_VMEM | ISA_DS))
        isa_print_memory(&printer);
    else if (isa_is_one_of(inst->op, ISA_INTERPOLATES | ISA_PARAM_LOAD | ISA_EXPORT))
        isa_print_graphics(&printer);
    else if (inst->op == V_DUAL)
        print_dual(&printer);
    else if (isa_is_one_of(inst->op, ISA_VALU))
        print_vector(&printer);
    else
        print_scalar_inst(&printer, inst);
}
