/* Which instructions can be the halves of a VOPD, and how it is encoded. */
#include "isa/dual.h"

#include "isa/encoder.h"

/* One more than the opcode's number in VOPD. The first half's field has room for 16. */
static const uint8_t numbers[ISA_OP_COUNT] = {
    [V_FMAC_F32] = 1,     [V_FMAAK_F32] = 2, [V_FMAMK_F32] = 3,  [V_MUL_F32] = 4,
    [V_ADD_F32] = 5,      [V_SUB_F32] = 6,   [V_SUBREV_F32] = 7, [V_MOV_B32] = 9,
    [V_CNDMASK_B32] = 10, [V_MAX_F32] = 11,  [V_MIN_F32] = 12,   [V_ADD_NC_U32] = 17,
    [V_LSHLREV_B32] = 18, [V_AND_B32] = 19,
};

enum { FIRST_HALF_NUMBERS = 16, OPCODE_BITS = 16 };

/* Each port has a bit for each bank of VGPRs. */
enum { FIRST_PORT = 0, SECOND_PORT = 4, THIRD_PORT = 8, RESULT_PORT = 10, SECOND_HALF = 1 << 12 };

static bool is_second_only(unsigned op)
{
    return numbers[op] > FIRST_HALF_NUMBERS;
}

static unsigned bank(const struct isa_operand *operand, unsigned port, unsigned banks)
{
    return operand->kind == ISA_VGPR ? 1U << (port + (operand->value & (banks - 1))) : 0;
}

static uint16_t claims(const struct isa_target *target, const struct isa_inst *inst, unsigned op,
                       const struct isa_operand *first, const struct isa_operand *second)
{
    const struct isa_operand *third = &inst->srcs[2];
    unsigned banks = isa_has(target, ISA_DUAL_PARITY_BUG) ? 2 : 4;
    if (op == V_FMAMK_F32)
        second = third;
    /* A half reads one SGPR at most, and v_cndmask's is VCC. */
    bool has_free_first =
        first->kind != ISA_SGPR || (op != V_CNDMASK_B32 && first->value < ISA_VCC);
    if (!numbers[op] || !has_free_first || (second->kind != ISA_VGPR && op != V_MOV_B32) ||
        (op == V_CNDMASK_B32 && third->value != ISA_VCC))
        return ISA_CLAIMS_ALL;
    return (uint16_t)(bank(first, FIRST_PORT, banks) | bank(second, SECOND_PORT, banks) |
                      bank(third, THIRD_PORT, 2) | bank(&inst->defs[0], RESULT_PORT, 2) |
                      (is_second_only(op) ? SECOND_HALF : 0));
}

struct isa_claims isa_dual_claims(const struct isa_target *target, const struct isa_inst *inst)
{
    const struct isa_operand *srcs = inst->srcs;
    if (!numbers[inst->op] || inst->flags || inst->imm ||
        srcs[0].modifiers | srcs[1].modifiers | srcs[2].modifiers)
        return (struct isa_claims){{ISA_CLAIMS_ALL, ISA_CLAIMS_ALL}};
    return (struct isa_claims){
        {claims(target, inst, inst->op, &srcs[0], &srcs[1]),
         claims(target, inst, isa_ops[inst->op].swapped, &srcs[1], &srcs[0])}};
}

static bool is_literal(const struct isa_inst *half, unsigned source)
{
    return half->srcs[source].kind == ISA_CONSTANT &&
           (isa_rows[half->op].sources[source] & TYPE_LITERAL ||
            !isa_is_inline(ISA_B32, half->srcs[source].value));
}

/* The halves have one literal between them, and one constant bus. */
static bool share_scalars(const struct isa_inst *a, const struct isa_inst *b)
{
    enum { BUS_LIMIT = 2 };
    const struct isa_operand *seen[BUS_LIMIT];
    unsigned count = 0;
    for (unsigned i = 0; i < 6; i++) {
        const struct isa_inst *half = i < 3 ? a : b;
        const struct isa_operand *source = &half->srcs[i % 3];
        if (source->kind != ISA_SGPR && !is_literal(half, i % 3))
            continue;
        bool is_new = true;
        for (unsigned k = 0; k < count; k++) {
            if (seen[k]->kind == ISA_CONSTANT && source->kind == ISA_CONSTANT &&
                seen[k]->value != source->value)
                return false;
            is_new &= seen[k]->kind != source->kind || seen[k]->value != source->value;
        }
        if (is_new && count == BUS_LIMIT)
            return false;
        if (is_new)
            seen[count++] = source;
    }
    return true;
}

static void put_half(struct isa_inst *dual, unsigned index, const struct isa_inst *half,
                     unsigned exchanged)
{
    dual->imm |= (exchanged ? isa_ops[half->op].swapped : half->op) << OPCODE_BITS * index;
    dual->defs[index] = half->defs[0];
    dual->srcs[index ? 2 : 0] = half->srcs[exchanged];
    dual->srcs[index ? 3 : 1] = half->srcs[!exchanged];
    dual->addresses[index] = half->srcs[2];
}

bool isa_join(struct isa_inst *a, struct isa_claims a_claims, const struct isa_inst *b,
              struct isa_claims b_claims, struct isa_operand *thirds)
{
    unsigned ways = 0;
    while (ways < 4 && a_claims.ways[ways & 1] & b_claims.ways[ways >> 1])
        ways++;
    if (ways == 4 || !share_scalars(a, b))
        return false;
    struct isa_inst dual = {V_DUAL, .address_count = 2, .addresses = thirds};
    put_half(&dual, is_second_only(a->op), a, ways & 1);
    put_half(&dual, !is_second_only(a->op), b, ways >> 1);
    *a = dual;
    return true;
}

struct isa_inst isa_dual_half(const struct isa_inst *dual, unsigned index)
{
    unsigned op = (uint16_t)(dual->imm >> OPCODE_BITS * index);
    struct isa_inst half = {op < ISA_OP_COUNT ? (uint16_t)op : ISA_NO_OP,
                            .defs = {dual->defs[index]},
                            .srcs = {dual->srcs[index ? 2 : 0], dual->srcs[index ? 3 : 1]}};
    if (index < dual->address_count)
        half.srcs[2] = dual->addresses[index];
    return half;
}

static bool feeds(const struct isa_inst *writer, const struct isa_inst *reader)
{
    for (unsigned i = 0; i < 3; i++)
        if (reader->srcs[i].kind == ISA_VGPR && reader->srcs[i].value == writer->defs[0].value)
            return true;
    return false;
}

static void check_halves(const struct encoder *encoder, const struct isa_inst *x,
                         const struct isa_inst *y)
{
    unsigned x_claims = isa_dual_claims(encoder->target, x).ways[0],
             y_claims = isa_dual_claims(encoder->target, y).ways[0];
    require_flags(encoder, 0);
    require(encoder, encoder->target->wave_size == 32, "it needs wave32");
    require(encoder,
            x_claims != ISA_CLAIMS_ALL && y_claims != ISA_CLAIMS_ALL && !is_second_only(x->op),
            "a half has no dual form");
    require(encoder, !(x_claims & y_claims), "the halves need the same bank of VGPRs");
    require(encoder, share_scalars(x, y), "it reads more than the constant bus carries");
    require(encoder, !feeds(x, y) && !feeds(y, x), "a half reads the other's result");
}

/* The fields of the result and the two sources, at their places in the second word. */
static uint32_t half_fields(struct encoder *encoder, const struct isa_inst *half)
{
    const uint16_t *types = isa_rows[half->op].sources;
    unsigned result = vgpr_field(encoder, &half->defs[0], 1), fields[3] = {0};
    for (unsigned i = 0; i < 3; i++)
        if (types[i])
            fields[i] = source_field(encoder, &half->srcs[i], types[i]);
    require(encoder, half->op != V_FMAC_F32 || fields[2] == SOURCE_FIRST_VGPR + result,
            "it must accumulate in its result");
    encoder->operands += !types[2]; /* its place in `addresses` counts even if it is empty */
    return result << 24 | (fields[half->op == V_FMAMK_F32 ? 2 : 1] & 0xff) << 9 | fields[0];
}

void isa_encode_dual(struct encoder *encoder)
{
    struct isa_inst x = isa_dual_half(encoder->inst, 0), y = isa_dual_half(encoder->inst, 1);
    check_halves(encoder, &x, &y);
    uint32_t first = half_fields(encoder, &x), second = half_fields(encoder, &y);
    uint32_t sources = (uint32_t)low_bits(17);
    emit(encoder,
         0xc8000000 | (numbers[x.op] - 1U) << 22 | (numbers[y.op] - 1U) << 17 | (first & sources));
    /* The second result's lowest bit is the opposite of the first's. */
    emit(encoder, (first & ~sources) | second >> 25 << 17 | (second & sources));
}
