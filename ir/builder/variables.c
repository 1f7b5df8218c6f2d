/* Turns variables into SSA values, making a phi only when a read needs it.
 *
 * A variable keeps the blocks that set it, in order. Since block order follows the edges, only the
 * blocks between a block and its dominator, or the rest of a loop around it, can change a variable
 * on the way. So a read finds the last block that set it and leaps up the dominator tree to the
 * first block after that one, the join, and asks the join's predecessors. The cost follows the
 * sets and the phis, not the blocks between.
 *
 * A read in a loop that has not ended cannot know what the rest will do, so it gets an unfinished
 * phi. One that proves trivial names its replacement in args[0] until the function is finished. */
#include "ir/builder/state.h"

enum { PHIS_COMPARED = 8, USUAL_VARIABLE_COUNT = 64 };

struct assignment {
    uint32_t block;
    ir_value value; /* at the block's end */
};

struct variable {
    VECTOR(struct assignment) earlier;
    struct assignment last;
    struct assignment last_read;
    enum ir_type type;
};

/* A variable's value as a block starts. */
struct entry_value {
    uint32_t block;
    ir_variable variable;
    ir_value value;
};

struct unfinished_phi {
    ir_variable variable;
    ir_value phi;
    uint32_t next;
};

/* A join that waits for its predecessors' values. Joins chain too far for the C stack. */
struct join {
    uint32_t block, needed;
    uint32_t first_argument; /* in ir_variables.arguments */
    ir_value phi;            /* of a loop, made first to break the cycle */
};

struct ir_variables {
    VECTOR(struct variable) all;
    VECTOR(struct unfinished_phi) unfinished_phis; /* a list's links count from 1 */
    VECTOR(struct join) joins;
    VECTOR(ir_value) arguments;
    struct entry_value *entries; /* open addressing; a free slot has block 0 */
    uint32_t entry_count, entry_capacity;
    bool has_replacements;
};

void start_variables(struct ir_builder *builder)
{
    struct ir_variables *variables = ARENA_NEW(builder->scratch, struct ir_variables, 1);
    variables->all.items = ARENA_RAW(builder->scratch, struct variable, USUAL_VARIABLE_COUNT);
    variables->all.capacity = USUAL_VARIABLE_COUNT;
    builder->variables = variables;
}

ir_variable ir_new_variables(struct ir_builder *builder, enum ir_type type, uint32_t count)
{
    struct ir_variables *variables = builder->variables;
    /* Variable 0 is not handed out, so that callers may use it for none. */
    ir_variable first = max_u32(variables->all.count, 1);
    if (count > UINT32_MAX - first)
        fail(builder->module->context, FAILURE_MEMORY, "out of memory");
    while (variables->all.capacity < first + count)
        variables->all.items = arena_grow(builder->scratch, variables->all.items,
                                          &variables->all.capacity, sizeof(struct variable));
    variables->all.count = first + count;
    for (struct variable *state = &variables->all.items[first]; count--; state++)
        *state = (struct variable){.type = type};
    return first;
}

void ir_set(struct ir_builder *builder, ir_variable variable, ir_value value)
{
    struct variable *state = &builder->variables->all.items[variable];
    if (!builder->block)
        return;
    if (state->last.block && state->last.block != builder->block)
        VECTOR_PUSH(builder->scratch, state->earlier, state->last);
    state->last = (struct assignment){builder->block, value};
}

/* The last assignment that does not stand after `block`; zeros if there is none. */
static struct assignment last_assignment(const struct variable *state, uint32_t block)
{
    if (state->last.block <= block)
        return state->last;
    uint32_t low = 0, high = state->earlier.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (state->earlier.items[middle].block <= block)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? state->earlier.items[low - 1] : (struct assignment){0};
}

static struct entry_value *find_entry(const struct ir_variables *variables, uint32_t block,
                                      ir_variable variable)
{
    uint64_t hash = ((uint64_t)block * 0x85ebca6b + variable) * 0x9e3779b97f4a7c15 >> 32;
    for (;; hash++) {
        struct entry_value *entry = &variables->entries[hash & (variables->entry_capacity - 1)];
        if (!entry->block || (entry->block == block && entry->variable == variable))
            return entry;
    }
}

static ir_value recall(const struct ir_variables *variables, uint32_t block, ir_variable variable)
{
    return variables->entry_count ? find_entry(variables, block, variable)->value : 0;
}

static void remember(struct ir_builder *builder, struct entry_value entry)
{
    struct ir_variables *variables = builder->variables;
    if (variables->entry_count == variables->entry_capacity / 2) {
        const struct entry_value *old = variables->entries;
        uint32_t old_capacity = variables->entry_capacity;
        if (old_capacity > UINT32_MAX / 2)
            fail(builder->module->context, FAILURE_MEMORY, "out of memory");
        variables->entry_capacity = max_u32(2 * old_capacity, 32);
        variables->entries =
            ARENA_NEW(builder->scratch, struct entry_value, variables->entry_capacity);
        for (uint32_t i = 0; i < old_capacity; i++)
            if (old[i].block)
                *find_entry(variables, old[i].block, old[i].variable) = old[i];
    }
    *find_entry(variables, entry.block, entry.variable) = entry;
    variables->entry_count++;
}

static bool is_replaced(const struct ir_inst *inst)
{
    return inst->op == IR_phi && inst->args[0];
}

static ir_value resolve(const struct ir_builder *builder, ir_value value)
{
    ir_value result = value;
    while (is_replaced(inst_of(builder, result)))
        result = inst_of(builder, result)->args[0];
    while (value != result) {
        struct ir_inst *phi = ir_inst(builder->function, value);
        value = phi->args[0];
        phi->args[0] = result;
    }
    return result;
}

/* The one value that a phi in `block` with these arguments would stand for, or 0. */
static ir_value sole_argument(const struct ir_builder *builder, uint32_t block, ir_value phi,
                              ir_value *args, uint32_t count)
{
    ir_value sole = 0, undef = 0;
    bool several = false;
    for (uint32_t i = 0; i < count; i++) {
        ir_value arg = args[i] = resolve(builder, args[i]);
        if (inst_of(builder, arg)->op == IR_undef) {
            undef = arg;
        } else if (arg != phi) {
            several |= sole && sole != arg;
            sole = arg;
        }
    }
    if (several || !sole)
        return several ? 0 : undef;
    uint32_t home = inst_of(builder, sole)->block;
    return !undef || (home != block && block_dominates(builder, home, block)) ? sole : 0;
}

static void replace_if_trivial(struct ir_builder *builder, ir_value value)
{
    struct ir_inst *phi = ir_inst(builder->function, value);
    uint32_t count = ir_block(builder->function, phi->block)->predecessors.count;
    phi->args[0] =
        sole_argument(builder, phi->block, value, ir_phi_args(builder->function, phi), count);
    builder->variables->has_replacements |= phi->args[0] != 0;
}

static ir_value new_phi(struct ir_builder *builder, uint32_t block, enum ir_type type,
                        const ir_value *args, uint32_t count)
{
    struct ir_function *function = builder->function;
    struct ir_block *home = ir_block(function, block);
    const struct ir_inst phi = {.op = IR_phi,
                                .type = (uint8_t)type,
                                .components = 1,
                                .block = block,
                                .next = home->first,
                                .aux = function->phi_args.count};
    struct ir_known_bits known = {UINT64_MAX, UINT64_MAX};
    for (uint32_t i = 0; i < count; i++) {
        VECTOR_PUSH(&function->context->shader, function->phi_args, args[i]);
        known.zeros &= builder->known[args[i]].zeros;
        known.ones &= builder->known[args[i]].ones;
    }
    home->first =
        new_value(builder, &phi, builder->optimize && args[0] ? known : unknown_bits(type));
    if (!home->last)
        home->last = home->first;
    return home->first;
}

/* Equal phis mostly come from the components of one vector, so only the newest are looked at. */
static ir_value find_equal_phi(const struct ir_builder *builder, uint32_t block,
                               const ir_value *args, uint32_t count)
{
    ir_value value = ir_block(builder->function, block)->first;
    for (unsigned i = 0; i < PHIS_COMPARED && inst_of(builder, value)->op == IR_phi; i++) {
        const struct ir_inst *phi = inst_of(builder, value);
        if (!memcmp(ir_phi_args(builder->function, phi), args, count * sizeof *args))
            return value;
        value = phi->next;
    }
    return 0;
}

static bool loop_may_set(const struct ir_builder *builder, const struct variable *state,
                         uint32_t header)
{
    uint32_t latch = ir_block(builder->function, header)->latch;
    return builder->block_states[header].open_loop ||
           (latch && last_assignment(state, latch).block >= header);
}

/* The value at the end of `block`; or 0, and the join whose value it is. */
static ir_value look_up(struct ir_builder *builder, ir_variable variable, uint32_t block,
                        uint32_t *join)
{
    const struct variable *state = &builder->variables->all.items[variable];
    struct assignment last = last_assignment(state, block);
    uint32_t header = ir_block(builder->function, block)->loop;
    if (header > last.block)
        *join = header;
    else if (last.block)
        *join = tree_highest_from(builder->function->dominators, block, last.block);
    else
        return ir_undef(builder, state->type);
    return *join == last.block ? last.value : recall(builder->variables, *join, variable);
}

static void start_join(struct ir_builder *builder, ir_variable variable, uint32_t block)
{
    struct ir_variables *variables = builder->variables;
    const struct variable *state = &variables->all.items[variable];
    const struct ir_block *home = ir_block(builder->function, block);
    struct join join = {block, home->predecessors.count, variables->arguments.count, 0};
    if (home->loop == block && loop_may_set(builder, state, block)) {
        join.phi = new_phi(builder, block, state->type, (ir_value[]){0, 0}, 2);
        remember(builder, (struct entry_value){block, variable, join.phi});
    } else if (home->loop == block) {
        join.needed = 1;
    }
    VECTOR_PUSH(builder->scratch, variables->joins, join);
}

static void finish_loop_join(struct ir_builder *builder, ir_variable variable,
                             const struct join *join, const ir_value *args)
{
    struct ir_variables *variables = builder->variables;
    struct block_state *header = &builder->block_states[join->block];
    memcpy(ir_phi_args(builder->function, inst_of(builder, join->phi)), args,
           join->needed * sizeof *args);
    if (!header->open_loop) {
        replace_if_trivial(builder, join->phi);
        return;
    }
    VECTOR_PUSH(builder->scratch, variables->unfinished_phis,
                (struct unfinished_phi){variable, join->phi, header->unfinished_phis});
    header->unfinished_phis = variables->unfinished_phis.count;
}

static void finish_join(struct ir_builder *builder, ir_variable variable)
{
    struct ir_variables *variables = builder->variables;
    struct join join = variables->joins.items[--variables->joins.count];
    ir_value *args = &variables->arguments.items[join.first_argument];
    variables->arguments.count = join.first_argument;
    if (join.phi) {
        finish_loop_join(builder, variable, &join, args);
        return;
    }
    /* The search may have gone round a loop and settled this join on the way. */
    if (recall(variables, join.block, variable))
        return;
    ir_value value = sole_argument(builder, join.block, 0, args, join.needed);
    if (!value)
        value = find_equal_phi(builder, join.block, args, join.needed);
    if (!value)
        value =
            new_phi(builder, join.block, variables->all.items[variable].type, args, join.needed);
    remember(builder, (struct entry_value){join.block, variable, value});
}

static ir_value value_at_end(struct ir_builder *builder, ir_variable variable, uint32_t block)
{
    struct ir_variables *variables = builder->variables;
    uint32_t first = 0, next = 0;
    ir_value value = look_up(builder, variable, block, &first);
    if (value)
        return resolve(builder, value);
    start_join(builder, variable, first);
    while (variables->joins.count) {
        const struct join *join = &variables->joins.items[variables->joins.count - 1];
        uint32_t index = variables->arguments.count - join->first_argument;
        if (index == join->needed) {
            finish_join(builder, variable);
            continue;
        }
        uint32_t predecessor = ir_block(builder->function, join->block)->predecessors.items[index];
        value = look_up(builder, variable, predecessor, &next);
        if (value)
            VECTOR_PUSH(builder->scratch, variables->arguments, value);
        else
            start_join(builder, variable, next);
    }
    return resolve(builder, recall(variables, first, variable));
}

ir_value ir_get(struct ir_builder *builder, ir_variable variable)
{
    struct variable *state = &builder->variables->all.items[variable];
    uint32_t block = builder->block;
    if (!block)
        return ir_undef(builder, state->type);
    if (state->last.block == block)
        return state->last.value;
    /* The entry dominates all, and only a loop could bring a later value. */
    if (state->last.block == 1 && !builder->loop)
        return state->last.value;
    if (state->last_read.block != block)
        state->last_read = (struct assignment){block, value_at_end(builder, variable, block)};
    return state->last_read.value;
}

void finish_loop_phis(struct ir_builder *builder, uint32_t header)
{
    uint32_t latch = ir_block(builder->function, header)->latch;
    for (uint32_t link = builder->block_states[header].unfinished_phis; link;) {
        struct unfinished_phi unfinished = builder->variables->unfinished_phis.items[link - 1];
        if (latch) {
            ir_value again = value_at_end(builder, unfinished.variable, latch);
            ir_phi_args(builder->function, inst_of(builder, unfinished.phi))[1] = again;
        }
        replace_if_trivial(builder, unfinished.phi);
        link = unfinished.next;
    }
}

static void apply_replacements(struct ir_builder *builder, struct ir_block *block)
{
    struct ir_function *function = builder->function;
    block->condition = resolve(builder, block->condition);
    block->last = 0;
    for (ir_value *link = &block->first; *link;) {
        struct ir_inst *inst = ir_inst(function, *link);
        if (is_replaced(inst)) {
            *link = inst->next;
            continue;
        }
        bool is_phi = inst->op == IR_phi;
        ir_value *args = is_phi ? ir_phi_args(function, inst) : inst->args;
        uint32_t count = is_phi ? block->predecessors.count : ir_ops[inst->op].argument_count;
        for (uint32_t i = 0; i < count; i++)
            if (is_replaced(inst_of(builder, args[i])))
                args[i] = resolve(builder, args[i]);
        block->last = *link;
        link = &inst->next;
    }
}

void remove_trivial_phis(struct ir_builder *builder)
{
    struct ir_function *function = builder->function;
    if (!builder->variables->has_replacements)
        return;
    /* A replacement may have made the phis that use it trivial too. */
    ir_for_each_block (function, block) {
        ir_value phi = ir_block(function, block)->first;
        for (; inst_of(builder, phi)->op == IR_phi; phi = inst_of(builder, phi)->next)
            if (!is_replaced(inst_of(builder, phi)))
                replace_if_trivial(builder, phi);
    }
    ir_for_each_block (function, block)
        apply_replacements(builder, ir_block(function, block));
}
