/* The walk that builds IR: takes each function's blocks in order, skips those that constant
 * branches cut off, and opens and closes loops. It is one loop, whatever the nesting. A phi is a
 * set of builder variables, which each edge sets and the phi reads once. */
#include "frontend/control.h"
#include "frontend/emit.h"
#include "frontend/stage.h"

ir_label spv_label(struct reader *r, struct landing *landing)
{
    if (!landing->label)
        landing->label = ir_new_label(r->builder);
    return landing->label;
}

void spv_jump(struct reader *r, struct landing *landing)
{
    r->pending_jump = landing;
}

void spv_flush_jump(struct reader *r)
{
    if (r->pending_jump)
        ir_jump(r->builder, spv_label(r, r->pending_jump));
    r->pending_jump = NULL;
}

bool spv_land(struct reader *r, struct landing *landing)
{
    if (landing->label) {
        spv_flush_jump(r);
        return ir_place(r->builder, landing->label);
    }
    if (r->pending_jump != landing)
        return false;
    r->pending_jump = NULL;
    return true;
}

static void set_phi(struct reader *r, uint32_t value, ir_variable *variables)
{
    const struct type *type = r->ids[r->words[r->position + 1]].type;
    const ir_value *values = spv_value(r, value, type);
    if (!*variables)
        *variables = spv_new_variables(r, type);
    spv_spend_on(r, type->scalar_count);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        ir_set(r->builder, *variables + i, values[i]);
}

static void set_phis(struct reader *r, const struct edge *edge, struct block *target)
{
    if (!target->phi_variables)
        target->phi_variables = ARENA_NEW(r->arena, ir_variable, target->phis.count);
    uint32_t terminator = r->position;
    for (uint32_t i = 0; i < target->phis.count; i++) {
        r->position = target->phis.items[i];
        set_phi(r, edge->phi_values[i], &target->phi_variables[i]);
    }
    r->position = terminator;
}

struct landing *spv_take_edge(struct reader *r, const struct edge *edge)
{
    struct block *target = &r->blocks[edge->target];
    if (target->phis.count)
        set_phis(r, edge, target);
    return target->rank <= r->blocks[r->block].rank ? &target->latch : &target->entry;
}

void spv_read_phi(struct reader *r)
{
    struct block *block = &r->blocks[r->block];
    ir_variable variables = block->phi_variables[block->phis_read++];
    ir_value *values = spv_define(r);
    for (uint32_t i = 0; i < r->result_type->scalar_count; i++)
        values[i] = ir_get(r->builder, variables + i);
}

void spv_read_branch(struct reader *r)
{
    spv_jump(r, spv_take_edge(r, r->blocks[r->block].edges));
    spv_next_block(r);
}

void spv_read_conditional_branch(struct reader *r)
{
    spv_require(r, r->operand_count != 4, "a branch has two weights or none");
    const struct edge *edges = r->blocks[r->block].edges;
    ir_value condition = spv_scalar(r, 0, BASE_BOOL);
    uint64_t known = true;
    const struct edge *sole =
        r->traits & TRAIT_TERMINATES ? spv_demote_by_branch(r, condition) : NULL;
    if (sole) {
        spv_jump(r, spv_take_edge(r, sole));
    } else if (edges[0].target == edges[1].target || is_constant(r, condition, &known)) {
        spv_jump(r, spv_take_edge(r, &edges[!known]));
    } else {
        ir_label if_true = spv_label(r, spv_take_edge(r, &edges[0]));
        ir_label if_false = spv_label(r, spv_take_edge(r, &edges[1]));
        ir_branch(r->builder, condition, if_true, if_false);
    }
    spv_next_block(r);
}

static void close_finished_loops(struct reader *r, struct function *function)
{
    while (function->open_loop && r->blocks[function->open_loop].last_rank < function->next_rank) {
        struct block *header = &r->blocks[function->open_loop];
        if (!spv_land(r, &header->latch))
            spv_flush_jump(r);
        ir_end_loop(r->builder);
        r->loop_depth--;
        function->open_loop = header->loop;
    }
}

static bool enter_block(struct reader *r, struct function *function)
{
    uint32_t index = function->order[function->next_rank++];
    struct block *block = &r->blocks[index];
    if (block->case_test)
        spv_build_case_test(r, block);
    if (!spv_land(r, &block->entry))
        return false;
    if (block->continue_target) {
        if (r->discards && r->has_helpers)
            spv_retire_helpers(r, block);
        ir_begin_loop(r->builder, block->loop_hint);
        r->loop_depth++;
        function->open_loop = index;
    }
    block->is_built = true;
    r->block = index;
    r->first_block = function->first_block;
    r->next_position = block->start;
    return true;
}

void spv_next_block(struct reader *r)
{
    while (r->function) {
        struct function *function = r->function;
        close_finished_loops(r, function);
        if (function->next_rank < function->order_count ? enter_block(r, function)
                                                        : spv_leave_function(r))
            return;
    }
}

void spv_enter_function(struct reader *r, struct function *function)
{
    for (uint32_t rank = 0; rank < function->order_count; rank++) {
        struct block *block = &r->blocks[function->order[rank]];
        block->entry = block->latch = (struct landing){0};
        block->phi_variables = NULL;
        block->phis_read = 0;
        block->case_test = NULL;
    }
    function->caller = r->function;
    function->quad_needed_later = r->function && spv_needs_quad_from(r, r->blocks[r->block].rank);
    function->next_rank = 0;
    function->exit = (struct landing){0};
    r->function = function;
    spv_jump(r, &r->blocks[function->first_block].entry);
    spv_next_block(r);
}

enum { FLOAT_DECORATIONS = DECORATED_FAST_MATH | DECORATED_NO_CONTRACTION };

/* NoContraction is how GLSL's and HLSL's `precise` arrives, whose users expect IEEE results. */
static void choose_float_flags(struct reader *r)
{
    unsigned flags = r->default_float_flags;
    uint32_t mask;
    if (r->result->decorated & DECORATED_FAST_MATH &&
        spv_decoration(r, r->result, SpvDecorationFPFastMathMode, &mask))
        flags = spv_fast_math_flags(mask);
    if (r->result->decorated & DECORATED_NO_CONTRACTION)
        flags = IR_EXACT | IR_KEEP_SPECIALS;
    if (flags != r->float_flags)
        ir_set_float_flags(r->builder, r->float_flags = flags);
}

/* What few shaders need around an instruction. */
__attribute__((noinline)) static void read_with_care(struct reader *r)
{
    if (r->row->form & HAS_RESULT)
        choose_float_flags(r);
    if (r->positions)
        ir_set_position(r->output, r->positions[r->position]);
    const struct ir_function *output = r->output;
    ir_value first_new = output->insts.count;
    r->row->read(r);
    if (r->defined && r->defined->type->scalar == IR_B16 && r->output == output)
        spv_pack_halves(r, r->defined, first_new);
}

void spv_build_entry_point(struct reader *r)
{
    bool needs_care = r->positions || r->has_16_bit_types || r->all_decorated & FLOAT_DECORATIONS;
    unsigned carefree_flags = needs_care ? UINT32_MAX : r->default_float_flags;
    spv_enter_function(r, r->ids[r->entry_id].function);
    while (r->function) {
        spv_decode_in_block(r, r->next_position);
        if (r->float_flags != carefree_flags)
            read_with_care(r);
        else
            r->row->read(r);
        if (r->defined)
            r->defined->kind = ID_VALUE;
        r->defined = NULL;
        if (r->output->insts.count > r->operation_budget)
            spv_unsupported(r,
                            "with its calls inlined, the shader is over the limit of %u operations",
                            MAX_OPERATIONS);
    }
}
