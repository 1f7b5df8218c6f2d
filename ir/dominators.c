/* Finds dominators. All edges but a latch's go forward, so one walk in block order is enough. */
#include "ir/ir.h"

uint32_t ir_find_dominator(const struct ir_function *function, uint32_t index)
{
    const struct ir_block *block = ir_block(function, index);
    uint32_t dominator = 0;
    for (uint32_t i = block->predecessors.count; i-- > 0;) {
        uint32_t other = block->predecessors.items[i];
        if (other < index)
            dominator = dominator ? ir_shared_dominator(function, dominator, other) : other;
    }
    return dominator || index == 1 ? dominator : 1;
}

void ir_find_dominators(struct ir_function *function)
{
    function->dominators =
        ARENA_RAW(&function->context->shader, struct tree_node, function->blocks.count);
    function->dominators[0] = (struct tree_node){0};
    ir_for_each_block (function, block) {
        ir_block(function, block)->dominator = ir_find_dominator(function, block);
        tree_attach(function->dominators, block, ir_block(function, block)->dominator);
    }
}
