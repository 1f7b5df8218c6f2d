/* Starts and finishes a function, and builds its blocks, loops and dominator tree.
 * All edges to a block but a latch's exist when it is placed, so its dominator is known at once. */
#include "ir/builder/state.h"

enum { USUAL_INSTRUCTION_COUNT = 160, USUAL_BLOCK_COUNT = 8 };

static struct block_state *state_of(const struct ir_builder *builder, uint32_t block)
{
    return &builder->block_states[block];
}

static void start_blocks(struct ir_builder *builder, uint32_t capacity)
{
    struct ir_function *function = builder->function;
    struct arena *arena = &function->context->shader;
    function->blocks.items = ARENA_RAW(arena, struct ir_block, capacity);
    function->blocks.capacity = capacity;
    function->blocks.items[function->blocks.count++] = (struct ir_block){0};
    function->dominators = ARENA_RAW(arena, struct tree_node, capacity);
    function->dominators[0] = (struct tree_node){0};
    builder->block_states = ARENA_RAW(builder->scratch, struct block_state, capacity);
}

static void grow_blocks(struct ir_builder *builder)
{
    struct ir_function *function = builder->function;
    struct arena *arena = &function->context->shader;
    uint32_t states = function->blocks.capacity, nodes = states;
    builder->block_states =
        arena_grow(builder->scratch, builder->block_states, &states, sizeof(struct block_state));
    function->dominators =
        arena_grow(arena, function->dominators, &nodes, sizeof(struct tree_node));
    function->blocks.items = arena_grow(arena, function->blocks.items, &function->blocks.capacity,
                                        sizeof(struct ir_block));
}

static struct ir_block *start_block(struct ir_builder *builder, uint32_t dominator,
                                    uint32_t predecessor_capacity)
{
    struct ir_function *function = builder->function;
    struct arena *arena = &function->context->shader;
    if (function->blocks.count == function->blocks.capacity)
        grow_blocks(builder);
    builder->block = function->blocks.count++;
    tree_attach(function->dominators, builder->block, dominator);
    *state_of(builder, builder->block) = (struct block_state){0};
    struct ir_block *block = ir_block(function, builder->block);
    *block = (struct ir_block){.dominator = dominator, .loop = builder->loop};
    block->predecessors.items = ARENA_RAW(arena, uint32_t, predecessor_capacity);
    block->predecessors.capacity = predecessor_capacity;
    return block;
}

struct ir_builder *ir_builder_start_sized(struct ir_module *module, uint32_t instruction_count)
{
    struct context *context = module->context;
    struct ir_builder *builder = ARENA_NEW(&context->scratch, struct ir_builder, 1);
    builder->module = module;
    builder->optimize = module->optimize;
    builder->scratch = &context->scratch;
    builder->function = ARENA_NEW(&context->shader, struct ir_function, 1);
    builder->function->context = context;
    builder->function->is_folded = true;
    start_values(builder, instruction_count);
    start_variables(builder);
    start_blocks(builder, USUAL_BLOCK_COUNT);
    VECTOR_PUSH(builder->scratch, builder->edges, (struct pending_edge){0});
    /* Label 0 is not handed out, so that callers may use it for none. */
    VECTOR_PUSH(builder->scratch, builder->labels, (struct label_state){.placed = true});
    start_block(builder, 0, 0);
    return builder;
}

struct ir_builder *ir_builder_start(struct ir_module *module)
{
    return ir_builder_start_sized(module, USUAL_INSTRUCTION_COUNT);
}

struct ir_function *ir_builder_function(const struct ir_builder *builder)
{
    return builder->function;
}

bool ir_is_reachable(const struct ir_builder *builder)
{
    return builder->block != 0;
}

ir_label ir_new_label(struct ir_builder *builder)
{
    VECTOR_PUSH(builder->scratch, builder->labels, (struct label_state){0});
    return builder->labels.count - 1;
}

static void add_edge(struct ir_builder *builder, uint32_t side, ir_label target)
{
    struct label_state *label = &builder->labels.items[target];
    if (label->placed)
        fail(builder->module->context, FAILURE_INVALID,
             "control flow is not structured: a branch goes back to an earlier block");
    VECTOR_PUSH(builder->scratch, builder->edges,
                (struct pending_edge){builder->block, side, label->last_edge});
    label->last_edge = builder->edges.count - 1;
    label->edge_count++;
    builder->pending_edge_count++;
}

void ir_jump(struct ir_builder *builder, ir_label target)
{
    if (builder->block)
        add_edge(builder, 0, target);
    builder->block = 0;
}

void ir_branch(struct ir_builder *builder, ir_value condition, ir_label if_true, ir_label if_false)
{
    if (!builder->block)
        return;
    const struct ir_inst *inst = inst_of(builder, condition);
    if (inst->op == IR_const || inst->op == IR_undef || if_true == if_false) {
        ir_jump(builder, ir_constant(inst) ? if_true : if_false);
        return;
    }
    bool inverted = builder->optimize && inst->op == IR_not;
    ir_block(builder->function, builder->block)->condition = inverted ? inst->args[0] : condition;
    add_edge(builder, inverted, if_true);
    add_edge(builder, !inverted, if_false);
    builder->block = 0;
}

/* A label that only the last block jumps to needs no block of its own. */
static bool continues_last_block(const struct ir_builder *builder, const struct label_state *label)
{
    uint32_t source = builder->edges.items[label->last_edge].block;
    const struct ir_block *block = ir_block(builder->function, source);
    return label->edge_count == 1 && source == builder->function->blocks.count - 1 &&
           !block->condition && block->loop == builder->loop;
}

static void start_labelled_block(struct ir_builder *builder, const struct label_state *label)
{
    const struct pending_edge *edges = builder->edges.items;
    uint32_t dominator = edges[label->last_edge].block;
    for (uint32_t edge = label->last_edge; edge; edge = edges[edge].previous)
        dominator = ir_shared_dominator(builder->function, dominator, edges[edge].block);
    if (dominator < builder->loop)
        fail(builder->module->context, FAILURE_INVALID,
             "control flow is not structured: a branch enters a loop past its header");

    struct ir_block *block = start_block(builder, dominator, label->edge_count);
    uint32_t index = block->predecessors.count = label->edge_count;
    for (uint32_t edge = label->last_edge; edge; edge = edges[edge].previous) {
        block->predecessors.items[--index] = edges[edge].block;
        ir_block(builder->function, edges[edge].block)->successors[edges[edge].side] =
            builder->block;
    }
}

bool ir_place(struct ir_builder *builder, ir_label label)
{
    ir_jump(builder, label);
    struct label_state *state = &builder->labels.items[label];
    if (state->placed)
        fail(builder->module->context, FAILURE_INTERNAL, "a label is placed twice");
    state->placed = true;
    if (!state->edge_count)
        return false;
    if (builder->unreachable_loops)
        fail(builder->module->context, FAILURE_INVALID,
             "control flow is not structured: a branch enters a loop past its header");
    builder->pending_edge_count -= state->edge_count;
    if (continues_last_block(builder, state))
        builder->block = builder->function->blocks.count - 1;
    else
        start_labelled_block(builder, state);
    return true;
}

void ir_begin_loop(struct ir_builder *builder, enum ir_loop_hint hint)
{
    uint32_t before = builder->block;
    if (!before) {
        builder->unreachable_loops++;
        return;
    }
    struct ir_block *header = start_block(builder, before, 2);
    header->predecessors.items[header->predecessors.count++] = before;
    header->outer_loop = builder->loop;
    header->loop = builder->loop = builder->block;
    header->loop_hint = (uint8_t)hint;
    ir_block(builder->function, before)->successors[0] = builder->block;
    state_of(builder, builder->block)->open_loop = true;
}

void ir_end_loop(struct ir_builder *builder)
{
    if (builder->unreachable_loops) {
        builder->unreachable_loops--;
        return;
    }
    uint32_t loop = builder->loop, latch = builder->block;
    if (!loop)
        fail(builder->module->context, FAILURE_INTERNAL, "a loop ends that has not begun");
    struct ir_block *header = ir_block(builder->function, loop);
    if (latch) {
        header->latch = latch;
        header->predecessors.items[header->predecessors.count++] = latch;
        ir_block(builder->function, latch)->successors[0] = loop;
    } else {
        builder->has_false_loops = true;
    }
    state_of(builder, loop)->open_loop = false;
    builder->loop = header->outer_loop;
    builder->block = 0;
    finish_loop_phis(builder, loop);
}

/* Moves the blocks of each loop that never got a latch into the loop around it. A header stands
 * before its blocks, so its own `loop` already names the answer. */
static void dissolve_false_loops(struct ir_function *function)
{
    ir_for_each_block (function, index) {
        struct ir_block *block = ir_block(function, index);
        block->outer_loop = ir_block(function, block->outer_loop)->loop;
        if (block->loop != index) {
            block->loop = ir_block(function, block->loop)->loop;
        } else if (!block->latch) {
            block->loop = block->outer_loop;
            block->outer_loop = 0;
            block->loop_hint = IR_LOOP_DEFAULT;
        }
    }
}

struct ir_function *ir_builder_finish(struct ir_builder *builder)
{
    if (builder->loop || builder->unreachable_loops || builder->pending_edge_count)
        fail(builder->module->context, FAILURE_INTERNAL,
             "a function ends with a loop open or a label not placed");
    if (!builder->block)
        start_block(builder, 1, 0);
    remove_trivial_phis(builder);
    if (builder->has_false_loops)
        dissolve_false_loops(builder->function);
    return builder->function;
}
