/* Loads, stores and copies. A composite is taken apart into its scalars in memory order, and those
 * that lie side by side move together, up to four dwords at a time. */
#include "frontend/emit.h"
#include "frontend/image.h"
#include "frontend/stage.h"
#include "frontend/tables.h"

/* The decorations in which one access cannot differ. */
enum { FACTS = DECORATED_VOLATILE | DECORATED_COHERENT | DECORATED_NON_WRITABLE };

/* Scalars of one type that lie side by side, on their way to or from memory. */
struct transfer {
    const struct pointer *pointer;
    const struct memory_operands *operands;
    ir_value *loaded;       /* NULL for a store */
    const ir_value *stored; /* NULL for a load */

    enum ir_type type;
    uint16_t decorated;
    int64_t offset_bytes;
    uint32_t count;
    uint32_t places[16]; /* of each scalar in the composite */
};

/* The offset that fits an access as a constant. Hardware checks bounds before it wraps. */
static bool is_small(const struct pointer *pointer, int64_t offset_bytes)
{
    return offset_bytes < 1 << 30 &&
           offset_bytes >= (pointer->space == IR_SPACE_GLOBAL ? -(1 << 30) : 0);
}

static bool cannot_fault(const struct reader *r, const struct pointer *pointer,
                         int64_t offset_bytes)
{
    if (pointer->space == IR_SPACE_BUFFER) /* an array of descriptors may have gaps */
        return !pointer->base;
    if (spv_is_table(pointer))
        return true;
    if (pointer->space == IR_SPACE_GLOBAL || pointer->offset || offset_bytes < 0)
        return false;
    const struct ir_interface *interface = &r->module->interface;
    uint32_t size = pointer->object ? r->module->objects.items[pointer->object].size_bytes
                                    : ir_num_workgroups_offset(interface);
    uint32_t extent = pointer->explicit_layout ? 0 : pointer->pointee->natural_size;
    return offset_bytes < size && pointer->offset_bytes + extent <= size;
}

struct address spv_locate(struct reader *r, const struct pointer *pointer, int64_t offset_bytes,
                          struct ir_access *access)
{
    if (spv_is_robust(r, pointer))
        return spv_locate_robustly(r, pointer, offset_bytes, access);
    struct address address = {pointer->base, pointer->offset};
    if (pointer->space == IR_SPACE_BUFFER)
        address.base = spv_load_descriptor(r, pointer);
    else if (spv_is_table(pointer))
        address.base = ir_build(r->builder, IR_table_address, IR_B64, 0, pointer->object);
    if (address.offset && (pointer->space == IR_SPACE_BUFFER || pointer->space == IR_SPACE_PRIVATE))
        access->flags |= IR_IN_BOUNDS;
    if (is_small(pointer, offset_bytes)) {
        access->offset_bytes = (int32_t)offset_bytes;
        access->flags |= cannot_fault(r, pointer, offset_bytes) ? IR_DEREFERENCEABLE : 0;
    } else if (pointer->space == IR_SPACE_GLOBAL) {
        address.base = op_int(r, IR_iadd, address.base, (uint64_t)offset_bytes);
    } else {
        ir_value offset = address.offset ? address.offset : u32(r, 0);
        address.offset = op_int(r, IR_iadd, offset, (uint64_t)offset_bytes);
    }
    return address;
}

/* The best of what the access chain shows, what the instruction says and what Vulkan requires. */
static uint32_t alignment(const struct transfer *transfer, int64_t offset_bytes)
{
    const struct pointer *pointer = transfer->pointer;
    uint32_t align = 1U << lowest_bit((uint64_t)offset_bytes | pointer->align_bytes | 16);
    uint32_t promised = transfer->operands->align_bytes;
    if (promised) {
        uint64_t distance = (uint64_t)offset_bytes - (uint64_t)pointer->offset_bytes;
        align = max_u32(align, 1U << lowest_bit(distance | promised | 16));
    }
    uint32_t natural = scalar_bytes(transfer->type);
    return max_u32(
        align,
        min_u32(natural, pointer->explicit_layout && pointer->space != IR_SPACE_WORKGROUP ? 4 : 8));
}

/* One access, of scalars that are either alone or fill whole dwords. */
struct piece {
    struct ir_access access;
    struct address address;
    const uint32_t *places;
    uint32_t count, dwords;
};

static void load_piece(struct reader *r, const struct transfer *transfer, const struct piece *piece)
{
    enum ir_type type = transfer->type == IR_BOOL ? IR_B32 : transfer->type;
    struct ir_builder *builder = r->builder;
    struct address address = piece->address;
    uint32_t count = piece->count, dword_count = piece->dwords;
    ir_value regrouped[16], dwords[4], *scalars = dwords;
    if (count == 1) {
        scalars[0] = ir_load(builder, &piece->access, type, 1, address.base, address.offset);
    } else {
        ir_value load = dwords[0] =
            ir_load(builder, &piece->access, IR_B32, dword_count, address.base, address.offset);
        if (dword_count > 1)
            for (uint32_t i = 0; i < dword_count; i++)
                dwords[i] = ir_build(builder, IR_extract, IR_B32, load, i);
        if (type != IR_B32)
            spv_regroup(r, dwords, dword_count, type, scalars = regrouped);
    }
    for (uint32_t i = 0; transfer->type == IR_BOOL && i < count; i++)
        scalars[i] = op_int(r, IR_ine, scalars[i], 0);
    for (uint32_t i = 0; i < count; i++)
        transfer->loaded[piece->places[i]] = scalars[i];
}

static void store_piece(struct reader *r, const struct transfer *transfer,
                        const struct piece *piece)
{
    ir_value scalars[16] = {0}, dwords[4] = {0};
    for (uint32_t i = 0; i < piece->count; i++) {
        scalars[i] = transfer->stored[piece->places[i]];
        if (transfer->type == IR_BOOL)
            scalars[i] = spv_bool_to_int(r, scalars[i], IR_B32);
    }
    ir_value data = scalars[0];
    if (piece->count > 1) {
        spv_regroup(r, scalars, piece->count, IR_B32, dwords);
        data = piece->dwords > 1 ? ir_vector(r->builder, dwords, piece->dwords) : dwords[0];
    }
    ir_store(r->builder, &piece->access, piece->address.base, piece->address.offset, data);
}

static void flush(struct reader *r, struct transfer *transfer)
{
    const struct pointer *pointer = transfer->pointer;
    struct pointer of_member;
    if ((pointer->decorated & FACTS) != transfer->decorated) {
        of_member = *pointer;
        of_member.decorated = transfer->decorated;
        pointer = &of_member;
    }
    uint32_t size = scalar_bytes(transfer->type);
    for (uint32_t done = 0; done < transfer->count;) {
        int64_t offset_bytes = (int64_t)((uint64_t)transfer->offset_bytes + (uint64_t)done * size);
        struct piece piece = {
            .access = spv_plain_access(r, pointer, transfer->operands, !transfer->loaded),
            .places = &transfer->places[done],
        };
        piece.access.align_bytes = (uint8_t)alignment(transfer, offset_bytes);
        piece.dwords = piece.access.align_bytes >= 4 ? (transfer->count - done) * size / 4 : 0;
        piece.count = piece.dwords ? piece.dwords * 4 / size : 1;
        piece.address = spv_locate(r, pointer, offset_bytes, &piece.access);
        if (pointer->space == IR_SPACE_ARGUMENT)
            spv_check_push_constants(r, offset_bytes + (int64_t)piece.count * size);
        if (transfer->loaded)
            load_piece(r, transfer, &piece);
        else
            store_piece(r, transfer, &piece);
        done += piece.count;
    }
    transfer->count = 0;
}

/* Each vector starts an access, unless it fits whole into the last. */
static void add_scalars(struct reader *r, struct transfer *transfer, const struct pointer *at,
                        uint32_t count, uint32_t place, uint32_t place_step)
{
    uint16_t facts = at->decorated & FACTS;
    enum ir_type type = at->pointee->scalar;
    uint32_t size = scalar_bytes(type), room = 16 >> lowest_bit(size);
    uint64_t offset_bytes = (uint64_t)at->offset_bytes;
    if (transfer->count &&
        (type != transfer->type || facts != transfer->decorated || transfer->count + count > room ||
         offset_bytes != (uint64_t)transfer->offset_bytes + (uint64_t)transfer->count * size))
        flush(r, transfer);
    for (;;) {
        if (!transfer->count) {
            transfer->type = type;
            transfer->decorated = facts;
            transfer->offset_bytes = (int64_t)offset_bytes;
        }
        uint32_t taken = min_u32(count, room), *places = &transfer->places[transfer->count];
        for (uint32_t i = 0; i < taken; i++, place += place_step)
            places[i] = place;
        transfer->count += taken;
        count -= taken;
        if (!count)
            return;
        flush(r, transfer);
        offset_bytes += 16;
    }
}

static void add_rows(struct reader *r, struct transfer *transfer, const struct pointer *matrix,
                     uint32_t place)
{
    uint32_t rows = matrix->pointee->element->length;
    for (uint32_t row = 0; row < rows; row++) {
        struct pointer first = *matrix;
        spv_step(r, &first, 0);
        spv_step(r, &first, row);
        add_scalars(r, transfer, &first, matrix->pointee->length, place + row, rows);
    }
}

/* The depth of types bounds the recursion. */
static void add_value(struct reader *r, struct transfer *transfer, const struct pointer *at,
                      uint32_t place)
{
    const struct type *type = at->pointee;
    if (type->kind == TYPE_MATRIX && spv_is_row_major(at)) {
        add_rows(r, transfer, at, place);
    } else if (type->scalar && type->kind != TYPE_MATRIX && !at->component_stride) {
        add_scalars(r, transfer, at, type->scalar_count, place, 1);
    } else if (type->scalar_count) {
        if (type->kind >= TYPE_ARRAY)
            spv_spend(r, type->length);
        for (uint32_t i = 0; i < type->length; i++) {
            struct pointer part = *at;
            uint32_t first = place;
            spv_part(r, type, i, &first);
            spv_step(r, &part, i);
            add_value(r, transfer, &part, first);
        }
    }
}

static void move(struct reader *r, struct transfer *transfer)
{
    spv_require(
        r, transfer->pointer->residence == IN_MEMORY,
        "neither an array of buffers nor a texel can be loaded or stored through a pointer");
    add_value(r, transfer, transfer->pointer, 0);
    flush(r, transfer);
}

static inline const ir_value *load_registers(struct reader *r, const struct pointer *pointer)
{
    uint32_t count = pointer->pointee->scalar_count;
    ir_value *values = spv_new_values(r, count);
    ir_variable variable = pointer->variables;
    for (ir_value *value = values; value < values + count; value++)
        *value = ir_get(r->builder, variable++);
    return values;
}

static inline void store_registers(struct reader *r, const struct pointer *pointer,
                                   const ir_value *values)
{
    spv_spend_on(r, pointer->pointee->scalar_count);
    ir_variable variable = pointer->variables;
    for (const ir_value *end = values + pointer->pointee->scalar_count; values < end; values++)
        ir_set(r->builder, variable++, *values);
}

const ir_value *spv_load(struct reader *r, const struct pointer *pointer,
                         const struct memory_operands *operands)
{
    if (pointer->residence == IN_REGISTERS)
        return load_registers(r, pointer);
    ir_value *values = spv_new_values(r, pointer->pointee->scalar_count);
    if (pointer->residence == IN_STAGE) {
        spv_load_from_stage(r, pointer, &(struct sampling){.kind = AS_DECLARED}, values);
    } else if (pointer->residence == IN_HANDLES) {
        spv_load_handles(r, pointer, values);
    } else {
        move(r, &(struct transfer){.pointer = pointer, .operands = operands, .loaded = values});
    }
    return values;
}

void spv_store(struct reader *r, const struct pointer *pointer,
               const struct memory_operands *operands, const ir_value *values)
{
    if (pointer->residence == IN_REGISTERS) {
        store_registers(r, pointer, values);
        return;
    }
    spv_require(r, !pointer->read_only, "the storage class is read-only");
    spv_spend_on(r, pointer->pointee->scalar_count);
    if (pointer->residence == IN_STAGE) {
        spv_store_to_stage(r, pointer, values);
    } else {
        ir_label skip = spv_begin_live_only(r, pointer->space);
        move(r, &(struct transfer){.pointer = pointer, .operands = operands, .stored = values});
        spv_end_live_only(r, skip);
    }
}

/* The memory operands from `operand` to the instruction's end. Few have any. */
static inline struct memory_operands last_memory_operands(struct reader *r, uint32_t operand)
{
    if (operand == r->operand_count)
        return (struct memory_operands){0};
    struct memory_operands operands = spv_memory_operands(r, &operand);
    spv_end_operands(r, operand);
    return operands;
}

void spv_read_load(struct reader *r)
{
    const struct pointer *pointer = spv_pointer(r, 0);
    spv_require(r, spv_same_type(pointer->pointee, r->result_type),
                "the result has the wrong type");
    if (pointer->residence == IN_REGISTERS && r->operand_count == 1) {
        spv_define_as(r, load_registers(r, pointer));
        return;
    }
    struct memory_operands operands = last_memory_operands(r, 1);
    spv_define_as(r, spv_load(r, pointer, &operands));
}

void spv_read_store(struct reader *r)
{
    const struct pointer *pointer = spv_pointer(r, 0);
    if (pointer->residence == IN_REGISTERS && r->operand_count == 2) {
        store_registers(r, pointer, spv_value(r, r->operands[1], pointer->pointee));
        return;
    }
    struct memory_operands operands = last_memory_operands(r, 2);
    if (!spv_is_table(pointer))
        spv_store(r, pointer, &operands, spv_value(r, r->operands[1], pointer->pointee));
}

/* One set of memory operands serves both ends; of two, the first is the target's. */
void spv_read_copy_memory(struct reader *r)
{
    const struct pointer *target = spv_pointer(r, 0), *source = spv_pointer(r, 1);
    spv_require(r, spv_same_type(target->pointee, source->pointee), "the pointees' types differ");
    uint32_t operand = 2;
    struct memory_operands of_target = spv_memory_operands(r, &operand), of_source = of_target;
    if (operand < r->operand_count)
        of_source = last_memory_operands(r, operand);
    spv_store(r, target, &of_target, spv_load(r, source, &of_source));
}
