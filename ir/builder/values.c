/* Makes values: takes each operation through the builder's steps, and numbers what is left.
 * One hash table holds constants, operations, invariant loads and Const calls. An entry that is not
 * available where its equal is built gives way to the new one, so nothing is ever removed. */
#include "ir/builder/state.h"

/* Rules look only a few operations deep, but a contrived chain could make them call each other
 * along its whole length. */
enum { DEEPEST_REWRITE = 16 };

/* Every instruction of every rebuild takes this path. Inlined, the search for a constant or an
 * operation loses the tests that only a load needs. */
#define HOT static inline __attribute__((always_inline))

void start_values(struct ir_builder *builder, uint32_t instruction_count)
{
    struct ir_function *function = builder->function;
    uint32_t capacity = max_u32(instruction_count, 32) + 32;
    function->insts.items = ARENA_RAW(&function->context->shader, struct ir_inst, capacity);
    function->insts.capacity = capacity;
    builder->known = ARENA_RAW(builder->scratch, struct ir_known_bits, capacity);
    builder->numbered_capacity = 2U << highest_bit(capacity);
    builder->numbered = ARENA_NEW(builder->scratch, struct value_slot, builder->numbered_capacity);
    new_value(builder, &(struct ir_inst){0}, unknown_bits(IR_VOID));
}

static void grow_values(struct ir_builder *builder)
{
    struct ir_function *function = builder->function;
    uint32_t capacity = function->insts.capacity;
    builder->known =
        arena_grow(builder->scratch, builder->known, &capacity, sizeof *builder->known);
    function->insts.items = arena_grow(&function->context->shader, function->insts.items,
                                       &function->insts.capacity, sizeof(struct ir_inst));
}

HOT ir_value push_value(struct ir_builder *builder, const struct ir_inst *inst,
                        struct ir_known_bits known)
{
    struct ir_function *function = builder->function;
    if (function->insts.count == function->insts.capacity)
        grow_values(builder);
    ir_value value = function->insts.count++;
    function->insts.items[value] = *inst;
    builder->known[value] = known;
    return value;
}

ir_value new_value(struct ir_builder *builder, const struct ir_inst *inst,
                   struct ir_known_bits known)
{
    return push_value(builder, inst, known);
}

HOT ir_value append(struct ir_builder *builder, const struct ir_inst *inst,
                    struct ir_known_bits known)
{
    ir_value value = push_value(builder, inst, known);
    struct ir_block *block = ir_block(builder->function, builder->block);
    ir_inst(builder->function, value)->block = builder->block;
    if (block->last)
        ir_inst(builder->function, block->last)->next = value;
    else
        block->first = value;
    block->last = value;
    return value;
}

static void grow_table(struct ir_builder *builder)
{
    const struct value_slot *old = builder->numbered;
    uint32_t old_capacity = builder->numbered_capacity, mask = 4 * old_capacity - 1;
    if (old_capacity > UINT32_MAX / 4)
        fail(builder->module->context, FAILURE_MEMORY, "out of memory");
    builder->numbered_capacity = mask + 1;
    builder->numbered = ARENA_NEW(builder->scratch, struct value_slot, mask + 1);
    for (uint32_t i = 0; i < old_capacity; i++) {
        if (!old[i].value)
            continue;
        uint32_t index = old[i].hash & mask;
        while (builder->numbered[index].value)
            index = (index + 1) & mask;
        builder->numbered[index] = old[i];
    }
}

HOT uint32_t hash_inst(const struct ir_inst *inst, uint32_t aux)
{
    const uint64_t spread = 0x9e3779b97f4a7c15;
    uint64_t hash = (inst->args[0] | (uint64_t)inst->args[1] << 32) * spread;
    hash ^= hash >> 32;
    hash += inst->op + (inst->type << 8) + ((uint64_t)inst->args[2] << 12) +
            ((uint64_t)inst->args[3] << 24) + ((uint64_t)aux << 32);
    return (uint32_t)(hash * spread >> 32);
}

HOT bool is_equal(const struct ir_builder *builder, const struct ir_inst *old,
                  const struct ir_inst *inst, const struct ir_access *access)
{
    if (old->op != inst->op || old->type != inst->type || old->flags != inst->flags ||
        old->components != inst->components || memcmp(old->args, inst->args, sizeof old->args) != 0)
        return false;
    return access ? !memcmp(ir_access(builder->function, old), access, sizeof *access)
                  : old->aux == inst->aux;
}

/* The slot of the equal instruction, or a free one that the caller must fill. */
HOT struct value_slot *find_slot(struct ir_builder *builder, const struct ir_inst *inst,
                                 const struct ir_access *access)
{
    if (builder->numbered_count >= builder->numbered_capacity / 8 * 5)
        grow_table(builder);
    uint32_t hash = hash_inst(inst, access ? (uint32_t)access->offset_bytes : inst->aux);
    for (uint32_t index = hash;; index++) {
        struct value_slot *slot = &builder->numbered[index & (builder->numbered_capacity - 1)];
        if (!slot->value) {
            slot->hash = hash;
            builder->numbered_count++;
            return slot;
        }
        if (slot->hash == hash && is_equal(builder, inst_of(builder, slot->value), inst, access))
            return slot;
    }
}

/* A value from a loop that has ended is not taken, though it may dominate: lanes leave in
 * different iterations, so out here it could count as divergent where a new one is uniform.
 *
 * A sample that needs its quad is taken from any dominator: the lanes that are here were there
 * too, so the older one's derivatives are at least as well defined. */
HOT bool is_available(const struct ir_builder *builder, ir_value value)
{
    if (!value)
        return false;
    const struct ir_inst *inst = inst_of(builder, value);
    if (inst->block == builder->block)
        return true;
    if (ir_has(inst, IR_CONVERGENT) ||
        (inst->op == IR_call &&
         ir_call_effects(builder->module, builder->function, inst)->convergent))
        return false;
    uint32_t loop = ir_block(builder->function, inst->block)->loop;
    return !ir_block(builder->function, loop)->latch &&
           block_dominates(builder, inst->block, builder->block);
}

ir_value ir_const(struct ir_builder *builder, enum ir_type type, uint64_t bits)
{
    bits &= type_mask(type);
    const struct ir_inst inst = {.op = IR_const,
                                 .type = (uint8_t)type,
                                 .components = 1,
                                 .args = {(uint32_t)bits, (uint32_t)(bits >> 32)}};
    struct value_slot *slot = find_slot(builder, &inst, NULL);
    if (!slot->value)
        slot->value = new_value(builder, &inst, (struct ir_known_bits){~bits, bits});
    return slot->value;
}

ir_value ir_undef(struct ir_builder *builder, enum ir_type type)
{
    const struct ir_inst inst = {.op = IR_undef, .type = (uint8_t)type, .components = 1};
    struct value_slot *slot = find_slot(builder, &inst, NULL);
    if (!slot->value)
        slot->value = new_value(builder, &inst, unknown_bits(type));
    return slot->value;
}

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

/* A constant goes second; otherwise the older value goes first. */
static void order_arguments(const struct ir_builder *builder, struct ir_inst *inst)
{
    ir_value a = inst->args[0], b = inst->args[1];
    if (!is_constant(builder, b) && (is_constant(builder, a) || a > b)) {
        inst->args[0] = b;
        inst->args[1] = a;
    }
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

static ir_value number(struct ir_builder *builder, const struct ir_inst *inst,
                       struct ir_known_bits known)
{
    struct value_slot *slot = find_slot(builder, inst, NULL);
    if (!is_available(builder, slot->value))
        slot->value = append(builder, inst, known);
    return slot->value;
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

static ir_value simplify(struct ir_builder *builder, const struct ir_inst *inst)
{
    struct ir_known_bits known =
        ir_has(inst, IR_FLOAT) ? unknown_bits(inst->type) : compute_known_bits(builder, inst);
    if ((known.zeros | known.ones) == UINT64_MAX)
        return ir_const(builder, inst->type, known.ones);
    ir_value value = 0;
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
    if (ir_has(inst, IR_FLOAT))
        inst->flags = builder->float_flags;
    if (ir_has(inst, IR_COMMUTES))
        order_arguments(builder, inst);
    enum ir_type source = type_of(builder, inst->args[0]);
    ir_value value = is_constant(builder, inst->args[0]) ? fold(builder, inst) : 0;
    if (value)
        return value;
    if (!builder->block)
        return ir_undef(builder, inst->type);
    if (source != IR_B32 || inst->type == IR_B64)
        value = rewrite_width(builder, inst);
    if (value)
        return value;
    return builder->optimize ? simplify(builder, inst)
                             : number(builder, inst, unknown_bits(inst->type));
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

ir_value ir_unary(struct ir_builder *builder, enum ir_op op, ir_value a)
{
    static const uint8_t fixed_types[IR_OP_COUNT] = {
        [IR_bit_count] = IR_B32,   [IR_lowest_bit] = IR_B32,    [IR_high32] = IR_B32,
        [IR_fexponent] = IR_B32,   [IR_float_to_sint] = IR_B32, [IR_float_to_uint] = IR_B32,
        [IR_lanes_below] = IR_B32, [IR_fconvert_rtz] = IR_B16,  [IR_inverse_ballot] = IR_BOOL,
    };
    enum ir_type type = fixed_types[op] ? (enum ir_type)fixed_types[op] : type_of(builder, a);
    if (op == IR_ballot)
        type = builder->module->wave_size == 64 ? IR_B64 : IR_B32;
    struct ir_inst inst = {.op = (uint8_t)op, .type = (uint8_t)type, .args = {a}};
    return build_operation(builder, &inst);
}

ir_value ir_binary(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b)
{
    struct ir_inst inst = {.op = (uint8_t)op, .type = inst_of(builder, a)->type, .args = {a, b}};
    if (ir_has(&inst, IR_COMPARES))
        inst.type = IR_BOOL;
    else if (op == IR_pack64)
        inst.type = IR_B64;
    else if (op == IR_pack16)
        inst.type = IR_B32;
    return build_operation(builder, &inst);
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
    return number(builder, &inst, unknown_bits(IR_B32));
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
    struct value_slot *slot = find_slot(builder, inst, access);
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
