/* The arrays of values and the hash table; see numbering.h. An entry that is not available where
 * its equal is built gives way to the new one. */
#include "ir/builder/numbering.h"

/* About one value in this many goes to the table. */
enum { VALUES_PER_ENTRY = 4, SMALLEST_TABLE = 64 };

void start_values(struct ir_builder *builder, uint32_t instruction_count)
{
    struct ir_function *function = builder->function;
    uint32_t capacity = max_u32(instruction_count, 32) + 32;
    function->insts.items = ARENA_RAW(&function->context->shader, struct ir_inst, capacity);
    function->insts.capacity = capacity;
    builder->known = ARENA_RAW(builder->scratch, struct ir_known_bits, capacity);
    builder->users = ARENA_RAW(builder->scratch, struct user_links, capacity);
    uint32_t slots = max_u32(4U << highest_bit(capacity / VALUES_PER_ENTRY), SMALLEST_TABLE);
    builder->numbered = ARENA_NEW(builder->scratch, struct value_slot, slots);
    builder->numbered_mask = slots - 1;
    builder->numbered_room = slots / 8 * 5;
    new_value(builder, &(struct ir_inst){0}, unknown_bits(IR_VOID));
}

void grow_values(struct ir_builder *builder)
{
    struct ir_function *function = builder->function;
    uint32_t known = function->insts.capacity, users = known;
    builder->known = arena_grow(builder->scratch, builder->known, &known, sizeof *builder->known);
    builder->users = arena_grow(builder->scratch, builder->users, &users, sizeof *builder->users);
    function->insts.items = arena_grow(&function->context->shader, function->insts.items,
                                       &function->insts.capacity, sizeof(struct ir_inst));
}

ir_value new_value(struct ir_builder *builder, const struct ir_inst *inst,
                   struct ir_known_bits known)
{
    return push_value(builder, inst, known);
}

static void grow_table(struct ir_builder *builder)
{
    const struct value_slot *old = builder->numbered;
    uint32_t old_capacity = builder->numbered_mask + 1, mask = 4 * old_capacity - 1;
    if (old_capacity > UINT32_MAX / 4)
        fail(builder->module->context, FAILURE_MEMORY, "out of memory");
    builder->numbered_mask = mask;
    builder->numbered_room = old_capacity / 8 * 5 * 3;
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
    return is_alike(old, inst) &&
           (access ? !memcmp(ir_access(builder->function, old), access, sizeof *access)
                   : old->aux == inst->aux);
}

/* Inlined, the search for a constant or an operation loses the tests that only an access needs. */
HOT struct value_slot *probe(struct ir_builder *builder, const struct ir_inst *inst,
                             const struct ir_access *access)
{
    if (!builder->numbered_room)
        grow_table(builder);
    uint32_t hash =
        hash_inst(inst, access ? (uint32_t)access->offset_bytes + access->callee : inst->aux);
    for (uint32_t index = hash;; index++) {
        struct value_slot *slot = &builder->numbered[index & builder->numbered_mask];
        if (!slot->value) {
            slot->hash = hash;
            builder->numbered_room--;
            return slot;
        }
        if (slot->hash == hash && is_equal(builder, inst_of(builder, slot->value), inst, access))
            return slot;
    }
}

struct value_slot *find_access_slot(struct ir_builder *builder, const struct ir_inst *inst,
                                    const struct ir_access *access)
{
    return probe(builder, inst, access);
}

ir_value number_by_hash(struct ir_builder *builder, const struct ir_inst *inst,
                        struct ir_known_bits known)
{
    struct value_slot *slot = probe(builder, inst, NULL);
    if (!is_available(builder, slot->value))
        slot->value = append(builder, inst, known);
    return slot->value;
}

/* A value from a loop that has ended is not taken, though it may dominate: lanes leave in
 * different iterations, so out here it could count as divergent where a new one is uniform.
 *
 * A sample that needs its quad is taken from any dominator: the lanes that are here were there
 * too, so the older one's derivatives are at least as well defined. */
bool is_available_here(const struct ir_builder *builder, const struct ir_inst *inst)
{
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
    struct value_slot *slot = probe(builder, &inst, NULL);
    if (!slot->value)
        slot->value = new_value(builder, &inst, (struct ir_known_bits){~bits, bits});
    return slot->value;
}

ir_value ir_undef(struct ir_builder *builder, enum ir_type type)
{
    const struct ir_inst inst = {.op = IR_undef, .type = (uint8_t)type, .components = 1};
    struct value_slot *slot = probe(builder, &inst, NULL);
    if (!slot->value)
        slot->value = new_value(builder, &inst, unknown_bits(type));
    return slot->value;
}
