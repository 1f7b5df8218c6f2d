/* Finds constant tables, and lays their values out as objects. Equal ones share an object. */
#include "frontend/tables.h"

#include "frontend/control.h"
#include "frontend/emit.h"

/* Up to this many scalars, selects are about as few instructions as a load, and need no wait. */
enum { MAX_SELECTED_SCALARS = 8 };
enum { TABLE_ALIGN_BYTES = 16, BUCKETS = 256 };

struct table {
    uint32_t object, hash;
    const struct table *next; /* in its bucket */
};

struct tables {
    uint32_t *fillers; /* by a variable's id: the constant that is stored to all of it */
    const struct table *buckets[BUCKETS];
};

static struct tables *tables_of(struct reader *r)
{
    if (!r->tables)
        r->tables = ARENA_NEW(r->arena, struct tables, 1);
    return r->tables;
}

static bool could_be_table(const struct id *constant)
{
    return constant->kind == ID_CONSTANT && constant->type->scalar_count > MAX_SELECTED_SCALARS;
}

/* A parameter is a root too, but has no place of its own. */
static bool is_private_variable(const struct reader *r, const struct function *function,
                                uint32_t number)
{
    const struct id *id = spv_id(r, number);
    if (id->kind == ID_GLOBAL)
        return id->type->storage_class == SpvStorageClassPrivate;
    for (uint32_t i = 0; i < function->parameters.count; i++)
        if (function->parameters.items[i] == id)
            return false;
    return id->root == number;
}

unsigned spv_survey_fill(struct reader *r, const struct function *function)
{
    uint32_t variable = r->operands[0], value = r->operands[1];
    if (!could_be_table(spv_id(r, value)) || !is_private_variable(r, function, variable))
        return USE_WRITTEN;
    struct tables *tables = tables_of(r);
    if (!tables->fillers)
        tables->fillers = ARENA_NEW(r->arena, uint32_t, r->id_bound);
    if (tables->fillers[variable] && tables->fillers[variable] != value)
        return USE_WRITTEN;
    tables->fillers[variable] = value;
    return USE_FILLED;
}

static void put_scalar(uint32_t *dwords, uint32_t offset_bytes, enum ir_type type, uint64_t bits)
{
    dwords[offset_bytes / 4] |= (uint32_t)bits << offset_bytes % 4 * 8;
    if (type == IR_B64)
        dwords[offset_bytes / 4 + 1] = (uint32_t)(bits >> 32);
}

/* The depth of types bounds the recursion. */
static void lay_out(struct reader *r, const struct pointer *at, const uint64_t *bits,
                    uint32_t *dwords)
{
    const struct type *type = at->pointee;
    if (type->scalar && type->kind != TYPE_MATRIX) {
        for (uint32_t i = 0; i < type->scalar_count; i++)
            put_scalar(dwords, (uint32_t)at->offset_bytes + i * scalar_bytes(type->scalar),
                       type->scalar, bits[i]);
        return;
    }
    if (type->kind >= TYPE_ARRAY && type->scalar_count)
        spv_spend(r, type->length);
    for (uint32_t i = 0; type->scalar_count && i < type->length; i++) {
        struct pointer part = *at;
        uint32_t first = 0;
        spv_part(r, type, i, &first);
        spv_step(r, &part, i);
        lay_out(r, &part, bits + first, dwords);
    }
}

static uint32_t shared_object(struct reader *r, const uint32_t *dwords, uint32_t size_bytes)
{
    uint32_t hash = size_bytes;
    for (uint32_t i = 0; i < size_bytes / 4; i++)
        hash = ((hash ^ hash >> 15) + dwords[i]) * 0x9e3779b1U;
    const struct table **bucket = &tables_of(r)->buckets[(hash >> 16) % BUCKETS];
    for (const struct table *table = *bucket; table; table = table->next) {
        const struct ir_object *object = &r->module->objects.items[table->object];
        if (table->hash == hash && object->size_bytes == size_bytes &&
            !memcmp(object->contents, dwords, size_bytes))
            return table->object;
    }
    struct table *table = ARENA_RAW(r->arena, struct table, 1);
    *table = (struct table){r->module->objects.count, hash, *bucket};
    *bucket = table;
    VECTOR_PUSH(&r->context->shader, r->module->objects,
                (struct ir_object){.space = IR_SPACE_CONSTANT,
                                   .size_bytes = size_bytes,
                                   .align_bytes = TABLE_ALIGN_BYTES,
                                   .contents = dwords});
    return table->object;
}

static uint32_t object_of(struct reader *r, const struct id *id)
{
    struct constant *constant = id->constant;
    if (constant->table)
        return constant->table;
    spv_spend(r, id->type->scalar_count);
    uint32_t size_bytes = round_up(id->type->natural_size, 4);
    uint32_t *dwords = ARENA_NEW(&r->context->shader, uint32_t, size_bytes / 4);
    if (constant->bits)
        lay_out(r, &(struct pointer){.pointee = id->type}, constant->bits, dwords);
    return constant->table = shared_object(r, dwords, size_bytes);
}

bool spv_place_table(struct reader *r, const struct id *variable, uint32_t initializer,
                     struct pointer *pointer)
{
    if ((variable->uses & (USE_ADDRESSED | USE_WRITTEN | USE_STEPPED)) != USE_ADDRESSED ||
        r->has_private_variable_pointers)
        return false;
    uint32_t value =
        variable->uses & USE_FILLED ? r->tables->fillers[variable - r->ids] : initializer;
    if (!value || (initializer && initializer != value))
        return false;
    const struct id *constant = spv_id(r, value);
    const struct type *type = variable->type->element;
    if (!could_be_table(constant) || type->holds_handles || !spv_same_type(constant->type, type))
        return false;
    *pointer = (struct pointer){.pointee = type,
                                .space = IR_SPACE_CONSTANT,
                                .align_bytes = TABLE_ALIGN_BYTES,
                                .read_only = true,
                                .object = object_of(r, constant)};
    return true;
}

ir_value spv_table_index(struct reader *r, const struct pointer *pointer, ir_value index)
{
    return op_int(r, IR_umin, spv_resize(r, index, IR_B32, false), pointer->pointee->length - 1);
}
