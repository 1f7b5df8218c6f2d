/* Prints a module in the form that ir/text.h describes. */
#include <inttypes.h>

#include "ir/text.h"
#include "ir/text/fields.h"

/* Larger constants are more often masks or floats than counts. */
enum { LARGEST_DECIMAL = 4096 };

struct printer {
    struct text *out;
    const struct ir_module *module;
    const struct ir_function *function;
    uint32_t *numbers; /* by value; 0 for one that is in no block */
};

static void print_string(struct text *out, const char *string)
{
    text_print(out, "\"");
    for (const unsigned char *byte = (const unsigned char *)string; *byte; byte++) {
        if (*byte < ' ' || *byte > '~' || *byte == '"' || *byte == '\\')
            text_print(out, "\\%02x", *byte);
        else
            text_append(out, byte, 1);
    }
    text_print(out, "\"");
}

static void print_set(struct text *out, const char *const *words, uint32_t set)
{
    const char *gap = "=";
    for (unsigned i = 0; words[i]; i++) {
        if (set >> i & 1) {
            text_print(out, "%s%s", gap, words[i]);
            gap = "+";
        }
    }
}

static bool print_field(struct text *out, const char *gap, const void *record,
                        const struct ir_field *field)
{
    size_t length = out->length;
    uint32_t value = ir_read_field(record, field);
    if (field->kind == IR_FIELD_STRING) {
        const char *string = *(const char *const *)((const char *)record + field->offset_bytes);
        if (string) {
            text_print(out, "%s%s=", gap, field->name);
            print_string(out, string);
        }
    } else if (field->kind == IR_FIELD_FLAG && value & field->bit) {
        text_print(out, "%s%s", gap, field->name);
    } else if (field->kind == IR_FIELD_CHOICE && *field->words[value]) {
        text_print(out, "%s%s=%s", gap, field->name, field->words[value]);
    } else if (field->kind == IR_FIELD_SET && value) {
        text_print(out, "%s%s", gap, field->name);
        print_set(out, field->words, value);
    } else if (field->kind == IR_FIELD_UNSIGNED && value) {
        text_print(out, "%s%s=%" PRIu32, gap, field->name, value);
    } else if (field->kind == IR_FIELD_SIGNED && value) {
        text_print(out, "%s%s=%" PRId32, gap, field->name, (int32_t)value);
    }
    return out->length != length;
}

static void print_fields(struct text *out, const char *gap, const void *record,
                         const struct ir_field *fields)
{
    for (const struct ir_field *field = fields; field->name; field++)
        if (print_field(out, gap, record, field))
            gap = " ";
}

void ir_print_access(struct text *out, const struct ir_access *access)
{
    print_fields(out, "", access, ir_access_fields);
}

static void print_value(const struct printer *printer, ir_value value)
{
    const struct ir_inst *inst = ir_inst(printer->function, value);
    const char *type = ir_type_names[inst->type];
    uint64_t bits = ir_constant(inst);
    if (!value)
        text_print(printer->out, "_");
    else if (inst->op == IR_undef)
        text_print(printer->out, "undef:%s", type);
    else if (inst->op != IR_const)
        text_print(printer->out, "%%%" PRIu32, printer->numbers[value]);
    else if (bits <= LARGEST_DECIMAL)
        text_print(printer->out, "%" PRIu64 ":%s", bits, type);
    else
        text_print(printer->out, "0x%" PRIx64 ":%s", bits, type);
}

static void print_aux(const struct printer *printer, const struct ir_inst *inst, const char *gap)
{
    switch (ir_aux_kind(inst->op)) {
    case IR_AUX_NONE: break;
    case IR_AUX_NUMBER: text_print(printer->out, "%s%" PRIu32, gap, inst->aux); break;
    case IR_AUX_WORD:
        text_print(printer->out, "%s%s", gap, ir_aux_words(inst->op)[inst->aux]);
        break;
    case IR_AUX_PLACE:
    case IR_AUX_VERTEX:
        text_print(printer->out, "%s%" PRIu32 ".%s", gap, (inst->aux & UINT8_MAX) / 4,
                   ir_component_names[inst->aux % 4]);
        if (inst->op == IR_vertex_input)
            text_print(printer->out, ", %" PRIu32, inst->aux >> 8);
        break;
    case IR_AUX_CALLEE:
        text_print(printer->out, "%scallee%" PRIu32, gap, ir_callee(printer->function, inst));
        break;
    case IR_AUX_REDUCTION:
        text_print(printer->out, "%s%s, %" PRIu32, gap, ir_ops[ir_reduction_op(inst)].name,
                   ir_cluster_size(inst));
        break;
    case IR_AUX_ACCESS:
        text_print(printer->out, " {");
        ir_print_access(printer->out, ir_access(printer->function, inst));
        text_print(printer->out, "}");
        break;
    }
}

static void print_inst(const struct printer *printer, const struct ir_block *block, ir_value value)
{
    const struct ir_inst *inst = ir_inst(printer->function, value);
    struct text *out = printer->out;
    text_print(out, "    ");
    if (inst->type != IR_VOID) {
        text_print(out, "%%%" PRIu32 ":%s", printer->numbers[value], ir_type_names[inst->type]);
        if (inst->components > 1)
            text_print(out, "x%d", inst->components);
        text_print(out, " = ");
    }
    text_print(out, "%s", ir_ops[inst->op].name);

    const ir_value *args = inst->args;
    uint32_t count = inst->op == IR_vector ? inst->components : ir_ops[inst->op].argument_count;
    if (inst->op == IR_phi) {
        args = ir_phi_args(printer->function, inst);
        count = block->predecessors.count;
    }
    for (uint32_t i = 0; i < count; i++) {
        text_print(out, "%s", i ? ", " : " ");
        print_value(printer, args[i]);
    }
    print_aux(printer, inst, count ? ", " : " ");
    print_fields(out, " ", inst, ir_inst_fields);
    uint32_t position = ir_position(printer->function, value);
    if (position && inst->op != IR_phi)
        text_print(out, " ; line %" PRIu32, printer->module->positions.items[position].line);
    text_print(out, "\n");
}

static void print_block_start(struct text *out, const struct ir_block *block, uint32_t index)
{
    text_print(out, "\nblock%" PRIu32 ":", index);
    print_fields(out, " ", block, ir_block_fields);
    for (uint32_t i = 0; i < block->predecessors.count; i++)
        text_print(out, "%s %" PRIu32, i ? "" : " ; from", block->predecessors.items[i]);
    if (block->predecessors.count > 1 && !block->latch)
        text_print(out, ", dominator %" PRIu32, block->dominator);
    if (block->latch)
        text_print(out, ", loop header");
    else if (block->loop)
        text_print(out, ", in loop %" PRIu32, block->loop);
    text_print(out, "\n");
}

static void print_block_end(const struct printer *printer, const struct ir_block *block)
{
    if (block->condition) {
        text_print(printer->out, "    branch ");
        print_value(printer, block->condition);
        text_print(printer->out, ", block%" PRIu32 ", block%" PRIu32 "\n", block->successors[0],
                   block->successors[1]);
    } else if (block->successors[0]) {
        text_print(printer->out, "    jump block%" PRIu32 "\n", block->successors[0]);
    } else if (ir_inst(printer->function, block->last)->op != IR_return) {
        text_print(printer->out, "    return\n");
    }
}

static void print_function(struct text *out, const struct ir_module *module,
                           const struct ir_function *function)
{
    struct printer printer = {
        out, module, function,
        ARENA_NEW(&function->context->scratch, uint32_t, function->insts.count)};
    uint32_t count = 0;
    ir_for_each_block (function, block)
        ir_for_each_inst (function, block, value)
            if (ir_inst(function, value)->type != IR_VOID)
                printer.numbers[value] = ++count;
    ir_for_each_block (function, block) {
        print_block_start(out, ir_block(function, block), block);
        ir_for_each_inst (function, block, value)
            print_inst(&printer, ir_block(function, block), value);
        print_block_end(&printer, ir_block(function, block));
    }
}

/* The comment gives the summary in SPIR-V's terms. */
static void print_summary(struct text *out, const struct ir_function_summary *summary)
{
    text_print(out, "function");
    print_fields(out, " ", summary, ir_summary_fields);
    const char *gap = " ; ";
    if (summary->never_inline || summary->always_inline) {
        text_print(out, " ; %s", summary->never_inline ? "DontInline" : "Inline");
        gap = " ";
    }
    if (!summary->writes)
        text_print(out, "%s%s", gap, summary->reads ? "Pure" : "Const");
    text_print(out, "\n");
}

static void print_line(struct text *out, const char *word, const void *record,
                       const struct ir_field *fields)
{
    text_print(out, "%s", word);
    print_fields(out, " ", record, fields);
    text_print(out, "\n");
}

static void print_graphics(struct text *out, const struct ir_graphics *graphics)
{
    for (uint32_t i = 0; i < graphics->attributes.count; i++)
        print_line(out, "attribute", &graphics->attributes.items[i], ir_attribute_fields);
    for (uint32_t i = 0; i < graphics->vertex_bindings.count; i++)
        print_line(out, "vertex_binding", &graphics->vertex_bindings.items[i],
                   ir_vertex_binding_fields);
    for (unsigned i = 0; i < IR_SLOT_COUNT; i++) {
        if (graphics->interpolation[i] != IR_SMOOTH) {
            text_print(out, "input %u", i);
            print_line(out, "", &graphics->interpolation[i], ir_input_fields);
        }
    }
    for (unsigned i = 0; i < IR_MAX_COLOR_TARGETS; i++) {
        if (graphics->color_targets[i].format) {
            text_print(out, "color_target %u", i);
            print_line(out, "", &graphics->color_targets[i], ir_color_target_fields);
        }
    }
}

/* The effects follow from the instructions, so they are only a comment. */
static void print_callee(struct text *out, const struct ir_module *module,
                         const struct ir_function *function, uint32_t index)
{
    const struct ir_effects *effects = &function->effects;
    text_print(out, "\ncallee%" PRIu32, index);
    print_fields(out, " ", function, ir_function_fields);
    text_print(out, " ;");
    if (ir_is_pure(effects))
        text_print(out, " %s", ir_is_const(effects) ? "Const" : "Pure");
    print_line(out, "", effects, ir_effects_fields);
    print_function(out, module, function);
}

static void print_contents(struct text *out, const struct ir_object *object)
{
    enum { DWORDS_A_LINE = 8 };
    uint32_t count = object->contents ? object->size_bytes / 4 : 0;
    for (uint32_t i = 0; i < count; i++)
        text_print(out, "%s 0x%08" PRIx32 "%s", i % DWORDS_A_LINE ? "" : "   ", object->contents[i],
                   (i + 1) % DWORDS_A_LINE && i + 1 < count ? "" : "\n");
}

void ir_print(const struct ir_module *module, struct text *out)
{
    const struct ir_interface *interface = &module->interface;
    print_line(out, "module", module, ir_module_fields);
    for (uint32_t i = 0; i < interface->bindings.count; i++)
        print_line(out, "binding", &interface->bindings.items[i], ir_binding_fields);
    print_graphics(out, &interface->graphics);
    for (uint32_t i = 1; i < module->objects.count; i++) {
        text_print(out, "object");
        print_fields(out, " ", &module->objects.items[i], ir_object_fields);
        text_print(out, " ; %" PRIu32 "\n", i);
        print_contents(out, &module->objects.items[i]);
    }
    for (uint32_t i = 0; i < interface->functions.count; i++)
        print_summary(out, &interface->functions.items[i]);
    for (uint32_t i = 0; i < module->callees.count; i++)
        print_callee(out, module, module->callees.items[i], i);
    if (module->callees.count || module->main->max_memory_clause)
        print_line(out, "\nentry", module->main, ir_function_fields);
    print_function(out, module, module->main);
}
