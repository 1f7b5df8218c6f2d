/* Lets one wide load stand in for several narrower ones. */
#include "ir/passes/wide_loads.h"

#include "ir/passes/edit.h"

ir_value ir_add_wide_load(struct ir_wide_loads *loads, ir_value model,
                          const struct ir_access *access, unsigned components)
{
    struct ir_function *function = loads->function;
    if (!loads->absorbed) {
        loads->value_count = function->insts.count;
        loads->absorbed =
            ARENA_NEW(&function->context->scratch, struct ir_absorbed_load, loads->value_count);
    }
    struct ir_inst wide = *ir_inst(function, model);
    wide.components = (uint8_t)components;
    wide.aux = function->accesses.count;
    VECTOR_PUSH(&function->context->shader, function->accesses, *access);
    ir_set_position(function, ir_position(function, model));
    return ir_add_inst(function, wide);
}

static struct ir_inst extract_from(ir_value load, unsigned index)
{
    return (struct ir_inst){
        .op = IR_extract, .type = IR_B32, .components = 1, .aux = index, .args = {load}};
}

void ir_absorb_load(struct ir_wide_loads *loads, ir_value load, ir_value wide)
{
    const struct ir_function *function = loads->function;
    struct ir_inst *inst = ir_inst(function, load);
    int32_t start = ir_access(function, ir_inst(function, wide))->offset_bytes;
    uint32_t first = (uint32_t)(ir_access(function, inst)->offset_bytes - start) / 4;
    if (inst->components > 1) {
        loads->absorbed[load] = (struct ir_absorbed_load){wide, first};
        loads->has_stale_users = true;
        return;
    }
    struct ir_inst extract = extract_from(wide, first);
    extract.block = inst->block;
    extract.next = inst->next;
    *inst = extract;
}

static ir_value add_after(struct ir_function *function, struct ir_inst inst, uint32_t block,
                          ir_value *previous)
{
    ir_value value = ir_add_inst(function, inst);
    ir_link_after(function, block, *previous, value);
    return *previous = value;
}

ir_value ir_component_after(struct ir_function *function, ir_value value, unsigned index,
                            uint32_t block, ir_value *previous)
{
    const struct ir_inst *inst = ir_inst(function, value);
    if (inst->op == IR_vector)
        return inst->args[index];
    if (inst->components == 1)
        return value;
    return add_after(function, extract_from(value, index), block, previous);
}

ir_value ir_data_after(struct ir_function *function, const ir_value *components, unsigned count,
                       uint32_t block, ir_value *previous)
{
    ir_value whole = count == 1 ? components[0] : ir_whole_load(function, components, count);
    if (whole)
        return whole;
    struct ir_inst vector = {.op = IR_vector, .type = IR_B32, .components = (uint8_t)count};
    memcpy(vector.args, components, count * sizeof *components);
    return add_after(function, vector, block, previous);
}

static struct ir_absorbed_load fate_of(const struct ir_wide_loads *loads, ir_value value)
{
    return value < loads->value_count ? loads->absorbed[value] : (struct ir_absorbed_load){0};
}

static void redirect_store(const struct ir_wide_loads *loads, ir_value previous, ir_value store)
{
    struct ir_function *function = loads->function;
    uint32_t block = ir_inst(function, store)->block;
    ir_value data = ir_inst(function, store)->args[2];
    struct ir_absorbed_load fate = fate_of(loads, data);
    if (!fate.by)
        return;
    unsigned count = ir_inst(function, data)->components;
    ir_value parts[4] = {0};
    for (unsigned i = 0; i < count; i++)
        parts[i] =
            ir_component_after(function, fate.by, fate.first_component + i, block, &previous);
    data = ir_data_after(function, parts, count, block, &previous);
    ir_inst(function, store)->args[2] = data;
}

/* A load that is not invariant may also be the descriptor of a pointer that was kept in memory. */
static bool leaves_no_user(const struct ir_wide_loads *loads, ir_value load)
{
    struct ir_function *function = loads->function;
    if (!fate_of(loads, load).by)
        return false;
    bool is_invariant = ir_access(function, ir_inst(function, load))->flags & IR_INVARIANT;
    function->is_swept &= is_invariant;
    return is_invariant;
}

/* Returns false if it has unlinked the access. */
static bool finish_access(const struct ir_wide_loads *loads, ir_value previous, ir_value access)
{
    if (ir_inst(loads->function, access)->op == IR_store) {
        redirect_store(loads, previous, access);
    } else if (leaves_no_user(loads, access)) {
        ir_unlink_after(loads->function, previous, access);
        return false;
    }
    return true;
}

/* The walk surveys the function as well, which spares the next pass its own. */
void ir_finish_wide_loads(struct ir_wide_loads *loads)
{
    struct ir_function *function = loads->function;
    if (!loads->has_stale_users)
        return;
    struct ir_survey *survey = ir_empty_survey(function);
    unsigned all = 0;
    struct ir_inst *insts = function->insts.items;
    ir_for_each_block (function, block) {
        ir_value previous = 0;
        for (ir_value value = ir_block(function, block)->first; value; value = insts[value].next) {
            struct ir_inst *inst = &insts[value];
            unsigned properties = ir_ops[inst->op].properties;
            all |= properties;
            if (inst->op == IR_extract) {
                struct ir_absorbed_load fate = fate_of(loads, inst->args[0]);
                if (fate.by) {
                    inst->aux += fate.first_component;
                    inst->args[0] = fate.by;
                }
            } else if (properties & (IR_READS | IR_WRITES)) {
                if (!finish_access(loads, previous, value))
                    continue;
                insts = function->insts.items; /* a store's new data may have moved them */
                survey->accesses[survey->access_count++] = value;
            }
            previous = value;
        }
    }
    survey->properties = all;
    function->survey = survey;
}
