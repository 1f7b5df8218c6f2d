/* Edits b32 sums and products in place, knowing how often each value is used. The builder cannot:
 * it sees an operation before its users, and a rule that takes an operand apart only pays if
 * nothing else needs that operand. No edit changes what a value stands for. */
#ifndef IR_PASSES_FLOAT_EDITOR_H
#define IR_PASSES_FLOAT_EDITOR_H

#include "ir/ir.h"

struct float_facts {
    uint32_t uses;
    bool is_pinned; /* it has a user that takes no sign modifier */
    /* The walk sets these as it passes a sum, a product or a negation. */
    uint8_t shape;    /* what a user could find in it */
    uint16_t place;   /* how many came before it, modulo the width */
    ir_value earlier; /* stands before it in its block, or is 0 */
};

struct float_editor {
    struct ir_function *function;
    struct float_facts *facts; /* by value */
    uint32_t capacity;
    uint32_t block;    /* of the instruction at hand */
    uint16_t place;    /* likewise */
    ir_value previous; /* new instructions follow this */
    bool has_changed;
    ir_value constants[16]; /* the latest that were made, by a hash */
};

/* A sum or product counts as one only if it would vanish with the instruction at hand. */
enum float_kind { FLOAT_SUM, FLOAT_PRODUCT, FLOAT_OTHER, FLOAT_CONSTANT, FLOAT_KIND_COUNT };

/* A value without its negation. */
struct float_operand {
    ir_value value;
    uint8_t kind;
    bool is_negated;
};

/* Taking apart what lies further back would hold its operands in registers for long. */
enum { FLOAT_REACH = 64 };

static inline bool float_is_edited(const struct ir_inst *inst)
{
    return inst->op == IR_fadd || inst->op == IR_fmul || inst->op == IR_fneg;
}

static inline bool float_is_relaxed(const struct ir_inst *inst)
{
    return inst->type == IR_B32 && !(inst->flags & (IR_EXACT | IR_KEEP_SPECIALS));
}

static inline bool float_is_normal(uint32_t bits)
{
    return (uint8_t)((bits >> 23) + 1) > 1;
}

static inline struct float_operand float_operand_of(const struct float_editor *editor,
                                                    ir_value value)
{
    const struct ir_function *function = editor->function;
    const struct ir_inst *inst = ir_inst(function, value);
    struct float_operand operand = {value, FLOAT_OTHER, inst->op == IR_fneg};
    bool is_alone = editor->facts[value].uses == 1;
    if (operand.is_negated) {
        operand.value = inst->args[0];
        inst = ir_inst(function, operand.value);
        is_alone &= editor->facts[operand.value].uses == 1;
    }
    if (inst->op == IR_const && float_is_normal(inst->args[0]))
        operand.kind = FLOAT_CONSTANT;
    else if (is_alone && (inst->op == IR_fadd || inst->op == IR_fmul) && float_is_relaxed(inst) &&
             (uint16_t)(editor->place - editor->facts[operand.value].place) <= FLOAT_REACH &&
             (inst->block == editor->block ||
              ir_block(function, inst->block)->loop == ir_block(function, editor->block)->loop))
        operand.kind = inst->op == IR_fadd ? FLOAT_SUM : FLOAT_PRODUCT;
    return operand;
}

/* An argument of a sum, with the sum's sign; or of a product, whose first argument has the sign. */
static inline struct float_operand float_part(const struct float_editor *editor,
                                              struct float_operand whole, unsigned index)
{
    struct float_operand part =
        float_operand_of(editor, ir_inst(editor->function, whole.value)->args[index]);
    part.is_negated ^= whole.is_negated && (whole.kind == FLOAT_SUM || !index);
    return part;
}

void float_editor_start(struct float_editor *editor, struct ir_function *function);
/* Unlinks what has lost its last use. */
void float_editor_finish(struct float_editor *editor);

/* Of a FLOAT_CONSTANT, with its sign. */
double float_number(const struct float_editor *editor, struct float_operand constant);
/* The nearest b32 number, or 0 if that is not a normal one. */
double float_rounded(double number);

/* These add instructions after `previous`. That may move all instructions. */
ir_value float_constant(struct float_editor *editor, double number);
ir_value float_signed(struct float_editor *editor, struct float_operand operand);
ir_value float_make(struct float_editor *editor, enum ir_op op, ir_value a, ir_value b);

/* Makes `value` compute what `equal` does, which is new or an older operand. */
void float_redefine(struct float_editor *editor, ir_value value, ir_value equal);
/* Sets `previous` so that new instructions go just before an earlier sum or product. */
void float_go_before(struct float_editor *editor, ir_value value);

#endif
