/* Parses the form that ir/text.h describes. It does not go through the builder, so the function is
 * exactly what the text says, even where that is invalid. */
#include "ir/text.h"
#include "ir/text/scanner.h"

/* Value numbers index a table, so they may exceed the text's length by only this much. */
enum { SPARE_NUMBERS = 1000 };

struct parsed_phi {
    ir_value value;
    uint32_t argument_count;
};

struct parser {
    struct ir_scanner *scanner;
    const struct ir_module *module;
    struct ir_function *function;
    struct arena *arena;
    ir_value *values; /* by number; made when first named */
    size_t largest_number;
    ir_value *literals; /* a hash table, so that equal constants are one value */
    VECTOR(struct parsed_phi) phis;
};

static ir_value add_inst(struct parser *parser, struct ir_inst inst)
{
    VECTOR_PUSH(parser->arena, parser->function->insts, inst);
    return parser->function->insts.count - 1;
}

static ir_value parse_name(struct parser *parser)
{
    ir_value *value = &parser->values[ir_scan_number(parser->scanner, parser->largest_number)];
    if (!*value)
        *value = add_inst(parser, (struct ir_inst){0});
    return *value;
}

static uint8_t parse_type(struct ir_scanner *scanner)
{
    ir_scan_expect(scanner, ":");
    for (unsigned type = IR_BOOL; ir_type_names[type]; type++)
        if (ir_scan_prefix(scanner, ir_type_names[type]))
            return (uint8_t)type;
    ir_scan_fail(scanner, "a type");
}

static uint8_t parse_op(struct ir_scanner *scanner)
{
    for (unsigned op = IR_phi; op < IR_OP_COUNT; op++)
        if (ir_scan_word(scanner, ir_ops[op].name))
            return (uint8_t)op;
    ir_scan_fail(scanner, "an operation");
}

/* The table has more slots than the text has characters, so it never fills. */
static ir_value intern(struct parser *parser, const struct ir_inst *literal)
{
    size_t index = (size_t)(ir_constant(literal) * 0x9e3779b97f4a7c15 >> 32);
    for (;; index++) {
        ir_value *slot = &parser->literals[index % parser->largest_number];
        if (!*slot)
            *slot = add_inst(parser, *literal);
        if (!memcmp(ir_inst(parser->function, *slot), literal, sizeof *literal))
            return *slot;
    }
}

static ir_value parse_value(struct parser *parser)
{
    struct ir_scanner *scanner = parser->scanner;
    if (ir_scan_word(scanner, "_"))
        return 0;
    if (ir_scan_prefix(scanner, "%"))
        return parse_name(parser);
    struct ir_inst literal = {.op = IR_undef, .components = 1};
    if (!ir_scan_word(scanner, "undef")) {
        uint64_t bits = ir_scan_number(scanner, UINT64_MAX);
        literal.op = IR_const;
        literal.args[0] = (uint32_t)bits;
        literal.args[1] = (uint32_t)(bits >> 32);
    }
    literal.type = parse_type(scanner);
    return intern(parser, &literal);
}

static void parse_phi_args(struct parser *parser, struct ir_inst *inst, ir_value value)
{
    struct ir_function *function = parser->function;
    inst->aux = function->phi_args.count;
    do {
        ir_value arg = parse_value(parser);
        VECTOR_PUSH(parser->arena, function->phi_args, arg);
    } while (ir_scan_prefix(parser->scanner, ","));
    VECTOR_PUSH(parser->arena, parser->phis,
                (struct parsed_phi){value, function->phi_args.count - inst->aux});
}

static uint32_t add_access(struct parser *parser, struct ir_access access)
{
    VECTOR_PUSH(parser->arena, parser->function->accesses, access);
    return parser->function->accesses.count - 1;
}

static uint32_t parse_access(struct parser *parser)
{
    struct ir_access access = {0};
    ir_scan_expect(parser->scanner, "{");
    ir_scan_fields(parser->scanner, &access, ir_access_fields);
    ir_scan_expect(parser->scanner, "}");
    return add_access(parser, access);
}

static uint32_t parse_callee(struct parser *parser)
{
    ir_scan_expect(parser->scanner, "callee");
    uint32_t callee = (uint32_t)ir_scan_number(parser->scanner, UINT32_MAX);
    if (callee >= parser->module->callees.count)
        ir_scan_fail(parser->scanner, "an earlier callee");
    return add_access(parser, (struct ir_access){.callee = callee});
}

static uint32_t parse_place(struct ir_scanner *scanner, bool has_vertex)
{
    uint32_t place = 4 * (uint32_t)ir_scan_number(scanner, IR_SLOT_COUNT - 1);
    ir_scan_expect(scanner, ".");
    place += ir_scan_choice(scanner, ir_component_names);
    if (!has_vertex)
        return place;
    ir_scan_expect(scanner, ",");
    return place | (uint32_t)ir_scan_number(scanner, UINT8_MAX) << 8;
}

static uint32_t parse_reduction(struct ir_scanner *scanner)
{
    enum ir_op op = parse_op(scanner);
    ir_scan_expect(scanner, ",");
    return ir_reduction(op, (uint32_t)ir_scan_number(scanner, UINT16_MAX));
}

static uint32_t parse_aux(struct parser *parser, const struct ir_inst *inst)
{
    struct ir_scanner *scanner = parser->scanner;
    enum ir_aux_kind kind = ir_aux_kind(inst->op);
    if (kind != IR_AUX_NONE && kind != IR_AUX_ACCESS && ir_ops[inst->op].argument_count)
        ir_scan_expect(scanner, ",");
    switch (kind) {
    case IR_AUX_NUMBER: return (uint32_t)ir_scan_number(scanner, UINT32_MAX);
    case IR_AUX_WORD: return ir_scan_choice(scanner, ir_aux_words(inst->op));
    case IR_AUX_PLACE:
    case IR_AUX_VERTEX: return parse_place(scanner, kind == IR_AUX_VERTEX);
    case IR_AUX_REDUCTION: return parse_reduction(scanner);
    case IR_AUX_ACCESS: return parse_access(parser);
    case IR_AUX_CALLEE: return parse_callee(parser);
    default: return inst->aux;
    }
}

static void parse_args(struct parser *parser, struct ir_inst *inst)
{
    unsigned count = ir_ops[inst->op].argument_count;
    if (inst->op == IR_vector && inst->components > count)
        ir_scan_fail(parser->scanner, "at most four components");
    for (unsigned i = 0; i < (inst->op == IR_vector ? inst->components : count); i++) {
        if (i)
            ir_scan_expect(parser->scanner, ",");
        inst->args[i] = parse_value(parser);
    }
}

static ir_value parse_result(struct parser *parser, struct ir_inst *inst)
{
    struct ir_scanner *scanner = parser->scanner;
    if (!ir_scan_prefix(scanner, "%"))
        return add_inst(parser, *inst);
    ir_value value = parse_name(parser);
    if (ir_inst(parser->function, value)->op)
        ir_scan_fail(scanner, "a value that is not yet defined");
    inst->type = parse_type(scanner);
    if (ir_scan_prefix(scanner, "x"))
        inst->components = (uint8_t)ir_scan_number(scanner, UINT8_MAX);
    ir_scan_expect(scanner, "=");
    return value;
}

static void parse_inst(struct parser *parser, struct ir_block *block)
{
    struct ir_inst inst = {.components = 1, .block = parser->function->blocks.count};
    ir_value value = parse_result(parser, &inst);
    inst.op = parse_op(parser->scanner);
    if (inst.op == IR_phi)
        parse_phi_args(parser, &inst, value);
    else
        parse_args(parser, &inst);
    inst.aux = parse_aux(parser, &inst);
    ir_scan_fields(parser->scanner, &inst, ir_inst_fields);
    *ir_inst(parser->function, value) = inst;
    if (block->last)
        ir_inst(parser->function, block->last)->next = value;
    else
        block->first = value;
    block->last = value;
}

static uint32_t parse_block_name(struct ir_scanner *scanner)
{
    ir_scan_expect(scanner, "block");
    uint32_t block = (uint32_t)ir_scan_number(scanner, UINT32_MAX);
    if (!block)
        ir_scan_fail(scanner, "a block's number, from 1");
    return block;
}

/* With an operand, a return is also an instruction. */
static bool parse_return(struct parser *parser, struct ir_block *block)
{
    struct ir_scanner start = *parser->scanner;
    if (!ir_scan_word(parser->scanner, "return"))
        return false;
    if (!ir_at_line_end(parser->scanner)) {
        *parser->scanner = start;
        parse_inst(parser, block);
    }
    return true;
}

static bool parse_block_end(struct parser *parser, struct ir_block *block)
{
    struct ir_scanner *scanner = parser->scanner;
    if (ir_scan_word(scanner, "jump")) {
        block->successors[0] = parse_block_name(scanner);
        return true;
    }
    if (!ir_scan_word(scanner, "branch"))
        return parse_return(parser, block);
    block->condition = parse_value(parser);
    if (!block->condition)
        ir_scan_fail(scanner, "a condition");
    for (unsigned side = 0; side < 2; side++) {
        ir_scan_expect(scanner, ",");
        block->successors[side] = parse_block_name(scanner);
    }
    return true;
}

static void parse_block(struct parser *parser)
{
    struct ir_scanner *scanner = parser->scanner;
    struct ir_block block = {0};
    if (parse_block_name(scanner) != parser->function->blocks.count)
        ir_scan_fail(scanner, "blocks to be numbered in order");
    ir_scan_expect(scanner, ":");
    ir_scan_fields(scanner, &block, ir_block_fields);
    for (ir_scan_line_end(scanner); !parse_block_end(parser, &block); ir_scan_line_end(scanner))
        parse_inst(parser, &block);
    ir_scan_line_end(scanner);
    VECTOR_PUSH(parser->arena, parser->function->blocks, block);
}

static void link_blocks(struct ir_function *function)
{
    ir_for_each_block (function, block) {
        for (unsigned side = 0; side < 2 && ir_block(function, block)->successors[side]; side++) {
            uint32_t target = ir_block(function, block)->successors[side];
            if (target >= function->blocks.count)
                fail(function->context, FAILURE_INVALID, "block%u is not defined", target);
            struct ir_block *successor = ir_block(function, target);
            VECTOR_PUSH(&function->context->shader, successor->predecessors, block);
            if (target <= block)
                successor->latch = block;
        }
    }
}

static void find_dominators_and_loops(struct ir_function *function)
{
    ir_find_dominators(function);
    uint32_t loop = 0;
    ir_for_each_block (function, index) {
        struct ir_block *block = ir_block(function, index);
        while (loop && ir_block(function, loop)->latch < index)
            loop = ir_block(function, loop)->outer_loop;
        if (block->latch) {
            block->outer_loop = loop;
            loop = index;
        }
        block->loop = loop;
    }
}

static void check_references(const struct parser *parser)
{
    const struct ir_function *function = parser->function;
    for (size_t number = 0; number <= parser->largest_number; number++)
        if (parser->values[number] && !ir_inst(function, parser->values[number])->op)
            fail(function->context, FAILURE_INVALID, "%%%zu is not defined", number);
    for (uint32_t i = 0; i < parser->phis.count; i++) {
        uint32_t block = ir_inst(function, parser->phis.items[i].value)->block;
        if (parser->phis.items[i].argument_count != ir_block(function, block)->predecessors.count)
            fail(function->context, FAILURE_INVALID,
                 "a phi in block%u does not have an argument for each predecessor", block);
    }
}

static bool at_block(struct ir_scanner scanner)
{
    return ir_scan_prefix(&scanner, "block");
}

static struct ir_function *parse_function(struct ir_scanner *scanner,
                                          const struct ir_module *module, bool has_heading)
{
    struct context *context = scanner->context;
    struct parser parser = {.scanner = scanner,
                            .module = module,
                            .function = ARENA_NEW(&context->shader, struct ir_function, 1),
                            .arena = &context->shader,
                            .largest_number = strlen(scanner->next) + SPARE_NUMBERS};
    parser.values = ARENA_NEW(&context->scratch, ir_value, parser.largest_number + 1);
    parser.literals = ARENA_NEW(&context->scratch, ir_value, parser.largest_number);
    parser.function->context = context;
    add_inst(&parser, (struct ir_inst){0});
    VECTOR_PUSH(parser.arena, parser.function->blocks, (struct ir_block){0});
    if (has_heading) {
        ir_scan_fields(scanner, parser.function, ir_function_fields);
        ir_scan_line_end(scanner);
    }
    do
        parse_block(&parser);
    while (at_block(*scanner));
    link_blocks(parser.function);
    find_dominators_and_loops(parser.function);
    check_references(&parser);
    return parser.function;
}

static void parse_functions(struct ir_scanner *scanner, struct ir_module *module)
{
    while (ir_scan_prefix(scanner, "callee")) {
        if (ir_scan_number(scanner, UINT32_MAX) != module->callees.count)
            ir_scan_fail(scanner, "callees to be numbered in order");
        struct ir_function *callee = parse_function(scanner, module, true);
        module->frame_count = max_u32(module->frame_count, callee->frame);
        ir_derive_effects(module, callee);
        VECTOR_PUSH(&module->context->shader, module->callees, callee);
    }
    module->main = parse_function(scanner, module, ir_scan_word(scanner, "entry"));
    if (*scanner->next)
        ir_scan_fail(scanner, "a block");
}

static bool parse_graphics(struct ir_scanner *scanner, struct ir_graphics *graphics)
{
    struct arena *arena = &scanner->context->shader;
    if (ir_scan_word(scanner, "attribute")) {
        struct ir_vertex_attribute attribute = {0};
        ir_scan_fields(scanner, &attribute, ir_attribute_fields);
        VECTOR_PUSH(arena, graphics->attributes, attribute);
    } else if (ir_scan_word(scanner, "vertex_binding")) {
        struct ir_vertex_binding binding = {0};
        ir_scan_fields(scanner, &binding, ir_vertex_binding_fields);
        VECTOR_PUSH(arena, graphics->vertex_bindings, binding);
    } else if (ir_scan_word(scanner, "input")) {
        uint64_t slot = ir_scan_number(scanner, IR_SLOT_COUNT - 1);
        ir_scan_fields(scanner, &graphics->interpolation[slot], ir_input_fields);
    } else if (ir_scan_word(scanner, "color_target")) {
        uint64_t index = ir_scan_number(scanner, IR_MAX_COLOR_TARGETS - 1);
        ir_scan_fields(scanner, &graphics->color_targets[index], ir_color_target_fields);
    } else {
        return false;
    }
    return true;
}

/* A table's dwords follow it, on any number of lines. */
static void parse_contents(struct ir_scanner *scanner, struct ir_object *object)
{
    VECTOR(uint32_t) dwords = {0};
    if (!object->size_bytes || object->size_bytes % 4)
        ir_scan_fail(scanner, "a table of whole dwords");
    while (dwords.count < object->size_bytes / 4) {
        ir_scan_empty_lines(scanner);
        uint32_t dword = (uint32_t)ir_scan_number(scanner, UINT32_MAX);
        VECTOR_PUSH(&scanner->context->shader, dwords, dword);
    }
    object->contents = dwords.items;
}

static bool parse_declaration(struct ir_scanner *scanner, struct ir_module *module)
{
    struct arena *arena = &module->context->shader;
    if (ir_scan_word(scanner, "binding")) {
        struct ir_binding binding = {0};
        ir_scan_fields(scanner, &binding, ir_binding_fields);
        VECTOR_PUSH(arena, module->interface.bindings, binding);
    } else if (ir_scan_word(scanner, "object")) {
        struct ir_object object = {0};
        ir_scan_fields(scanner, &object, ir_object_fields);
        if (object.space == IR_SPACE_CONSTANT)
            parse_contents(scanner, &object);
        VECTOR_PUSH(arena, module->objects, object);
    } else if (ir_scan_word(scanner, "function")) {
        struct ir_function_summary summary = {0};
        ir_scan_fields(scanner, &summary, ir_summary_fields);
        VECTOR_PUSH(arena, module->interface.functions, summary);
    } else {
        return parse_graphics(scanner, &module->interface.graphics);
    }
    return true;
}

struct ir_module *ir_parse(struct context *context, const char *text)
{
    struct ir_scanner scanner = {context, text, 1};
    struct ir_module *module = ARENA_NEW(&context->shader, struct ir_module, 1);
    module->context = context;
    VECTOR_PUSH(&context->shader, module->objects, (struct ir_object){0});
    ir_scan_empty_lines(&scanner);
    ir_scan_expect(&scanner, "module");
    ir_scan_fields(&scanner, module, ir_module_fields);
    do
        ir_scan_line_end(&scanner);
    while (parse_declaration(&scanner, module));
    parse_functions(&scanner, module);
    return module;
}
