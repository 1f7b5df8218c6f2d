/* Edits b32 sums and products in place, knowing how often each value is used. */
#include "ir/passes/float_editor.h"

#include "ir/builder.h"
#include "ir/passes/edit.h"

static void count_other_uses(struct float_editor *editor, struct ir_inst *inst)
{
    struct ir_operands operands = ir_operands_of(editor->function, inst);
    for (uint32_t i = 0; i < operands.count; i++) {
        editor->facts[operands.items[i]].uses++;
        editor->facts[operands.items[i]].is_pinned = true;
    }
}

void float_editor_start(struct float_editor *editor, struct ir_function *function)
{
    uint32_t capacity = function->insts.count + 32;
    struct float_facts *facts =
        ARENA_NEW(&function->context->scratch, struct float_facts, capacity);
    *editor = (struct float_editor){.function = function, .facts = facts, .capacity = capacity};
    struct ir_inst *insts = function->insts.items;
    ir_for_each_block (function, block) {
        for (ir_value value = ir_block(function, block)->first; value; value = insts[value].next) {
            struct ir_inst *inst = &insts[value];
            if ((ir_ops[inst->op].properties & (IR_FLOAT | IR_PACKED)) == IR_FLOAT) {
                facts[inst->args[0]].uses++;
                facts[inst->args[1]].uses++;
                facts[inst->args[2]].uses++;
            } else if (inst->op != IR_extract) {
                count_other_uses(editor, inst);
            }
        }
    }
}

void float_editor_finish(struct float_editor *editor)
{
    struct ir_function *function = editor->function;
    for (uint32_t block = 1; editor->has_changed && block < function->blocks.count; block++) {
        ir_value previous = 0;
        ir_for_each_inst (function, block, value) {
            if (!editor->facts[value].uses && float_is_edited(ir_inst(function, value)))
                ir_unlink_after(function, previous, value);
            else
                previous = value;
        }
    }
}

static double number_of(uint32_t bits)
{
    float number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

double float_number(const struct float_editor *editor, struct float_operand constant)
{
    double number = number_of(ir_inst(editor->function, constant.value)->args[0]);
    return constant.is_negated ? -number : number;
}

double float_rounded(double number)
{
    uint32_t bits = (uint32_t)ir_float_bits(IR_B32, number);
    return float_is_normal(bits) ? number_of(bits) : 0;
}

static ir_value add_value(struct float_editor *editor, enum ir_op op, ir_value a, ir_value b)
{
    struct ir_function *function = editor->function;
    if (function->insts.count == editor->capacity)
        editor->facts = arena_grow(&function->context->scratch, editor->facts, &editor->capacity,
                                   sizeof *editor->facts);
    ir_value value = ir_add_inst(
        function,
        (struct ir_inst){.op = (uint8_t)op, .type = IR_B32, .components = 1, .args = {a, b}});
    editor->facts[value] =
        (struct float_facts){.place = editor->place, .earlier = editor->previous};
    return value;
}

ir_value float_constant(struct float_editor *editor, double number)
{
    uint32_t bits = (uint32_t)ir_float_bits(IR_B32, number);
    ir_value *known = &editor->constants[bits * 0x9e3779b9U >> 28];
    if (!*known || ir_inst(editor->function, *known)->args[0] != bits)
        *known = add_value(editor, IR_const, bits, 0);
    return *known;
}

static void order_arguments(const struct ir_function *function, struct ir_inst *inst)
{
    ir_value first = inst->args[0];
    if (inst->args[1] && ir_inst(function, first)->op == IR_const) {
        inst->args[0] = inst->args[1];
        inst->args[1] = first;
    }
}

ir_value float_make(struct float_editor *editor, enum ir_op op, ir_value a, ir_value b)
{
    ir_value value = add_value(editor, op, a, b);
    order_arguments(editor->function, ir_inst(editor->function, value));
    editor->facts[a].uses++;
    editor->facts[b].uses++;
    ir_link_after(editor->function, editor->block, editor->previous, value);
    editor->has_changed = true;
    return editor->previous = value;
}

ir_value float_signed(struct float_editor *editor, struct float_operand operand)
{
    if (!operand.is_negated)
        return operand.value;
    return operand.kind == FLOAT_CONSTANT ? float_constant(editor, float_number(editor, operand))
                                          : float_make(editor, IR_fneg, operand.value, 0);
}

/* This goes no deeper than the rule looked, because the new form holds on to what it found. */
static void release(struct float_editor *editor, ir_value value)
{
    const struct ir_inst *inst = ir_inst(editor->function, value);
    if (--editor->facts[value].uses || !float_is_edited(inst))
        return;
    release(editor, inst->args[0]);
    release(editor, inst->args[1]);
}

void float_redefine(struct float_editor *editor, ir_value value, ir_value equal)
{
    if (editor->facts[equal].uses || !float_is_edited(ir_inst(editor->function, equal)))
        equal = float_make(editor, IR_fmul, equal, float_constant(editor, 1));
    struct ir_inst *inst = ir_inst(editor->function, value);
    const struct ir_inst old = *inst, *model = ir_inst(editor->function, equal);
    /* The model is left without a use, and hands its own uses over. */
    inst->op = model->op;
    memcpy(inst->args, model->args, sizeof inst->args);
    release(editor, old.args[0]);
    release(editor, old.args[1]);
}

void float_go_before(struct float_editor *editor, ir_value value)
{
    const struct ir_function *function = editor->function;
    editor->block = ir_inst(function, value)->block;
    editor->previous = editor->facts[value].earlier;
    ir_value next = editor->previous ? ir_inst(function, editor->previous)->next
                                     : ir_block(function, editor->block)->first;
    for (; next != value; next = ir_inst(function, next)->next)
        editor->previous = next;
}
