/* Real calls. A function that is not inlined becomes a routine: a function of the IR that takes and
 * gives dwords. The first sixteen each way travel in registers, and the rest in private memory.
 *
 *     a value                   its scalars, each a dword or two
 *     a pointer to registers    the pointee's scalars, which come back after the result if written
 *     a pointer to memory       its address, or its offsets; the variable is compiled in
 *
 * So a function has a routine for each set of variables that its pointers are given. A routine is
 * built at its first call, while the caller's builder waits. */
#include "frontend/control.h"
#include "frontend/emit.h"
#include "frontend/stage.h"

/* What a function of the IR counts against MAX_OPERATIONS, for its builder's memory. */
enum { ROUTINE_COST = 128 };

/* How many dwords go each way in registers. Those cannot be spilled, so a small budget gets fewer.
 */
static uint32_t register_dwords(const struct reader *r)
{
    return r->options->max_vgprs && r->options->max_vgprs < 32 ? 8 : 16;
}

struct dwords {
    VECTOR(ir_value) values;
    uint32_t taken;
};

/* The part of the walk's state that belongs to one function of the IR. */
struct suspended {
    struct routine *routine;
    struct ir_builder *builder;
    uint32_t loop_depth;
    unsigned float_flags;
    ir_variable live;
};

struct routine {
    struct routine *next; /* of the same function */
    /* For each pointer parameter, what does not change from call to call. A base is 1 if it is
     * passed. Other parameters have no pointee here. */
    const struct pointer *targets;
    uint32_t index, result_dwords;
    uint32_t overflow; /* the object for dwords that get no register */

    struct suspended caller;
    struct dwords first_arguments; /* those of the call that waits */
};

static void put(struct reader *r, struct dwords *dwords, ir_value value)
{
    enum ir_type type = type_of(r, value);
    ir_value low =
        type == IR_BOOL ? spv_bool_to_int(r, value, IR_B32) : spv_resize(r, value, IR_B32, false);
    VECTOR_PUSH(r->arena, dwords->values, low);
    if (type == IR_B64)
        VECTOR_PUSH(r->arena, dwords->values, high32(r, value));
}

static ir_value take(struct reader *r, struct dwords *dwords, enum ir_type type)
{
    ir_value low = dwords->values.items[dwords->taken++];
    if (type == IR_B64)
        return op2(r, IR_pack64, low, dwords->values.items[dwords->taken++]);
    return type == IR_BOOL ? op_int(r, IR_ine, low, 0) : spv_resize(r, low, type, false);
}

static void put_value(struct reader *r, struct dwords *dwords, const struct type *type,
                      const ir_value *values)
{
    spv_spend_on(r, type->scalar_count);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        put(r, dwords, values[i]);
}

static const ir_value *take_value(struct reader *r, struct dwords *dwords, const struct type *type)
{
    const uint8_t *leaves = spv_leaves(r, type);
    ir_value *values = spv_new_values(r, type->scalar_count);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        values[i] = take(r, dwords, leaves[i]);
    return values;
}

static void put_pointee(struct reader *r, struct dwords *dwords, const struct pointer *pointer)
{
    put_value(r, dwords, pointer->pointee, spv_load(r, pointer, &(struct memory_operands){0}));
}

static void take_pointee(struct reader *r, struct dwords *dwords, const struct pointer *pointer)
{
    spv_store(r, pointer, &(struct memory_operands){0}, take_value(r, dwords, pointer->pointee));
}

static uint32_t count_dwords(struct reader *r, const struct type *type)
{
    const uint8_t *leaves = spv_leaves(r, type);
    uint32_t count = type->scalar_count;
    for (uint32_t i = 0; i < type->scalar_count; i++)
        count += leaves[i] == IR_B64;
    return count;
}

static struct ir_access overflow_access(const struct reader *r, const struct routine *routine,
                                        uint32_t dword)
{
    return (struct ir_access){.space = IR_SPACE_PRIVATE,
                              .flags = IR_DEREFERENCEABLE,
                              .align_bytes = 4,
                              .object = routine->overflow,
                              .offset_bytes = (int32_t)(4 * (dword - register_dwords(r)))};
}

/* Returns the list of those that travel in registers. */
static ir_value send(struct reader *r, const struct routine *routine, const struct dwords *dwords)
{
    for (uint32_t i = register_dwords(r); i < dwords->values.count; i++) {
        struct ir_access access = overflow_access(r, routine, i);
        ir_store(r->builder, &access, 0, 0, dwords->values.items[i]);
    }
    return ir_list(r->builder, dwords->values.items,
                   min_u32(dwords->values.count, register_dwords(r)));
}

/* The results of a call, or with no call the parameters. */
static struct dwords receive(struct reader *r, const struct routine *routine, ir_value call,
                             uint32_t count)
{
    struct dwords dwords = {0};
    for (uint32_t i = 0; i < min_u32(count, register_dwords(r)); i++)
        put(r, &dwords,
            call ? ir_extract(r->builder, call, i)
                 : ir_build(r->builder, IR_parameter, IR_B32, 0, i));
    for (uint32_t i = register_dwords(r); i < count; i++) {
        struct ir_access access = overflow_access(r, routine, i);
        put(r, &dwords, ir_load(r->builder, &access, IR_B32, 1, 0, 0));
    }
    return dwords;
}

static bool is_copied_back(const struct pointer *target, const struct id *parameter)
{
    return target->pointee && target->residence == IN_REGISTERS && parameter->uses & USE_WRITTEN;
}

static bool takes_live(const struct reader *r, const struct function *function)
{
    return r->has_helpers && function->traits & TRAIT_WRITES_SHARED;
}

/* Returns the pointer without what is passed. */
static struct pointer put_pointer(struct reader *r, struct dwords *dwords, struct pointer pointer,
                                  const struct id *parameter)
{
    if (pointer.residence == IN_REGISTERS) {
        if (parameter->uses)
            put_pointee(r, dwords, &pointer);
        return (struct pointer){.pointee = pointer.pointee, .residence = IN_REGISTERS};
    }
    spv_require(r, pointer.residence == IN_MEMORY || pointer.residence == IN_DESCRIPTOR_ARRAY,
                "an argument has the wrong type");
    if (pointer.space == IR_SPACE_GLOBAL) {
        put(r, dwords, op_int(r, IR_iadd, pointer.base, (uint64_t)pointer.offset_bytes));
    } else {
        if (pointer.base)
            put(r, dwords, pointer.base);
        put(r, dwords, spv_whole_offset(r, &pointer, 0));
    }
    pointer.base = pointer.base != 0;
    pointer.offset = 0;
    pointer.offset_bytes = 0;
    pointer.align_bytes = 1;
    return pointer;
}

static void take_pointer(struct reader *r, struct dwords *dwords, struct pointer pointer,
                         struct id *parameter)
{
    if (pointer.residence == IN_REGISTERS) {
        pointer.variables = spv_new_variables(r, pointer.pointee);
        if (parameter->uses)
            take_pointee(r, dwords, &pointer);
    } else if (pointer.space == IR_SPACE_GLOBAL) {
        pointer.base = take(r, dwords, IR_B64);
    } else {
        pointer.base = pointer.base ? take(r, dwords, IR_B32) : 0;
        pointer.offset = take(r, dwords, IR_B32);
    }
    pointer.decorated |= parameter->decorated & (DECORATED_VOLATILE | DECORATED_COHERENT);
    spv_define_pointer(r, parameter, &pointer);
}

/* Returns the targets of the pointers among them. */
static const struct pointer *put_arguments(struct reader *r, struct dwords *dwords,
                                           const struct function *function)
{
    struct pointer *targets = ARENA_NEW(r->arena, struct pointer, function->parameters.count);
    if (takes_live(r, function))
        put(r, dwords, spv_is_live(r));
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        const struct id *parameter = function->parameters.items[i];
        uint32_t argument = r->operands[1 + i];
        if (parameter->type->kind != TYPE_POINTER) {
            put_value(r, dwords, parameter->type, spv_value(r, argument, parameter->type));
            continue;
        }
        if (!spv_same_type(spv_usable(r, argument)->type, parameter->type))
            spv_invalid(r, "%%%u has the wrong type", argument);
        targets[i] = put_pointer(r, dwords, *spv_pointer(r, 1 + i), parameter);
    }
    return targets;
}

static void take_parameters(struct reader *r, const struct function *function)
{
    const struct routine *routine = r->routine;
    struct dwords dwords = receive(r, routine, 0, routine->first_arguments.values.count);
    if (takes_live(r, function)) {
        r->live = ir_new_variables(r->builder, IR_BOOL, 1);
        ir_set(r->builder, r->live, take(r, &dwords, IR_BOOL));
    }
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        struct id *parameter = function->parameters.items[i];
        if (routine->targets[i].pointee) {
            take_pointer(r, &dwords, routine->targets[i], parameter);
        } else {
            parameter->values = take_value(r, &dwords, parameter->type);
            parameter->kind = ID_VALUE;
        }
    }
}

static bool is_same_target(const struct pointer *a, const struct pointer *b)
{
    return a->pointee == b->pointee && a->residence == b->residence && a->space == b->space &&
           a->object == b->object && a->base == b->base && a->read_only == b->read_only &&
           a->explicit_layout == b->explicit_layout && a->unshared == b->unshared &&
           a->decorated == b->decorated && a->matrix_stride == b->matrix_stride &&
           a->component_stride == b->component_stride &&
           (a->space != IR_SPACE_BUFFER || a->binding == b->binding);
}

static const struct routine *find_routine(struct reader *r, const struct function *function,
                                          const struct pointer *targets)
{
    for (const struct routine *routine = function->routines; routine; routine = routine->next) {
        uint32_t same = 0;
        spv_spend(r, 1 + function->parameters.count / 8);
        while (same < function->parameters.count &&
               is_same_target(&routine->targets[same], &targets[same]))
            same++;
        if (same == function->parameters.count)
            return routine;
    }
    return NULL;
}

static void build_call(struct reader *r, const struct function *function,
                       const struct routine *routine, const struct dwords *arguments)
{
    ir_value call = ir_call(r->builder, routine->index, send(r, routine, arguments));
    struct dwords results = receive(r, routine, call, routine->result_dwords);
    spv_define_as(r, take_value(r, &results, function->id->type));
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        if (is_copied_back(&routine->targets[i], function->parameters.items[i])) {
            struct pointer pointer = *spv_pointer(r, 1 + i);
            take_pointee(r, &results, &pointer);
        }
    }
}

static struct routine *new_routine(struct reader *r, struct function *function,
                                   const struct pointer *targets, struct dwords arguments)
{
    r->routine_words += function->inlined_words;
    if (r->routine_words > MAX_INLINED_WORDS)
        spv_unsupported(r, "the shader's called functions are over the limit of %u words in all",
                        MAX_INLINED_WORDS);
    struct routine *routine = ARENA_RAW(r->arena, struct routine, 1);
    *routine = (struct routine){
        .next = function->routines,
        .targets = targets,
        .result_dwords = count_dwords(r, function->id->type),
        .caller = {r->routine, r->builder, r->loop_depth, r->float_flags, r->live},
        .first_arguments = arguments,
    };
    for (uint32_t i = 0; i < function->parameters.count; i++)
        if (is_copied_back(&targets[i], function->parameters.items[i]))
            routine->result_dwords += count_dwords(r, targets[i].pointee);
    uint32_t most = max_u32(arguments.values.count, routine->result_dwords);
    if (most > register_dwords(r))
        routine->overflow = spv_new_object(r, IR_SPACE_PRIVATE, 4 * (most - register_dwords(r)));
    return function->routines = routine;
}

/* Routines of one function after the first are numbered. */
static const char *routine_name(struct reader *r, struct function *function)
{
    if (!function->routine_count++)
        return function->name;
    struct text name = {.arena = &r->context->shader};
    text_print(&name, "%s.%u", function->name, function->routine_count);
    return name.bytes;
}

static void resume(struct reader *r, struct suspended state)
{
    r->routine = state.routine;
    r->builder = state.builder;
    r->output = ir_builder_function(state.builder);
    r->loop_depth = state.loop_depth;
    r->float_flags = state.float_flags;
    r->live = state.live;
}

bool spv_call_routine(struct reader *r, struct function *function)
{
    struct dwords arguments = {0};
    const struct pointer *targets = put_arguments(r, &arguments, function);
    const struct routine *built = find_routine(r, function, targets);
    if (built) {
        build_call(r, function, built, &arguments);
        return true;
    }
    struct routine *routine = new_routine(r, function, targets, arguments);
    struct ir_builder *builder = ir_builder_start_callee(
        r->module, routine_name(r, function), min_u32(arguments.values.count, register_dwords(r)),
        min_u32(routine->result_dwords, register_dwords(r)));
    spv_spend_operations(r, r->output->insts.count + ROUTINE_COST);
    resume(r, (struct suspended){.routine = routine, .builder = builder});
    r->output->max_memory_clause = function->max_memory_clause;
    take_parameters(r, function);
    return false;
}

void spv_finish_routine(struct reader *r, const struct function *function, const ir_value *result)
{
    struct routine *routine = r->routine;
    struct dwords results = {0};
    if (result) {
        put_value(r, &results, function->id->type, result);
        for (uint32_t i = 0; i < function->parameters.count; i++)
            if (is_copied_back(&routine->targets[i], function->parameters.items[i]))
                put_pointee(r, &results, function->parameters.items[i]->pointer);
    }
    routine->index = ir_builder_finish_callee(r->builder, send(r, routine, &results));
    spv_spend_operations(r, r->output->insts.count);
    resume(r, routine->caller);
    r->operation_budget += r->output->insts.count;
    build_call(r, function, routine, &routine->first_arguments);
}
