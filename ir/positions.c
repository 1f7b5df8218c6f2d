/* Keeps and searches a function's position marks. */
#include "ir/ir.h"

uint32_t ir_position(const struct ir_function *function, ir_value value)
{
    const struct ir_position_mark *marks = function->position_marks.items;
    uint32_t low = 0, high = function->position_marks.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (marks[middle].first <= value)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? marks[low - 1].position : 0;
}

void ir_set_position(struct ir_function *function, uint32_t position)
{
    uint32_t count = function->position_marks.count;
    struct ir_position_mark *last = count ? &function->position_marks.items[count - 1] : NULL;
    struct ir_position_mark mark = {function->insts.count, position};
    if (last && last->first == mark.first)
        *last = mark;
    else if (position != (last ? last->position : 0))
        VECTOR_PUSH(&function->context->shader, function->position_marks, mark);
}
