/* Makes values: takes each operation through the builder's steps, and numbers what is left. */
#include "ir/builder/numbering.h"

/* Rules look only a few operations deep, but a contrived chain could make them call each other
 * along its whole length. */
enum { DEEPEST_REWRITE = 16 };

struct ir_known_bits ir_known_bits(const struct ir_builder *builder, ir_value value)
{
    return builder->known[value];
}

unsigned ir_set_float_flags(struct ir_builder *builder, unsigned flags)
{
    unsigned old = builder->float_flags;
    builder->float_flags = flags & (IR_EXACT | IR_KEEP_SPECIALS);
    return old;
}

void ir_assume_finite(struct ir_builder *builder)
{
    builder->assumes_finite = true;
}

static ir_value fold(struct ir_builder *builder, const struct ir_inst *inst)
{
    if (inst->op == IR_select && is_constant(builder, inst->args[0]))
        return inst->args[constant_of(builder, inst->args[0]) ? 1 : 2];
    for (unsigned i = 0; i < ir_ops[inst->op].argument_count; i++)
        if (!is_constant(builder, inst->args[i]))
            return 0;
    uint64_t bits = 0;
    if (fold_integer(builder, inst, &bits) || fold_float(builder, inst, &bits))
        return ir_const(builder, inst->type, bits);
    return 0;
}

ir_value build_as_is(struct ir_builder *builder, const struct ir_inst *inst)
{
    return builder->block ? number(builder, inst, unknown_bits(inst->type))
                          : ir_undef(builder, inst->type);
}

void build_root(struct ir_builder *builder, enum ir_op op, ir_value value, uint32_t aux)
{
    const struct ir_inst inst = {.op = (uint8_t)op, .components = 1, .aux = aux, .args = {value}};
    if (builder->block)
        append(builder, &inst, unknown_bits(IR_VOID));
}

/* Folding, and the rewriting of widths, concern few operations. */
static ir_value take_rare_steps(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value value = is_constant(builder, inst->args[0]) ? fold(builder, inst) : 0;
    if (value)
        return value;
    if (!builder->block)
        return ir_undef(builder, inst->type);
    if (type_of(builder, inst->args[0]) != IR_B32 || inst->type == IR_B64)
        value = rewrite_width(builder, inst);
    return value || builder->optimize ? value : build_as_is(builder, inst);
}

/* A constant goes second; otherwise the older value goes first. */
HOT void order_arguments(const struct ir_builder *builder, struct ir_inst *inst)
{
    ir_value a = inst->args[0], b = inst->args[1];
    if (!is_constant(builder, b) && (a > b || is_constant(builder, a))) {
        inst->args[0] = b;
        inst->args[1] = a;
    }
}

HOT ir_value take_steps(struct ir_builder *builder, struct ir_inst *inst)
{
    unsigned properties = ir_ops[inst->op].properties;
    if (properties & IR_FLOAT)
        inst->flags = builder->float_flags;
    if (properties & IR_COMMUTES)
        order_arguments(builder, inst);
    const struct ir_inst *first = inst_of(builder, inst->args[0]);
    ir_value value = 0;
    if (first->op == IR_const || first->type != IR_B32 || inst->type == IR_B64 || !builder->block ||
        !builder->optimize)
        value = take_rare_steps(builder, inst);
    if (value)
        return value;
    struct ir_known_bits known = unknown_bits(inst->type);
    if (!(properties & IR_FLOAT)) {
        known = compute_known_bits(builder, inst);
        if ((known.zeros | known.ones) == UINT64_MAX)
            return ir_const(builder, inst->type, known.ones);
    }
    if (builder->rewrite_depth < DEEPEST_REWRITE) {
        builder->rewrite_depth++;
        value = rewrite_algebra(builder, inst);
        builder->rewrite_depth--;
    }
    return value ? value : number(builder, inst, known);
}

static ir_value build_operation(struct ir_builder *builder, struct ir_inst *inst)
{
    inst->components = 1;
    return take_steps(builder, inst);
}

ir_value ir_extract(struct ir_builder *builder, ir_value whole, unsigned component)
{
    const struct ir_inst *source = inst_of(builder, whole);
    if (!builder->block || source->op == IR_undef)
        return ir_undef(builder, source->type);
    if (source->op == IR_vector)
        return source->args[component];
    if (source->op == IR_concat) {
        unsigned split = inst_of(builder, source->args[0])->components;
        return component < split ? ir_extract(builder, source->args[0], component)
                                 : ir_extract(builder, source->args[1], component - split);
    }
    if (source->components == 1 && source->op != IR_call)
        return whole;
    const struct ir_inst inst = {
        .op = IR_extract, .type = IR_B32, .components = 1, .aux = component, .args = {whole}};
    return number(builder, &inst, unknown_bits(IR_B32));
}

ir_value ir_build(struct ir_builder *builder, enum ir_op op, enum ir_type type, ir_value a,
                  uint32_t aux)
{
    if (op == IR_extract)
        return ir_extract(builder, a, aux);
    if (op == IR_undef)
        return ir_undef(builder, type);
    if (op == IR_clock && builder->block)
        return append(
            builder, &(struct ir_inst){.op = IR_clock, .type = IR_B64, .components = 1, .aux = aux},
            unknown_bits(IR_B64));
    bool converts = op == IR_zext || op == IR_sext || op == IR_trunc || op == IR_fconvert;
    if (converts && type == type_of(builder, a))
        return a;
    struct ir_inst inst = {.op = (uint8_t)op, .type = (uint8_t)type, .aux = aux, .args = {a}};
    return build_operation(builder, &inst);
}

/* Where it is not that of the first argument. */
static const uint8_t result_types[IR_OP_COUNT] = {
    [IR_bit_count] = IR_B32,   [IR_lowest_bit] = IR_B32,    [IR_high32] = IR_B32,
    [IR_fexponent] = IR_B32,   [IR_float_to_sint] = IR_B32, [IR_float_to_uint] = IR_B32,
    [IR_lanes_below] = IR_B32, [IR_fconvert_rtz] = IR_B16,  [IR_inverse_ballot] = IR_BOOL,
    [IR_pack64] = IR_B64,      [IR_pack16] = IR_B32,
};

ir_value ir_unary(struct ir_builder *builder, enum ir_op op, ir_value a)
{
    enum ir_type type = result_types[op] ? (enum ir_type)result_types[op] : type_of(builder, a);
    if (op == IR_ballot)
        type = builder->module->wave_size == 64 ? IR_B64 : IR_B32;
    struct ir_inst inst = {.op = (uint8_t)op, .type = (uint8_t)type, .args = {a}};
    return build_operation(builder, &inst);
}

ir_value ir_binary(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b)
{
    enum ir_type type = result_types[op] ? (enum ir_type)result_types[op] : type_of(builder, a);
    if (ir_ops[op].properties & IR_COMPARES)
        type = IR_BOOL;
    struct ir_inst inst = {
        .op = (uint8_t)op, .type = (uint8_t)type, .components = 1, .args = {a, b}};
    return take_steps(builder, &inst);
}

ir_value ir_ternary(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b, ir_value c)
{
    struct ir_inst inst = {.op = (uint8_t)op, .type = inst_of(builder, b)->type, .args = {a, b, c}};
    return build_operation(builder, &inst);
}

ir_value ir_vector(struct ir_builder *builder, const ir_value *components, unsigned count)
{
    if (count == 1)
        return components[0];
    if (count - 2 > 2)
        fail(builder->module->context, FAILURE_INTERNAL, "a vector of %u components", count);
    if (!builder->block)
        return ir_undef(builder, IR_B32);
    struct ir_inst inst = {.op = IR_vector, .type = IR_B32, .components = (uint8_t)count};
    for (unsigned i = 0; i < count; i++)
        inst.args[i] = components[i];
    return build_as_is(builder, &inst);
}

static ir_value append_access(struct ir_builder *builder, struct ir_inst inst,
                              const struct ir_access *access)
{
    struct ir_function *function = builder->function;
    if (!builder->block)
        return inst.type == IR_VOID ? 0 : ir_undef(builder, inst.type);
    inst.aux = function->accesses.count;
    inst.components = inst.components ? inst.components : 1;
    VECTOR_PUSH(&function->context->shader, function->accesses, *access);
    return append(builder, &inst, unknown_bits(inst.type));
}

ir_value build_access(struct ir_builder *builder, const struct ir_inst *inst,
                      const struct ir_access *access, bool may_reuse)
{
    if (!builder->block || !may_reuse)
        return append_access(builder, *inst, access);
    struct value_slot *slot = find_access_slot(builder, inst, access);
    if (!is_available(builder, slot->value))
        slot->value = append_access(builder, *inst, access);
    return slot->value;
}

ir_value ir_load(struct ir_builder *builder, const struct ir_access *access, enum ir_type type,
                 unsigned components, ir_value base, ir_value offset)
{
    bool wide = type == IR_B64;
    if (components != 1 && type != IR_B32)
        fail(builder->module->context, FAILURE_INTERNAL, "only b32 loads have components");
    const struct ir_inst inst = {.op = IR_load,
                                 .type = (uint8_t)(wide ? IR_B32 : type),
                                 .components = (uint8_t)(wide ? 2 : components),
                                 .args = {base, offset}};
    ir_value value = ir_is_table(access) ? fold_table_load(builder, &inst, access) : 0;
    if (!value)
        value = build_access(builder, &inst, access, is_repeatable(access));
    if (!wide)
        return value;
    ir_value low = ir_extract(builder, value, 0);
    return ir_binary(builder, IR_pack64, low, ir_extract(builder, value, 1));
}

void ir_store(struct ir_builder *builder, const struct ir_access *access, ir_value base,
              ir_value offset, ir_value data)
{
    if (type_of(builder, data) == IR_B64) {
        ir_value low = low_half(builder, data);
        data = ir_vector(builder, (ir_value[]){low, high_half(builder, data)}, 2);
    }
    append_access(builder, (struct ir_inst){.op = IR_store, .args = {base, offset, data}}, access);
}

ir_value ir_atomic(struct ir_builder *builder, const struct ir_access *access, ir_value base,
                   ir_value offset, ir_value data, ir_value comparand)
{
    const struct ir_inst inst = {.op = IR_atomic,
                                 .type = inst_of(builder, data)->type,
                                 .args = {base, offset, data, comparand}};
    return append_access(builder, inst, access);
}

void ir_synchronize(struct ir_builder *builder, enum ir_op op, const struct ir_access *access)
{
    append_access(builder, (struct ir_inst){.op = (uint8_t)op}, access);
}

static ir_value emit_operation(struct ir_builder *builder, const struct ir_inst *inst)
{
    struct ir_inst copy = {.op = inst->op, .type = inst->type, .aux = inst->aux};
    memcpy(copy.args, inst->args, sizeof copy.args);
    unsigned old_flags = ir_set_float_flags(builder, inst->flags);
    ir_value value = ir_ops[inst->op].argument_count < 2
                         ? ir_build(builder, inst->op, inst->type, inst->args[0], inst->aux)
                         : build_operation(builder, &copy);
    builder->float_flags = (uint8_t)old_flags;
    return value;
}

static ir_value emit_concat(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value values[IR_MAX_LIST];
    unsigned count = ir_list_values(builder->function, inst->args[0], values);
    count += ir_list_values(builder->function, inst->args[1], values + count);
    return ir_list(builder, values, count);
}

ir_value ir_emit(struct ir_builder *builder, const struct ir_inst *inst,
                 const struct ir_access *access)
{
    const ir_value *args = inst->args;
    switch (inst->op) {
    case IR_const: return ir_const(builder, inst->type, ir_constant(inst));
    case IR_extract: return ir_extract(builder, args[0], inst->aux);
    case IR_vector: return ir_vector(builder, args, inst->components);
    case IR_load: return ir_load(builder, access, inst->type, inst->components, args[0], args[1]);
    case IR_store: ir_store(builder, access, args[0], args[1], args[2]); return 0;
    case IR_atomic: return ir_atomic(builder, access, args[0], args[1], args[2], args[3]);
    case IR_fence:
    case IR_barrier: ir_synchronize(builder, inst->op, access); return 0;
    case IR_image_load: return ir_image_load(builder, access, args[0], args[1], args[2]);
    case IR_image_store: ir_image_store(builder, access, args[0], args[2], args[3]); return 0;
    case IR_image_atomic:
        return ir_image_atomic(builder, access, inst->type, args[0], args[2], args[3]);
    case IR_concat: return emit_concat(builder, inst);
    case IR_attribute: return ir_attribute(builder, inst->aux, inst->components);
    case IR_interpolate: return ir_interpolate(builder, inst->aux, args[0], args[1]);
    case IR_call: return ir_call(builder, access->callee, args[0]);
    case IR_output:
    case IR_return: build_root(builder, inst->op, args[0], inst->aux); return 0;
    case IR_phi: fail(builder->module->context, FAILURE_INTERNAL, "a phi cannot be copied");
    default: return emit_operation(builder, inst);
    }
}
