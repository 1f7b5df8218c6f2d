/* What ir/ir.h offers on whole functions and on lists. */
#include "ir/ir.h"

void ir_run_on_functions(struct ir_module *module, void (*pass)(struct ir_module *))
{
    struct ir_function *entry = module->main;
    for (uint32_t i = 0; i < module->callees.count; i++) {
        module->main = module->callees.items[i];
        pass(module);
        module->callees.items[i] = module->main;
        ir_derive_effects(module, module->main);
    }
    module->main = entry;
    pass(module);
}

unsigned ir_list_values(const struct ir_function *function, ir_value list, ir_value *values)
{
    const struct ir_inst *inst = ir_inst(function, list);
    if (inst->op == IR_concat) {
        unsigned count = ir_list_values(function, inst->args[0], values);
        return count + ir_list_values(function, inst->args[1], values + count);
    }
    if (inst->op == IR_vector)
        memcpy(values, inst->args, inst->components * sizeof *values);
    else if (list)
        values[0] = list;
    return inst->components;
}
