/* Checks a memory instruction against its access record. */
#include "ir/verify/verifier.h"

enum { MOST_COMPONENTS = 4, MOST_INVARIANT_COMPONENTS = 16 };

static const struct space_rule {
    uint8_t base_type, base_components;
    bool read_only, needs_object;
} space_rules[] = {
    [IR_SPACE_ARGUMENT] = {IR_VOID, 0, true, false},
    [IR_SPACE_CONSTANT] = {IR_B64, 1, true, false},
    [IR_SPACE_BUFFER] = {IR_B32, 4, false, false},
    [IR_SPACE_GLOBAL] = {IR_B64, 1, false, false},
    [IR_SPACE_WORKGROUP] = {IR_VOID, 0, false, true},
    [IR_SPACE_PRIVATE] = {IR_VOID, 0, false, true},
};

static void check_address(const struct ir_verifier *verifier, const struct ir_access *access)
{
    const struct space_rule *rule = &space_rules[access->space];
    const struct ir_inst *base = argument(verifier, 0);
    ir_require(verifier, base->type == rule->base_type && base->components == rule->base_components,
               "the base fits the space");
    ir_require(verifier, argument(verifier, 1)->components <= (access->space != IR_SPACE_GLOBAL),
               "the offset is one value, and a global access has none");
    ir_require(verifier, is_power_of_two(access->align_bytes), "an alignment is a power of two");
    if (rule->needs_object)
        ir_require(verifier,
                   access->object &&
                       verifier->module->objects.items[access->object].space == access->space,
                   "a workgroup or private access names an object of its space");
    if (ir_is_table(access))
        ir_require(verifier,
                   verifier->module->objects.items[access->object].contents &&
                       (base->op != IR_table_address || base->aux == access->object),
                   "a load from a table has that table's address");
}

static void check_atomic(const struct ir_verifier *verifier, const struct ir_access *access)
{
    const struct ir_inst *inst = verifier->inst;
    const struct ir_inst *data = argument(verifier, 2), *comparand = argument(verifier, 3);
    bool compares = access->atomic_op == IR_ATOMIC_COMPARE_EXCHANGE;
    ir_require(verifier, data->type == inst->type && data->components == 1,
               "an atomic's data has the result's type");
    ir_require(verifier,
               comparand->type == (compares ? inst->type : IR_VOID) && comparand->components <= 1,
               "only a compare-exchange has a comparand, of the result's type");
}

static void check_data(const struct ir_verifier *verifier, const struct ir_access *access)
{
    const struct ir_inst *inst = verifier->inst;
    const struct ir_inst *data = inst->op == IR_load ? inst : argument(verifier, 2);
    bool invariant = access->flags & IR_INVARIANT;
    unsigned most = invariant ? MOST_INVARIANT_COMPONENTS : MOST_COMPONENTS;
    ir_require(verifier, data->components && data->components <= (data->type == IR_B32 ? most : 1),
               "an access moves a size that the hardware has");
    if (ir_has(inst, IR_WRITES))
        ir_require(verifier, !invariant && !space_rules[access->space].read_only,
                   "nothing writes invariant or read-only memory");
}

void ir_verify_access(const struct ir_verifier *verifier)
{
    enum ir_op op = verifier->inst->op;
    const struct ir_access *access = ir_access(verifier->function, verifier->inst);
    ir_require(verifier,
               access->space < IR_SPACE_COUNT && access->privacy <= IR_UNTAGGED &&
                   access->scope <= IR_SCOPE_DEVICE && access->atomic_op < IR_ATOMIC_OP_COUNT,
               "an access's facts are in range");
    ir_require(verifier,
               (access->space == IR_SPACE_NONE) ==
                   (op == IR_fence || op == IR_barrier || op == IR_call),
               "only fences, barriers and calls have no space");
    ir_require(verifier,
               (access->atomic_op != IR_ATOMIC_NONE) == (op == IR_atomic || op == IR_image_atomic),
               "only atomics have an atomic operation");
    ir_require(verifier, !access->atomic_op || access->flags & IR_ATOMIC,
               "an atomic is marked atomic");
    ir_require(
        verifier,
        access->atomic_op < IR_ATOMIC_FADD ||
            (verifier->inst->type == IR_B32 && ir_has_float_atomic(verifier->module, access)),
        "the target has the float atomic");
    ir_require(verifier, !access->object || access->object < verifier->module->objects.count,
               "an access's object exists");
    ir_require(verifier, (access->space == IR_SPACE_IMAGE) == ir_is_image_op(verifier->inst),
               "image instructions, and no others, touch images");
    if (access->space == IR_SPACE_NONE)
        return;
    if (access->space == IR_SPACE_IMAGE) {
        ir_verify_image(verifier, access);
        return;
    }
    check_address(verifier, access);
    check_data(verifier, access);
    if (op == IR_atomic)
        check_atomic(verifier, access);
}
