/* Remove the callees that the entry point no longer reaches, and give their variables size 0.
 * Method: callers stand after their callees, so one backward walk finds all that are called. */
#include "ir/passes/unused_callees.h"

static void mark_calls(const struct ir_function *function, bool *is_called)
{
    ir_for_each_block (function, block) {
        ir_for_each_inst (function, block, value) {
            if (ir_inst(function, value)->op == IR_call)
                is_called[ir_callee(function, ir_inst(function, value))] = true;
        }
    }
}

/* Any other access has callee 0, whose new number is 0 in any case. */
static void renumber_calls(const struct ir_function *function, const uint32_t *numbers)
{
    for (uint32_t i = 0; i < function->accesses.count; i++)
        function->accesses.items[i].callee = numbers[function->accesses.items[i].callee];
}

static void free_frames(struct ir_module *module)
{
    bool *is_live = ARENA_NEW(&module->context->scratch, bool, module->frame_count + 1);
    is_live[0] = true;
    for (uint32_t i = 0; i < module->callees.count; i++)
        is_live[module->callees.items[i]->frame] = true;
    for (uint32_t i = 1; i < module->objects.count; i++) {
        struct ir_object *object = &module->objects.items[i];
        if (object->frame > module->frame_count || !is_live[object->frame])
            object->size_bytes = 0;
    }
}

void ir_remove_unused_callees(struct ir_module *module)
{
    struct arena *scratch = &module->context->scratch;
    struct ir_function **callees = module->callees.items;
    uint32_t count = module->callees.count, kept = 0;
    bool *is_called = ARENA_NEW(scratch, bool, count);
    uint32_t *numbers = ARENA_NEW(scratch, uint32_t, count);
    mark_calls(module->main, is_called);
    for (uint32_t i = count; i--;) {
        if (is_called[i])
            mark_calls(callees[i], is_called);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!is_called[i])
            continue;
        renumber_calls(callees[i], numbers);
        numbers[i] = kept;
        callees[kept++] = callees[i];
    }
    renumber_calls(module->main, numbers);
    module->callees.count = kept;
    free_frames(module);
}
