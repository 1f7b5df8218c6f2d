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

static void set_phi(struct reader *r, const uint32_t *phi, ir_variable *variables)
{
    uint32_t length = phi[0] >> SpvWordCountShift, parent = r->blocks[r->block].id, at = 3;
    const struct type *type = r->ids[phi[1]].type;
    while (at + 1 < length && phi[at + 1] != parent)
        at += 2;
    if (at + 1 >= length)
        spv_invalid(r, "the phi has no value for the edge from %%%u", parent);
    const ir_value *values = spv_value(r, phi[at], type);
    if (!*variables)
        *variables = spv_new_variables(r, type);
    spv_spend_on(r, type->scalar_count);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        ir_set(r->builder, *variables + i, values[i]);
}

struct landing *spv_take_edge(struct reader *r, uint32_t target)
{
    struct block *block = &r->blocks[target];
    if (block->phi_count && !block->phi_variables)
        block->phi_variables = ARENA_NEW(r->arena, ir_variable, block->phi_count);
    uint32_t terminator = r->position;
    r->position = block->start;
    for (uint32_t phi = 0; phi < block->phi_count;) {
        const uint32_t *words = &r->words[r->position];
        if ((*words & SpvOpCodeMask) == SpvOpPhi)
            set_phi(r, words, &block->phi_variables[phi++]);
        r->position += *words >> SpvWordCountShift;
    }
    r->position = terminator;
    return block->rank <= r->blocks[r->block].rank ? &block->latch : &block->entry;
}

void spv_read_phi(struct reader *r)
{
    struct block *block = &r->blocks[r->block];
    spv_require(r, block->phi_variables, "a function's first block cannot have a phi");
    ir_variable variables = block->phi_variables[block->phis_read++];
    ir_value *values = spv_define(r);
    for (uint32_t i = 0; i < r->result_type->scalar_count; i++)
        values[i] = ir_get(r->builder, variables + i);
}

void spv_read_branch(struct reader *r)
{
    spv_jump(r, spv_take_edge(r, r->blocks[r->block].successors[0]));
    spv_next_block(r);
}

void spv_read_conditional_branch(struct reader *r)
{
    const uint32_t *successors = r->blocks[r->block].successors;
    ir_value condition = spv_scalar(r, 0, BASE_BOOL);
    uint64_t known = true;
    uint32_t sole = r->traits & TRAIT_TERMINATES ? spv_demote_by_branch(r, condition) : 0;
    if (sole) {
        spv_jump(r, spv_take_edge(r, sole));
    } else if (successors[0] == successors[1] || is_constant(r, condition, &known)) {
        spv_jump(r, spv_take_edge(r, successors[!known]));
    } else {
        ir_label if_true = spv_label(r, spv_take_edge(r, successors[0]));
        ir_label if_false = spv_label(r, spv_take_edge(r, successors[1]));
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
    if (block->continue_id) {
        if (r->discards && r->has_helpers)
            spv_retire_helpers(r, block);
        ir_begin_loop(r->builder, block->loop_hint);
        r->loop_depth++;
        function->open_loop = index;
    }
    r->block = index;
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
    function->next_rank = 0;
    function->exit = (struct landing){0};
    r->function = function;
    spv_jump(r, &r->blocks[function->first_block].entry);
    spv_next_block(r);
}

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

/* spv_decode() for an instruction that the survey has checked. */
static void decode_again(struct reader *r)
{
    uint32_t position = r->position = r->next_position;
    const uint32_t *words = &r->words[position];
    uint32_t length = *words >> SpvWordCountShift, opcode = r->opcode = *words & SpvOpCodeMask,
             head = 1;
    const struct opcode *row = r->row = &spv_opcode_rows[spv_row_of_opcode[opcode]];
    if (row->form & HAS_RESULT) { /* within a block, a result always has a type */
        r->result = &r->ids[words[2]];
        r->result_type = r->result->type;
        r->result->kind = ID_SURVEYED; /* forget an earlier inlining */
        choose_float_flags(r);
        head = 3;
    }
    r->next_position = position + length;
    r->operands = words + head;
    r->operand_count = length - head;
}

void spv_build_entry_point(struct reader *r)
{
    spv_enter_function(r, r->ids[r->entry_id].function);
    while (r->function) {
        decode_again(r);
        if (r->positions)
            ir_set_position(r->output, r->positions[r->position]);
        const struct ir_function *output = r->output;
        ir_value first_new = output->insts.count;
        r->row->read(r);
        if (!r->defined)
            continue;
        if (r->defined->type->scalar == IR_B16 && r->output == output)
            spv_pack_halves(r, r->defined, first_new);
        r->defined->kind = ID_VALUE;
        r->defined = NULL;
    }
}
