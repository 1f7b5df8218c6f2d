/* Appending instructions, within the encodings' limits on SGPRs and literals. */
#include "backend/select/selector.h"

struct mir_inst *emit(struct selector *s, unsigned op, mir_operand def, mir_operand a,
                      mir_operand b)
{
    struct mir_inst *inst = mir_new_inst(s->mir, op, def, a, b);
    inst->whole_wave = s->whole_wave;
    inst->position = s->position;
    return mir_append(current_block(s), inst);
}

mir_operand emit_input(struct selector *s, mir_operand def, uint32_t first_register)
{
    emit(s, MIR_INPUT, def, MIR_NONE, MIR_NONE)->isa.imm = (int32_t)first_register;
    return def;
}

struct mir_inst *emit_salu(struct selector *s, enum isa_op op, mir_operand def, mir_operand a,
                           mir_operand b)
{
    if (is_literal(op, 0, a) && is_literal(op, 1, b) && a.value != b.value)
        a = to_sgprs(s, &a, 1);
    return emit(s, op, def, a, b);
}

mir_operand salu(struct selector *s, enum isa_op op, mir_operand a, mir_operand b)
{
    return emit_salu(s, op, new_sgprs(s, 1), a, b)->isa.defs[0];
}

/* The SGPRs and the one literal that a VALU instruction reads all come over the constant bus. */
struct constant_bus {
    mir_operand riders[3];
    unsigned count, limit;
    bool takes_literal;
};

static struct constant_bus empty_bus(const struct selector *s, enum isa_op op, bool short_form)
{
    return (struct constant_bus){
        .limit = isa_ops[op].properties & ISA_SHIFT64 ? 1 : s->target->chip->constant_bus_limit,
        .takes_literal = short_form || isa_has(s->target, ISA_VOP3_LITERAL),
    };
}

/* Returns false if the source must go through a register instead. */
static bool board(struct constant_bus *bus, enum isa_op op, unsigned index, mir_operand source)
{
    bool literal = is_literal(op, index, source);
    if (source.kind != ISA_SGPR && !literal)
        return true;
    for (unsigned i = 0; i < bus->count; i++)
        if (mir_same(bus->riders[i], source) && isa_ops[op].sources[2] != ISA_MASK)
            return true;
    if (bus->count == bus->limit || (literal && !bus->takes_literal))
        return false;
    bus->takes_literal &= !literal;
    bus->riders[bus->count++] = source;
    return true;
}

bool fits_vop3(const struct selector *s, enum isa_op op, const mir_operand sources[3])
{
    struct constant_bus bus = empty_bus(s, op, false);
    return board(&bus, op, 0, sources[0]) && board(&bus, op, 1, sources[1]) &&
           board(&bus, op, 2, sources[2]);
}

static mir_operand through_register(struct selector *s, struct constant_bus *bus, enum isa_op op,
                                    unsigned index, mir_operand source)
{
    mir_operand parts[2] = {mir_dword(source, 0), mir_dword(source, 1)};
    if (source.kind == ISA_CONSTANT && isa_ops[op].sources[index] == ISA_F64) {
        parts[1] = parts[0];
        parts[0] = mir_constant(0);
    }
    parts[0].modifiers = parts[1].modifiers = 0;
    mir_operand copy = bus->count < bus->limit ? to_sgprs(s, parts, source.dwords)
                                               : to_vgprs(s, parts, source.dwords);
    board(bus, op, index, copy);
    copy.modifiers = source.modifiers;
    return copy;
}

/* Masks rule the short form out here, since only allocation tells whether they get VCC. */
static bool is_sure_of_short_form(enum isa_op op, mir_operand def, const mir_operand *sources)
{
    if (isa_ops[op].properties & ISA_NO_VOP3)
        return true;
    bool carries = op == V_ADD_CO_U32 || op == V_SUB_CO_U32 || op == V_SUBREV_CO_U32;
    return isa_ops[op].properties & ISA_SHORT_FORM && is_vgpr(def) && !carries &&
           !sources[2].kind && (!sources[1].kind || is_vgpr(sources[1])) &&
           !(sources[0].modifiers | sources[1].modifiers);
}

static void board_all(struct selector *s, enum isa_op op, mir_operand def, mir_operand sources[3])
{
    struct constant_bus bus = empty_bus(s, op, is_sure_of_short_form(op, def, sources));
    /* A mask has no other way in, so it boards first. */
    static const uint8_t boarding_order[3] = {2, 0, 1};
    for (unsigned turn = 0; turn < 3; turn++) {
        unsigned i = boarding_order[turn];
        if (!sources[i].kind || is_vgpr(sources[i]))
            continue;
        enum isa_data data = isa_ops[op].sources[i];
        if (sources[i].kind == ISA_CONSTANT && (data == ISA_F16 || data == ISA_I16))
            sources[i].value &= UINT16_MAX;
        if (!board(&bus, op, i, sources[i]))
            sources[i] = through_register(s, &bus, op, i, sources[i]);
    }
}

struct mir_inst *emit_as_it_is(struct selector *s, enum isa_op op, mir_operand def,
                               const mir_operand sources[3])
{
    struct mir_inst *inst = emit(s, op, def, sources[0], sources[1]);
    inst->isa.srcs[2] = sources[2];
    return inst;
}

struct mir_inst *emit_valu(struct selector *s, enum isa_op op, mir_operand def, mir_operand a,
                           mir_operand b, mir_operand c)
{
    mir_operand sources[3] = {a, b, c};
    bool must_carry = (op == V_ADD_NC_U32 || op == V_SUB_NC_U32) && !isa_op_exists(s->target, op);
    if (must_carry)
        op = op == V_ADD_NC_U32 ? V_ADD_CO_U32 : V_SUB_CO_U32;
    if (isa_ops[op].swapped && is_vgpr(a) && !is_vgpr(b)) {
        op = isa_ops[op].swapped;
        swap_operands(&sources[0], &sources[1]);
    }
    if (s->origins)
        op = read_parts_in_place(s, op, sources);
    if (!is_vgpr(sources[0]) || (b.kind && !is_vgpr(sources[1])) || (c.kind && !is_vgpr(c)))
        board_all(s, op, def, sources);
    struct mir_inst *inst = emit_as_it_is(s, op, def, sources);
    if (must_carry)
        inst->isa.defs[1] = new_mask(s);
    return inst;
}

mir_operand valu(struct selector *s, enum isa_op op, mir_operand a, mir_operand b, mir_operand c)
{
    return emit_valu(s, op, new_vgprs(s, 1), a, b, c)->isa.defs[0];
}
