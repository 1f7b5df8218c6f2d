/* Calls and returns. The walk goes on in the callee, and comes back when its blocks are done. Most
 * are inlined, their parameters standing for the arguments; routines.c has those that are not. */
#include "frontend/control.h"
#include "frontend/pointer.h"

/* Makes `to` stand for an id of the same type. A pointer stays known for what it is. */
static void pass(struct reader *r, struct id *to, uint32_t from)
{
    struct id *source = spv_usable(r, from);
    if (source->kind != ID_POINTER) {
        to->values = spv_value(r, from, to->type);
        to->kind = ID_VALUE;
        return;
    }
    if (!spv_same_type(source->type, to->type))
        spv_invalid(r, "%%%u has the wrong type", from);
    to->kind = ID_POINTER;
    to->pointer = source->pointer;
    if (to->decorated & (DECORATED_VOLATILE | DECORATED_COHERENT)) {
        struct pointer pointer = *source->pointer;
        pointer.decorated |= to->decorated & (DECORATED_VOLATILE | DECORATED_COHERENT);
        spv_define_pointer(r, to, &pointer);
    }
}

void spv_read_copy(struct reader *r)
{
    pass(r, r->result, r->operands[0]);
}

void spv_read_logical_copy(struct reader *r)
{
    struct id *source = spv_usable(r, r->operands[0]);
    spv_require(r, spv_match_logically(r, source->type, r->result_type),
                "the result has the wrong type");
    spv_define_as(r, spv_scalars_of(r, source));
}

void spv_read_call(struct reader *r)
{
    struct function *callee = r->ids[r->operands[0]].function;
    const struct type *type = callee->id->type;
    spv_require(r, spv_same_type(r->result_type, type), "the result has the wrong type");
    if (callee->called && spv_call_routine(r, callee))
        return;
    for (uint32_t i = 0; !callee->called && i < callee->parameters.count; i++)
        pass(r, callee->parameters.items[i], r->operands[1 + i]);
    callee->call_position = r->position;
    callee->call_block = r->block;
    callee->returned = (struct id){.type = type};
    callee->return_variables = callee->exit_count > 1 ? spv_new_variables(r, type) : 0;
    spv_enter_function(r, callee);
}

void spv_read_return(struct reader *r)
{
    struct function *function = r->function;
    const struct type *type = function->id->type;
    if (r->opcode != SpvOpUnreachable)
        spv_require(r, (r->opcode == SpvOpReturn) == (type->kind == TYPE_VOID),
                    "the return does not fit the function's type");
    if (r->opcode == SpvOpReturnValue && !function->return_variables) {
        pass(r, &function->returned, r->operands[0]);
    } else if (r->opcode == SpvOpReturnValue) {
        const ir_value *values = spv_value(r, r->operands[0], type);
        spv_spend_on(r, type->scalar_count);
        for (uint32_t i = 0; i < type->scalar_count; i++)
            ir_set(r->builder, function->return_variables + i, values[i]);
    }
    spv_jump(r, &function->exit);
    spv_next_block(r);
}

static const ir_value *returned_scalars(struct reader *r, struct function *callee)
{
    if (callee->returned.kind != ID_UNDEFINED)
        return spv_scalars_of(r, &callee->returned);
    const struct type *type = callee->id->type;
    const uint8_t *leaves = spv_leaves(r, type);
    ir_value *values = spv_new_values(r, type->scalar_count);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        values[i] = callee->return_variables ? ir_get(r->builder, callee->return_variables + i)
                                             : ir_undef(r->builder, leaves[i]);
    return values;
}

bool spv_leave_function(struct reader *r)
{
    struct function *callee = r->function;
    bool returns = spv_land(r, &callee->exit);
    r->function = callee->caller;
    if (!callee->caller || !(returns || callee->called))
        return returns;
    r->block = callee->call_block;
    r->first_block = callee->caller->first_block;
    spv_decode(r, callee->call_position);
    if (callee->called)
        spv_finish_routine(r, callee, returns ? returned_scalars(r, callee) : NULL);
    else if (callee->returned.kind == ID_POINTER)
        spv_define_pointer(r, r->result, callee->returned.pointer);
    else
        spv_define_as(r, returned_scalars(r, callee));
    return true;
}
