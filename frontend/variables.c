/* Gives each variable a place: builder variables, an object in memory, or a part of the interface.
 * A module's variable gets its place when it is first used. */
#include "frontend/emit.h"
#include "frontend/image.h"
#include "frontend/stage.h"
#include "frontend/tables.h"

enum { MAX_REGISTER_SCALARS = 4096, MAX_OBJECT_BYTES = 1 << 24 };

uint32_t spv_new_object(struct reader *r, enum ir_space space, uint32_t size_bytes)
{
    bool has_size = space == IR_SPACE_WORKGROUP || space == IR_SPACE_PRIVATE;
    VECTOR_PUSH(&r->context->shader, r->module->objects,
                (struct ir_object){.space = (uint8_t)space,
                                   .size_bytes = size_bytes,
                                   .align_bytes = has_size ? 4 : 0});
    return r->module->objects.count - 1;
}

uint32_t spv_pool(struct reader *r, enum ir_space space)
{
    uint32_t *pool = space == IR_SPACE_WORKGROUP ? &r->workgroup_pool : &r->private_pool;
    if (!*pool)
        *pool = spv_new_object(r, space, 0);
    return *pool;
}

static bool is_pooled(const struct reader *r, enum ir_space space)
{
    return space == IR_SPACE_WORKGROUP ? r->features & FEATURE_VARIABLE_POINTERS
                                       : r->has_private_variable_pointers;
}

/* Workgroup blocks have an explicit layout, and all lie over each other. */
static bool is_overlaid(const struct type *type, enum ir_space space)
{
    return space == IR_SPACE_WORKGROUP && type->kind == TYPE_STRUCT &&
           type->decorated & DECORATED_BLOCK;
}

static uint32_t size_in_memory(const struct type *type, enum ir_space space)
{
    return round_up(max_u32(is_overlaid(type, space) ? type->extent : type->natural_size, 1), 4);
}

static struct pointer allocate(struct reader *r, const struct type *type, enum ir_space space)
{
    bool overlaid = is_overlaid(type, space);
    uint32_t size = size_in_memory(type, space);
    /* The extra alignment lets neighbouring accesses to LDS merge. */
    uint32_t align =
        size >= 16 && space == IR_SPACE_WORKGROUP ? 16 : max_u32(type->natural_align, 4);
    uint32_t index =
        overlaid || is_pooled(r, space) ? spv_pool(r, space) : spv_new_object(r, space, 0);
    struct ir_object *object = &r->module->objects.items[index];
    uint32_t offset = overlaid ? 0 : round_up(object->size_bytes, align);
    object->size_bytes = max_u32(object->size_bytes, offset + size);
    object->align_bytes = max_u32(object->align_bytes, align);
    if (object->size_bytes > MAX_OBJECT_BYTES)
        spv_unsupported(r, "a variable of more than %u bytes is not supported", MAX_OBJECT_BYTES);
    return (struct pointer){
        .pointee = type,
        .space = (uint8_t)space,
        .align_bytes = (uint8_t)align,
        .explicit_layout = overlaid,
        .object = index,
        .offset_bytes = offset,
    };
}

static struct pointer place_private(struct reader *r, const struct id *id, uint32_t initializer)
{
    struct pointer table;
    if (id->uses & USE_ADDRESSED && spv_place_table(r, id, initializer, &table))
        return table;
    const struct type *type = id->type->element;
    if (id->uses & USE_ADDRESSED || is_pooled(r, IR_SPACE_PRIVATE) ||
        type->scalar_count > MAX_REGISTER_SCALARS)
        return allocate(r, type, IR_SPACE_PRIVATE);
    return (struct pointer){
        .pointee = type, .residence = IN_REGISTERS, .variables = spv_new_variables(r, type)};
}

static struct pointer place_push_constants(const struct reader *r, const struct id *id)
{
    return (struct pointer){
        .pointee = id->type->element,
        .space = IR_SPACE_ARGUMENT,
        .align_bytes = 16,
        .explicit_layout = true,
        .read_only = true,
        .offset_bytes = ir_push_constants_offset(&r->module->interface),
    };
}

static struct pointer place(struct reader *r, const struct global *global)
{
    const struct id *id = global->id;
    switch (id->type->storage_class) {
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer: return spv_binding_pointer(r, global);
    case SpvStorageClassPushConstant: return place_push_constants(r, id);
    case SpvStorageClassWorkgroup:
        spv_require(r, !r->stage, "only a compute shader has workgroup memory");
        return allocate(r, id->type->element, IR_SPACE_WORKGROUP);
    case SpvStorageClassPrivate: return place_private(r, id, global->initializer);
    case SpvStorageClassInput:
    case SpvStorageClassOutput: return spv_place_stage_variable(r, global);
    case SpvStorageClassUniformConstant: return spv_handle_pointer(r, global);
    default:
        spv_unsupported(r, "the storage class %s (%u) is not supported",
                        spv_name(SPIRV_StorageClass, id->type->storage_class),
                        id->type->storage_class);
    }
}

void spv_place_global(struct reader *r, struct global *global)
{
    struct pointer pointer = place(r, global);
    pointer.decorated = global->id->decorated;
    spv_define_pointer(r, global->id, &pointer);
}

static void initialize(struct reader *r, const struct pointer *pointer, uint32_t initializer)
{
    if (!spv_is_table(pointer))
        spv_store(r, pointer, &(struct memory_operands){0},
                  spv_value(r, initializer, pointer->pointee));
}

/* Keeps what one iteration leaves in a variable from reaching the next. */
static void forget(struct reader *r, const struct pointer *pointer)
{
    const uint8_t *leaves = spv_leaves(r, pointer->pointee);
    for (uint32_t i = 0; i < pointer->pointee->scalar_count; i++)
        ir_set(r->builder, pointer->variables + i, ir_undef(r->builder, leaves[i]));
}

/* No two calls of a function are under way at once, so they share its memory within a frame. */
static struct pointer place_local(struct reader *r)
{
    const struct pointer *earlier = r->result->pointer;
    if (earlier && earlier->residence == IN_MEMORY &&
        (earlier->object == r->private_pool ||
         r->module->objects.items[earlier->object].frame == r->output->frame))
        return *earlier;
    struct pointer pointer = place_private(r, r->result, r->operand_count > 1 ? r->operands[1] : 0);
    if (pointer.space == IR_SPACE_PRIVATE && pointer.object != r->private_pool)
        r->module->objects.items[pointer.object].frame = r->output->frame;
    return pointer;
}

static void read_local(struct reader *r)
{
    spv_require(r, r->operands[0] == SpvStorageClassFunction, "the storage class must be Function");
    struct pointer pointer = place_local(r);
    if (r->operand_count > 1)
        initialize(r, &pointer, r->operands[1]);
    else if (r->loop_depth && pointer.residence == IN_REGISTERS)
        forget(r, &pointer);
    spv_define_pointer(r, r->result, &pointer);
}

void spv_read_variable(struct reader *r)
{
    const struct type *type = r->result_type;
    spv_require(
        r, type->kind == TYPE_POINTER && type->element && type->storage_class == r->operands[0],
        "the type is not a pointer of the variable's storage class");
    if (r->function) {
        read_local(r);
        return;
    }
    spv_require(r, type->storage_class != SpvStorageClassFunction,
                "the variable must be in a function");
    if (r->operand_count > 1) {
        const struct id *initializer = spv_id(r, r->operands[1]);
        spv_require(r,
                    (initializer->kind == ID_CONSTANT || initializer->kind == ID_GLOBAL) &&
                        spv_same_type(initializer->type, type->element),
                    "the initializer is not a constant of the variable's type");
    }
    struct global *global = ARENA_NEW(r->arena, struct global, 1);
    global->id = r->result;
    global->index = r->globals.count;
    global->position = r->position;
    global->initializer = r->operand_count > 1 ? r->operands[1] : 0;
    r->result->kind = ID_GLOBAL;
    r->result->global = global;
    r->result->root = (uint32_t)(r->result - r->ids);
    VECTOR_PUSH(r->arena, r->globals, global);
    if (type->storage_class == SpvStorageClassWorkgroup)
        r->has_workgroup_blocks |= is_overlaid(type->element, IR_SPACE_WORKGROUP);
}

/* The invocations clear the variable together, each a piece in turn. */
static void clear_workgroup_variable(struct reader *r, const struct pointer *variable)
{
    struct ir_builder *builder = r->builder;
    uint32_t size = size_in_memory(variable->pointee, IR_SPACE_WORKGROUP);
    uint32_t piece = size % 16 ? 4 : 16;
    struct ir_access access = spv_plain_access(r, variable, &(struct memory_operands){0}, true);
    access.align_bytes = (uint8_t)piece;
    access.offset_bytes = (int32_t)variable->offset_bytes;
    ir_value zero = u32(r, 0), zeros[4] = {zero, zero, zero, zero};

    ir_variable next = ir_new_variables(builder, IR_B32, 1);
    ir_label body = ir_new_label(builder), done = ir_new_label(builder);
    ir_set(builder, next, op_int(r, IR_imul, spv_local_index(r), piece));
    ir_begin_loop(builder, IR_LOOP_DEFAULT);
    ir_value offset = ir_get(builder, next);
    ir_branch(builder, op_int(r, IR_ult, offset, size), body, done);
    ir_place(builder, body);
    ir_store(builder, &access, 0, offset, piece == 4 ? zero : ir_vector(builder, zeros, 4));
    ir_set(builder, next, op_int(r, IR_iadd, offset, (uint64_t)piece * spv_workgroup_lanes(r)));
    ir_end_loop(builder);
    ir_place(builder, done);
}

/* Being listed is enough for an output's initializer to count, and for a fragment's input, which
 * may ask for a run for each sample. */
static void use_by_listing(const struct reader *r, const struct global *global)
{
    struct id *id = global->id;
    unsigned uses = 0;
    if (id->type->storage_class == SpvStorageClassOutput && global->initializer)
        uses = USE_WRITTEN;
    if (id->type->storage_class == SpvStorageClassInput && spv_stage(r) == IR_STAGE_FRAGMENT)
        uses = USE_READ;
    if (uses && !id->uses && global->is_listed)
        id->uses = (uint8_t)uses;
}

/* Returns whether it has cleared workgroup memory. */
static bool initialize_global(struct reader *r, const struct global *global)
{
    const struct id *id = global->id;
    uint32_t storage_class = id->type->storage_class;
    r->position = global->position;
    bool is_output = storage_class == SpvStorageClassOutput;
    use_by_listing(r, global);
    /* What may take builder variables must take the entry point's. */
    bool is_private = storage_class == SpvStorageClassPrivate;
    if (id->uses && (is_private || is_output || storage_class == SpvStorageClassInput))
        spv_usable(r, id->root);
    if (!global->initializer)
        return false;
    bool is_workgroup = storage_class == SpvStorageClassWorkgroup;
    enum ir_space space = is_workgroup ? IR_SPACE_WORKGROUP : IR_SPACE_PRIVATE;
    /* The survey does not see what is read through a chosen pointer, or an overlaid block. */
    bool may_be_read =
        id->uses & USE_READ || is_pooled(r, space) || is_overlaid(id->type->element, space);
    if (!(is_output ? id->uses : may_be_read && (is_workgroup || is_private)))
        return false;

    const struct pointer *pointer = spv_usable(r, id->root)->pointer;
    if (is_workgroup) {
        spv_require(r, !spv_constant(r, global->initializer)->constant->bits,
                    "workgroup memory can only be initialized with OpConstantNull");
        clear_workgroup_variable(r, pointer);
    } else {
        initialize(r, pointer, global->initializer);
    }
    return is_workgroup;
}

void spv_initialize_globals(struct reader *r)
{
    bool cleared = false;
    for (uint32_t i = 0; i < r->globals.count; i++)
        cleared |= initialize_global(r, r->globals.items[i]);
    if (cleared)
        ir_synchronize(r->builder, IR_barrier,
                       &(struct ir_access){.scope = IR_SCOPE_WORKGROUP,
                                           .ordering = IR_ACQUIRE | IR_RELEASE,
                                           .storage = IR_STORAGE_WORKGROUP});
}
