/* The vector ALU's formats: VOP1, VOP2, VOPC, VOP3 and VOP3P, with or without DPP or SDWA. */
#include "isa/encoder.h"
#include "isa/vector_form.h"

struct vector_fields {
    unsigned result, carry;
    unsigned sources[3];
    unsigned neg, abs, low, high; /* a bit for each source; the last two for a word of it */
    unsigned scalars;             /* sources that are not VGPRs */
};

static bool same_register(const struct isa_operand *a, const struct isa_operand *b)
{
    return a->kind == b->kind && a->value == b->value && a->dwords == b->dwords;
}

static inline unsigned result_field(struct encoder *encoder, unsigned slot, unsigned type)
{
    const struct isa_operand *def = &encoder->inst->defs[slot];
    if (!type) /* v_cmpx */
        return ISA_EXEC;
    unsigned dwords = type_dwords(encoder->target, type);
    if (!(type & TYPE_NO_VGPR))
        return vgpr_field(encoder, def, dwords);
    unsigned field = sgpr_field(encoder, def, dwords);
    require(encoder, def->value != ISA_M0, "the vector ALU cannot write M0");
    return field;
}

static inline unsigned source(struct encoder *encoder, const struct isa_operand *operand,
                              unsigned type, struct vector_fields *fields)
{
    if (!type)
        return 0;
    fields->scalars += operand->kind != ISA_VGPR;
    return source_field(encoder, operand, type);
}

static void add_modifiers(const struct encoder *encoder, const struct isa_vector_form *form,
                          struct vector_fields *fields)
{
    for (unsigned i = 0; i < 3; i++) {
        unsigned modifiers = form->srcs[i]->modifiers;
        unsigned part = modifiers & (ISA_PART | ISA_SEXT);
        bool is_float = type_is_float(isa_rows[form->op].sources[i]);
        require(encoder, is_float ? !(modifiers & ISA_SEXT) : modifiers == part,
                "the source's type takes no such modifier");
        if (part && !form->is_sdwa)
            require(encoder,
                    form->srcs[i]->kind == ISA_VGPR && !(encoder->inst->flags & ISA_DPP) &&
                        isa_takes_part(encoder->target, form->op, i, part),
                    "it cannot read that part of its source");
        fields->low |= (unsigned)(part == ISA_WORD0) << i;
        fields->high |= (unsigned)(part == ISA_WORD1) << i;
        require(encoder, !modifiers || !isa_is_one_of(form->op, ISA_NO_VOP3),
                "it takes no modifier");
        fields->neg |= (modifiers & ISA_NEG ? 1u : 0u) << i;
        fields->abs |= (modifiers & ISA_ABS ? 1u : 0u) << i;
    }
}

static inline struct vector_fields operand_fields(struct encoder *encoder,
                                                  const struct isa_vector_form *form)
{
    const struct isa_row *row = &isa_rows[form->op];
    const struct isa_operand *srcs = encoder->inst->srcs;
    struct vector_fields fields = {.result = result_field(encoder, 0, row->results[0])};
    if (row->results[1])
        fields.carry = result_field(encoder, 1, row->results[1]);
    fields.sources[0] = source(encoder, form->srcs[0], row->sources[0], &fields);
    fields.sources[1] = source(encoder, form->srcs[1], row->sources[1], &fields);
    fields.sources[2] = source(encoder, form->srcs[2], row->sources[2], &fields);
    if (srcs[0].modifiers | srcs[1].modifiers | srcs[2].modifiers)
        add_modifiers(encoder, form, &fields);
    return fields;
}

/* An SGPR that is read twice crosses the bus once, and null does not cross it. */
static unsigned sgprs_read(const struct isa_vector_form *form)
{
    unsigned count = 0;
    for (unsigned i = 0; i < 3; i++) {
        const struct isa_operand *operand = form->srcs[i];
        if (operand->kind == ISA_SGPR && operand->value != ISA_NULL)
            count += !(i > 0 && same_register(operand, form->srcs[0])) &&
                     !(i > 1 && same_register(operand, form->srcs[1]));
    }
    return count;
}

static void check_constant_bus(const struct encoder *encoder, const struct isa_vector_form *form)
{
    uint32_t properties = isa_ops[form->op].properties;
    unsigned limit = properties & ISA_SHIFT64 ? 1 : encoder->target->chip->constant_bus_limit;
    /* M0 reaches the lane select by a path of its own. */
    if (properties & ISA_ONE_LANE && form->srcs[1]->kind == ISA_SGPR &&
        form->srcs[1]->value == ISA_M0)
        limit++;
    require(encoder, sgprs_read(form) + encoder->has_literal <= limit,
            "it reads more than the constant bus carries");
}

/* Some operands have no field, because they are another operand's register. */
static void check_ties(const struct encoder *encoder)
{
    const struct isa_inst *inst = encoder->inst;
    if (isa_ops[inst->op].properties & ISA_ACCUMULATES)
        require(encoder, same_register(&inst->defs[0], &inst->srcs[2]),
                "it must accumulate in its result");
    if (isa_rows[inst->op].results[1] & TYPE_ONLY_VGPR)
        require(encoder,
                same_register(&inst->defs[0], &inst->srcs[1]) &&
                    same_register(&inst->defs[1], &inst->srcs[0]),
                "it must read the registers that it writes");
}

static void check_dpp(const struct encoder *encoder, const struct isa_vector_form *form)
{
    const struct isa_row *row = &isa_rows[form->op];
    enum isa_format format = isa_opcode(encoder->target, form->op).format;
    bool is_wide = (row->results[0] | row->sources[0]) >> TYPE_DWORDS_SHIFT > 1;
    require(encoder,
            (format == FORMAT_VOP1 || format == FORMAT_VOP2) && !is_wide &&
                !(isa_ops[form->op].properties & ISA_NO_VOP3),
            "it has no DPP form");
    require(encoder, !form->is_vop3 || encoder->generation >= ISA_GFX11,
            "DPP needs operands that fit the short form");
    bool takes_second =
        format == FORMAT_VOP1 || form->srcs[1]->kind == ISA_VGPR ||
        (form->srcs[1]->kind == ISA_SGPR && isa_has(encoder->target, ISA_DPP_SGPR_SOURCE));
    require(encoder, form->srcs[0]->kind == ISA_VGPR && takes_second, "DPP reads only VGPRs");
    struct isa_dpp_fields dpp = isa_dpp_fields(encoder->inst);
    require(encoder, isa_dpp_pattern(encoder->target, dpp.control) && dpp.bank_mask <= 0xf,
            "the chip has no such DPP control");
}

static void check_flags(const struct encoder *encoder, const struct isa_vector_form *form)
{
    bool clamps =
        (type_is_float(isa_rows[form->op].results[0]) && !isa_is_one_of(form->op, ISA_NO_VOP3)) ||
        isa_is_one_of(form->op, ISA_SATURATES);
    bool is_dpp = encoder->inst->flags & ISA_DPP;
    require_flags(encoder, (clamps ? ISA_CLAMP : 0) | (is_dpp ? ISA_DPP | ISA_BOUND_CTRL : 0));
    if (is_dpp)
        check_dpp(encoder, form);
}

static void check_output(const struct encoder *encoder, const struct isa_vector_form *form)
{
    unsigned output = isa_output(encoder->inst), result = isa_rows[form->op].results[0];
    bool scales = type_is_float(result) && !isa_is_one_of(form->op, ISA_NO_VOP3) &&
                  isa_opcode(encoder->target, form->op).format != FORMAT_VOP3P;
    bool selects = form->is_sdwa && type_data(result) != ISA_MASK;
    require(encoder,
            !(output & ~((scales ? ISA_SCALE : 0U) | (selects ? ISA_PART | ISA_SEXT : 0U))),
            "its result takes no such modifier");
}

static void check_sdwa(const struct encoder *encoder, const struct isa_vector_form *form,
                       const struct vector_fields *fields)
{
    const struct isa_inst *inst = encoder->inst;
    const struct isa_row *row = &isa_rows[form->op];
    require(encoder, isa_extends_to_sdwa(encoder->target, form->op) && !(inst->flags & ISA_DPP),
            "it has no SDWA form");
    require(encoder, !encoder->has_literal, "SDWA takes no literal");
    require(encoder,
            (!row->results[1] || is_vcc(&inst->defs[1])) &&
                (!row->sources[2] || is_vcc(&inst->srcs[2])),
            "SDWA needs its lane masks in VCC");
    if (encoder->generation == ISA_GFX8)
        require(encoder,
                fields->scalars == !!row->sources[2] && !(inst->imm & ISA_SCALE) &&
                    (inst->defs[0].kind == ISA_VGPR || is_vcc(&inst->defs[0])),
                "on this chip SDWA reads only VGPRs, scales nothing and compares into VCC");
}

static uint32_t sdwa_source(const struct isa_operand *source)
{
    if (!source->kind)
        return 0;
    return isa_sdwa_select(source->modifiers) | (source->modifiers & ISA_SEXT ? 1U << 3 : 0) |
           (source->modifiers & (ISA_NEG | ISA_ABS)) << 4 |
           (source->kind != ISA_VGPR ? 1U << 7 : 0);
}

static uint32_t sdwa_word(const struct isa_inst *inst, const struct vector_fields *fields)
{
    unsigned output = isa_output(inst);
    uint32_t result = isa_sdwa_select(output) | (output & ISA_SEXT ? 1U << 3 : 0) |
                      (inst->flags & ISA_CLAMP ? 1U << 5 : 0) | (output & ISA_SCALE) << 6;
    if (inst->defs[0].kind != ISA_VGPR)
        result = !inst->defs[0].kind || is_vcc(&inst->defs[0]) ? 0 : 1U << 7 | fields->result;
    return (fields->sources[0] & 0xff) | result << 8 | sdwa_source(&inst->srcs[0]) << 16 |
           sdwa_source(&inst->srcs[1]) << 24;
}

static void emit_short(struct encoder *encoder, struct isa_opcode opcode,
                       const struct vector_fields *fields)
{
    uint32_t number = opcode.number;
    /* v_fmamk's literal stands between the two sources that have fields. */
    unsigned second = fields->sources[fields->sources[1] == SOURCE_LITERAL ? 2 : 1];
    if (opcode.format == FORMAT_VOP2)
        emit(encoder, vop2_word(number, fields->result, fields->sources[0], second));
    else if (opcode.format == FORMAT_VOPC)
        emit(encoder, 0x7c000000 | number << 17 | (second & 0xff) << 9 | fields->sources[0]);
    else
        emit(encoder, vop1_word(number, fields->result, fields->sources[0]));
}

/* VOP3 has room for the opcodes of all the short forms. */
static uint32_t vop3_number(const struct encoder *encoder, struct isa_opcode opcode)
{
    if (opcode.format == FORMAT_VOP1)
        return opcode.number + (encoder->generation <= ISA_GFX9 ? 0x140u : 0x180u);
    return opcode.number + (opcode.format == FORMAT_VOP2 ? 0x100u : 0u);
}

static void emit_vop3(struct encoder *encoder, struct isa_opcode opcode,
                      const struct vector_fields *fields)
{
    uint32_t properties = isa_ops[encoder->inst->op].properties;
    require(encoder, !(properties & ISA_ONE_LANE) || fields->sources[1] != SOURCE_LITERAL,
            "a literal cannot select the lane");
    uint32_t clamp = encoder->inst->flags & ISA_CLAMP ? 1u << 15 : 0;
    uint32_t third = properties & ISA_ACCUMULATES ? 0 : fields->sources[2];
    /* The carry's field lies over abs, which no opcode with a carry takes. */
    emit(encoder, vop3_prefix(encoder) | vop3_number(encoder, opcode) << 16 | clamp |
                      fields->high << 11 | (fields->carry | fields->abs) << 8 | fields->result);
    emit(encoder, fields->neg << 29 | (isa_output(encoder->inst) & ISA_SCALE) << 27 | third << 18 |
                      fields->sources[1] << 9 | fields->sources[0]);
}

/* Each half of a pair comes from the same half of every source that names no word. Where widths
 * mix, the fields for the high half say instead which sources are 16 bits, and which absolute. */
static void emit_vop3p(struct encoder *encoder, uint32_t number, const struct vector_fields *fields)
{
    bool mixes = isa_mixes_widths(encoder->inst->op);
    require(encoder, mixes || !fields->abs, "a pair takes no absolute value");
    require(encoder, !mixes || !encoder->has_literal, "LLVM would read its literal as 16 bits");
    uint64_t op_sel_hi = mixes ? fields->low | fields->high : ~fields->low;
    uint64_t neg_lo = fields->neg | isa_signed_sources(encoder->target, encoder->inst->op);
    uint64_t bits = (encoder->generation <= ISA_GFX9 ? 0xd3800000 : 0xcc000000) | number << 16 |
                    (encoder->inst->flags & ISA_CLAMP ? BIT(15) : 0) | fields->high << 11 |
                    (mixes ? fields->abs : fields->neg) << 8 | fields->result;
    for (unsigned i = 0; i < 3; i++)
        bits |= (uint64_t)fields->sources[i] << (32 + 9 * i);
    emit_pair(encoder, bits | (op_sel_hi & 4) << 12 | (op_sel_hi & 3) << 59 | neg_lo << 61);
}

static void emit_dpp(struct encoder *encoder, const struct isa_vector_form *form)
{
    struct isa_dpp_fields dpp = isa_dpp_fields(encoder->inst);
    uint32_t word = dpp.row_mask << 28 | dpp.bank_mask << 24 | dpp.control << 8 |
                    (encoder->inst->flags & ISA_BOUND_CTRL ? 1u << 19 : 0) | form->srcs[0]->value;
    _Static_assert(ISA_NEG == 1 && ISA_ABS == 2, "the modifiers are in the order of DPP's bits");
    if (!form->is_vop3)
        word |= (uint32_t)form->srcs[0]->modifiers << 20 | (uint32_t)form->srcs[1]->modifiers << 22;
    emit(encoder, word);
}

static void emit_sdwa(struct encoder *encoder, struct isa_opcode opcode,
                      struct vector_fields fields)
{
    uint32_t word = sdwa_word(encoder->inst, &fields);
    fields.sources[0] = SOURCE_SDWA;
    emit_short(encoder, opcode, &fields);
    emit(encoder, word);
}

void isa_encode_vector(struct encoder *encoder)
{
    const struct isa_inst *inst = encoder->inst;
    struct isa_vector_form form = isa_vector_form(encoder->target, inst);
    struct isa_opcode opcode = isa_opcode(encoder->target, form.op);
    struct vector_fields fields = operand_fields(encoder, &form);

    if (fields.scalars > 1)
        check_constant_bus(encoder, &form);
    check_ties(encoder);
    if (inst->flags)
        check_flags(encoder, &form);
    if (isa_output(inst))
        check_output(encoder, &form);
    if (form.is_sdwa) {
        check_sdwa(encoder, &form, &fields);
        emit_sdwa(encoder, opcode, fields);
        return;
    }

    if (inst->flags & ISA_DPP)
        fields.sources[0] = SOURCE_DPP;
    for (unsigned i = 0; fields.high >> i && !form.is_vop3; i++)
        fields.sources[i] += (fields.high >> i & 1) * TRUE16_SHORT_VGPRS;
    if (encoder->has_literal && form.is_vop3)
        require(encoder, isa_has(encoder->target, ISA_VOP3_LITERAL),
                "VOP3 takes no literal on this chip");
    if (!form.is_vop3)
        emit_short(encoder, opcode, &fields);
    else if (opcode.format == FORMAT_VOP3P)
        emit_vop3p(encoder, opcode.number, &fields);
    else
        emit_vop3(encoder, opcode, &fields);
    if (inst->flags & ISA_DPP)
        emit_dpp(encoder, &form);
}
