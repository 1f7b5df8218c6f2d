/* The encoder's less common operands, and its way of refusing an instruction. */
#include "isa/encoder.h"

void isa_reject(const struct encoder *encoder, const char *reason)
{
    struct text text = {.arena = &encoder->context->scratch};
    isa_print_inst(encoder->target, encoder->inst, &text);
    fail(encoder->context, FAILURE_INTERNAL, "cannot encode `%s` for %s: %s", text.bytes,
         encoder->target->chip->name, reason);
}

unsigned isa_special_sgpr_field(const struct encoder *encoder, const struct isa_operand *operand,
                                unsigned dwords)
{
    unsigned number = operand->value;
    if (number == ISA_NULL) {
        require(encoder, encoder->generation > ISA_GFX9, "the chip has no null register");
        require(encoder, dwords <= 2, "an operand has the wrong size");
        return null_field(encoder);
    }
    bool is_vcc = (number & ~1u) == ISA_VCC, is_exec = (number & ~1u) == ISA_EXEC;
    bool is_workgroup_id = (number == ISA_TTMP0 + 7 || number == ISA_TTMP0 + 9) &&
                           isa_traits(encoder->target)->ids_in_ttmps;
    require(encoder, is_vcc || is_exec || is_workgroup_id || number == ISA_M0,
            "there is no such SGPR");
    require(encoder, !is_vcc || encoder->kernel->uses_vcc, "the kernel does not declare VCC");
    unsigned room = number == ISA_VCC || number == ISA_EXEC ? 2 : 1;
    require(encoder, operand->dwords == dwords && dwords <= room, "an operand has the wrong size");
    return number == ISA_M0 ? ISA_M0 + ISA_NULL - null_field(encoder) : number;
}

unsigned isa_constant_field(struct encoder *encoder, const struct isa_operand *operand,
                            unsigned type)
{
    require(encoder, operand->kind == ISA_CONSTANT,
            type & TYPE_LITERAL ? "an operand must be a constant" : "an operand is missing");
    require(encoder, !(type & TYPE_NO_CONSTANT), "an operand must be an SGPR");
    encoder->operands++;
    unsigned source = isa_constant_source(type_data(type), operand->value);
    if (source != SOURCE_LITERAL && !(type & TYPE_LITERAL))
        return source;
    require(encoder, type_data(type) != ISA_B64, "a 64-bit integer must be an inline constant");
    require(encoder, !type_is_half(type) || operand->value <= UINT16_MAX,
            "a 16-bit constant must be zero-extended");
    require(encoder, !encoder->has_literal || encoder->literal == operand->value,
            "it has two literals");
    encoder->has_literal = true;
    encoder->literal = operand->value;
    return SOURCE_LITERAL;
}

uint64_t isa_cache_policy(const struct encoder *encoder, const struct cache_bits *bits)
{
    const struct isa_inst *inst = encoder->inst;
    unsigned flags = isa_cache_flags(inst);
    if (!flags)
        return 0;
    unsigned known = ISA_GLC | (bits->slc ? ISA_SLC : 0) | (bits->dlc ? ISA_DLC : 0);
    require(encoder, !(flags & ~known), "it takes no such flag");
    require(encoder,
            !isa_is_atomic(inst->op) || !(flags & ISA_GLC) || inst->defs[0].kind != ISA_NONE,
            "glc makes an atomic return a value");
    /* Mesa reports hangs and corruption. */
    require(encoder,
            !(flags & ISA_DLC && isa_rows[inst->op].sources[0] &&
              isa_has(encoder->target, ISA_DLC_BYPASSES_L1)),
            "on this chip only a load takes dlc");
    return (flags & ISA_GLC ? bits->glc : 0) | (flags & ISA_SLC ? bits->slc : 0) |
           (flags & ISA_DLC ? bits->dlc : 0);
}

uint64_t isa_scope_and_hint(const struct encoder *encoder)
{
    require(encoder, !(encoder->inst->flags & ISA_DLC), "it takes no such flag");
    return isa_scope(encoder->inst) | isa_temporal_hint(encoder->inst) << 2;
}
