/* Reads a constant table where the offset is known. */
#include "ir/builder/state.h"

ir_value fold_table_load(struct ir_builder *builder, const struct ir_inst *load,
                         const struct ir_access *access)
{
    const struct ir_inst *offset = inst_of(builder, load->args[1]);
    if (load->args[1] && offset->op != IR_const)
        return 0;
    const struct ir_object *table = &builder->module->objects.items[access->object];
    uint64_t start = (load->args[1] ? ir_constant(offset) : 0) + (uint32_t)access->offset_bytes;
    uint32_t unit = ir_type_bits(load->type) / 8;
    if (load->components > 4 || start % unit ||
        start + (uint64_t)unit * load->components > table->size_bytes)
        return 0;
    ir_value parts[4] = {0};
    for (unsigned i = 0; i < load->components; i++)
        parts[i] = ir_const(builder, load->type,
                            table->contents[start / 4 + i] >> start % 4 * 8 & low_bits(8 * unit));
    return load->components > 1 ? ir_vector(builder, parts, load->components) : parts[0];
}
