/* Derives each function's effects from its body and its callees', and from them whether it is
 * really called. What the module declares of them is never trusted, only checked. */
#include "frontend/control.h"
#include "frontend/lines.h"
#include "frontend/stage.h"

enum {
    READ_OR_WRITTEN = USE_READ | USE_WRITTEN,
    SHARED_CLASSES =
        1 << IR_CLASS_STORAGE_BUFFER | 1 << IR_CLASS_PHYSICAL_STORAGE_BUFFER | 1 << IR_CLASS_IMAGE,
    MAX_COPIED_SCALARS = 64, /* of a local that a call takes a pointer to */
    MAX_CLAUSE = 255,
};

/* As a bit; 0 for a function's own variables. */
static unsigned class_of(const struct id *pointer, const struct id *root)
{
    static const uint16_t classes[] = {
        [SpvStorageClassInput] = 1 << IR_CLASS_INPUT,
        [SpvStorageClassOutput] = 1 << IR_CLASS_OUTPUT,
        [SpvStorageClassPrivate] = 1 << IR_CLASS_PRIVATE,
        [SpvStorageClassWorkgroup] = 1 << IR_CLASS_WORKGROUP,
        [SpvStorageClassPushConstant] = 1 << IR_CLASS_PUSH_CONSTANT,
        [SpvStorageClassStorageBuffer] = 1 << IR_CLASS_STORAGE_BUFFER,
        [SpvStorageClassUniform] = 1 << IR_CLASS_STORAGE_BUFFER,
        [SpvStorageClassUniformConstant] = 1 << IR_CLASS_IMAGE,
        [SpvStorageClassImage] = 1 << IR_CLASS_IMAGE,
    };
    uint32_t storage_class = pointer->type->storage_class;
    if (storage_class == SpvStorageClassUniform && root->kind == ID_GLOBAL &&
        !(spv_innermost(root->type->element)->decorated & DECORATED_BUFFER_BLOCK))
        return 1 << IR_CLASS_UNIFORM;
    if (storage_class < ARRAY_LENGTH(classes))
        return classes[storage_class];
    return storage_class == SpvStorageClassPhysicalStorageBuffer
               ? 1 << IR_CLASS_PHYSICAL_STORAGE_BUFFER
               : 0;
}

/* A pointer that was chosen at run time may be any parameter of its storage class. */
static void use_chosen_pointer(struct function *function, const struct type *type, unsigned uses)
{
    if (type->scalar == IR_B64)
        function->traits |= TRAIT_FOLLOWS_ADDRESSES;
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        struct id *parameter = function->parameters.items[i];
        if (parameter->type->kind == TYPE_POINTER &&
            parameter->type->storage_class == type->storage_class)
            parameter->uses |= (uint8_t)uses;
    }
}

void spv_use(struct reader *r, struct function *function, uint32_t operand, unsigned uses)
{
    const struct id *pointer = spv_surveyed_pointer(r, operand);
    struct id *root = &r->ids[pointer->root];
    unsigned class = class_of(pointer, root);
    root->uses |= (uint8_t)uses;
    if (!pointer->root)
        use_chosen_pointer(function, pointer->type, uses);
    if (uses & USE_READ)
        function->classes_read |= (uint16_t)class;
    if (uses & (USE_WRITTEN | USE_FILLED))
        function->classes_written |= (uint16_t)class;
    if (class == 1 << IR_CLASS_PRIVATE && root->kind == ID_GLOBAL)
        VECTOR_PUSH(r->arena, function->privates, root);
    /* Only pointers to buffers are addresses. */
    if (uses & USE_WRITTEN && pointer->type->scalar == IR_B64)
        r->writes_buffers = true;
}

/* A local is copied into a call and out again, unless it is large or the callee could tell: when
 * it also reaches the variable by another argument, or by name. */
static bool needs_address(const struct reader *r, const struct function *callee, uint32_t index)
{
    const struct id *argument = spv_surveyed_pointer(r, 1 + index);
    const struct type *pointee = argument->type->element;
    if (r->ids[argument->root].kind == ID_GLOBAL ||
        (callee->called && pointee && pointee->scalar_count > MAX_COPIED_SCALARS))
        return true;
    struct id *const *parameters = callee->parameters.items;
    for (uint32_t other = 0; other < callee->parameters.count; other++)
        if (other != index && parameters[other]->uses &&
            (parameters[index]->uses | parameters[other]->uses) & USE_WRITTEN &&
            spv_id(r, r->operands[1 + other])->root == argument->root)
            return true;
    return false;
}

void spv_absorb_call(struct reader *r, struct function *caller, const struct function *callee)
{
    bool reaches_call = callee->called || callee->traits & TRAIT_CALLS;
    for (uint32_t i = 0; i < callee->parameters.count; i++) {
        unsigned uses = callee->parameters.items[i]->uses;
        if (uses && reaches_call && needs_address(r, callee, i))
            uses |= USE_ADDRESSED;
        if (uses)
            spv_use(r, caller, 1 + i, uses);
    }
    caller->classes_read |= callee->classes_read;
    caller->classes_written |= callee->classes_written;
    caller->traits |= callee->traits | (callee->called ? TRAIT_CALLS : 0);
    if (callee->traits & TRAIT_NEEDS_QUAD)
        r->blocks[r->result->block].forms |= NEEDS_QUAD;
}

static const char *obstacle_in_type(const struct type *type)
{
    if (type->holds_handles ||
        (type->kind == TYPE_POINTER && type->element && type->element->holds_handles))
        return "takes or returns an image or a sampler";
    if (type->kind == TYPE_POINTER && (type->storage_class == SpvStorageClassInput ||
                                       type->storage_class == SpvStorageClassOutput ||
                                       type->storage_class == SpvStorageClassImage))
        return "takes a pointer to an input, an output or a texel";
    return NULL;
}

/* Why a function cannot be really called, or NULL. */
static const char *obstacle(const struct reader *r, const struct function *function)
{
    unsigned classes = function->classes_read | function->classes_written;
    if (function->traits & TRAIT_TERMINATES)
        return "may end the invocation";
    if (function->traits & TRAIT_HELPER_STATE)
        return "demotes, or asks for helper invocations";
    if (spv_stage(r) == IR_STAGE_FRAGMENT && function->traits & TRAIT_NEEDS_QUAD)
        return "needs derivatives or its quad";
    if (spv_stage(r) != IR_STAGE_COMPUTE && classes & (1 << IR_CLASS_INPUT | 1 << IR_CLASS_OUTPUT))
        return "uses the stage's inputs or outputs";
    if (function->traits & TRAIT_READS_ATTACHMENT)
        return "reads an input attachment";
    const struct type *result = function->id->type;
    if (result->kind == TYPE_POINTER &&
        result->storage_class != SpvStorageClassPhysicalStorageBuffer)
        return "returns a pointer to a variable";
    const char *found = obstacle_in_type(result);
    for (uint32_t i = 0; !found && i < function->parameters.count; i++)
        found = obstacle_in_type(function->parameters.items[i]->type);
    return found;
}

static void decide_call(struct reader *r, struct function *function)
{
    if (!function->caller || !(function->declared_control & SpvFunctionControlDontInlineMask))
        return;
    const char *reason = obstacle(r, function);
    function->called = !reason;
    if (reason)
        warn(r->context, "%sthe function %s is declared DontInline but is inlined, because it %s",
             spv_source_prefix(r, function->start), function->name, reason);
}

static void check_declaration(struct reader *r, const struct ir_function_summary *summary,
                              const struct function *function)
{
    uint32_t control = function->declared_control;
    bool is_const = control & SpvFunctionControlConstMask;
    if ((is_const && summary->reads) ||
        ((is_const || control & SpvFunctionControlPureMask) && summary->writes))
        warn(r->context,
             "%sthe function %s is declared %s but %s memory; the declaration is ignored",
             spv_source_prefix(r, function->start), summary->name, is_const ? "Const" : "Pure",
             summary->writes ? "writes" : "reads");
}

/* A barrier orders memory, which counts as reading and writing it. */
static void summarize(struct reader *r, const struct function *function)
{
    unsigned control = function->declared_control;
    unsigned uses = function->traits & TRAIT_ORDERS_MEMORY ? READ_OR_WRITTEN : 0;
    struct ir_function_summary summary = {
        .name = function->name,
        .never_inline = control & SpvFunctionControlDontInlineMask,
        .classes_read = function->classes_read,
        .classes_written = function->classes_written,
        .convergent = function->traits & (TRAIT_SUBGROUP | TRAIT_NEEDS_QUAD | TRAIT_WAITS),
        .may_terminate = function->traits & TRAIT_TERMINATES,
        .called = function->called,
    };
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        unsigned its = function->parameters.items[i]->uses;
        uses |= its;
        summary.parameters_read |= (uint32_t)!!(its & USE_READ) << min_u32(i, 31);
        summary.parameters_written |= (uint32_t)!!(its & USE_WRITTEN) << min_u32(i, 31);
    }
    summary.reads = uses & USE_READ || function->classes_read;
    summary.writes = uses & USE_WRITTEN || function->classes_written;
    summary.always_inline = control & SpvFunctionControlInlineMask && !summary.never_inline;
    VECTOR_PUSH(&r->context->shader, r->module->interface.functions, summary);
    check_declaration(r, &summary, function);
}

void spv_settle_effects(struct reader *r, struct function *function)
{
    if (function->traits & TRAIT_NEEDS_QUAD)
        for (uint32_t rank = 0; rank < function->order_count; rank++)
            if (r->blocks[function->order[rank]].forms & NEEDS_QUAD)
                function->quad_ranks = rank + 1;
    if (function->classes_written & SHARED_CLASSES)
        function->traits |= TRAIT_WRITES_SHARED;
    if (!function->name) {
        struct text name = {.arena = &r->context->shader};
        text_print(&name, "%%%u", (uint32_t)(function->id - r->ids));
        function->name = name.bytes;
    }
    decide_call(r, function);
    summarize(r, function);
    VECTOR_PUSH(r->arena, r->functions, function);
}

/* Registers belong to one function of the IR, so what a callee names must lie in memory. */
static void share_private_variables(struct reader *r)
{
    for (uint32_t i = r->functions.count; i-- > 0;) {
        const struct function *function = r->functions.items[i];
        if (!function->called && !function->runs_in_call)
            continue;
        for (uint32_t j = 0; j < function->calls.count; j++) {
            spv_decode(r, function->calls.items[j]);
            r->ids[r->operands[0]].function->runs_in_call = true;
        }
        for (uint32_t j = 0; j < function->privates.count; j++)
            function->privates.items[j]->uses |= USE_ADDRESSED;
    }
}

/* glslang follows a name with its parameters' types. */
static bool has_name(const struct reader *r, const struct function *function, const char *name)
{
    size_t length = strlen(name);
    if (!strncmp(function->name, name, length) &&
        (!function->name[length] || function->name[length] == '('))
        return true;
    return !function->caller && !strcmp(r->module->interface.entry_name, name);
}

static void limit_clauses(struct reader *r, const struct ir_clause_limit *limit)
{
    bool found = false;
    for (uint32_t i = 0; i < r->functions.count; i++) {
        struct function *function = r->functions.items[i];
        if (!has_name(r, function, limit->function))
            continue;
        found = true;
        function->max_memory_clause = (uint8_t)min_u32(limit->instructions, MAX_CLAUSE);
        if (function->caller && !function->called)
            warn(r->context, "%sthe function %s is inlined, so it has its caller's clause limit",
                 spv_source_prefix(r, function->start), function->name);
    }
    if (!found)
        fail(r->context, FAILURE_USAGE,
             "a memory clause limit is given for '%s', but the shader has no such function",
             limit->function);
}

void spv_settle_shader_effects(struct reader *r)
{
    const struct function *entry = r->ids[r->entry_id].function;
    r->traits = entry->traits;
    if (spv_stage(r) != IR_STAGE_COMPUTE)
        spv_graphics(r)->writes_memory = r->traits & TRAIT_WRITES_SHARED;
    if (r->traits & TRAIT_CALLS)
        share_private_variables(r);
    const struct ir_pipeline *pipeline = r->pipeline;
    for (uint32_t i = 0; i < pipeline->clause_limits.count; i++)
        limit_clauses(r, &pipeline->clause_limits.items[i]);
}
