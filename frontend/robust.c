/* Buffer pointers under robustBufferAccess2.
 *
 * The hardware checks each dword's offset against the descriptor, so all that is left to do is to
 * keep offsets from wrapping back into range, and to keep the descriptor. Offsets saturate at
 * BEYOND, which no buffer may reach; the room above it is for an access's constant.
 *
 * As a scalar, a pointer is its offset below a key, which says where its descriptor is: the table
 * plus 1 above the place within it. The null pointer names no table, and gets a null descriptor. */
#include "frontend/emit.h"
#include "frontend/pointer.h"

#define BEYOND 0xffff0000U

enum {
    MAX_STRIDE = 1 << 14, /* by which a product may pass BEYOND */
    MAX_CONSTANT = 1 << 15,
    TABLE_SHIFT = 26,
    DYNAMIC_TABLE = 62, /* the dynamic descriptors, which are launch arguments */
};

static uint64_t largest(const struct reader *r, ir_value value)
{
    return ~ir_known_bits(r->builder, value).zeros;
}

/* Of b32 or b64, as b32. */
static ir_value at_most(struct reader *r, ir_value value, uint32_t limit)
{
    return low32(r, largest(r, value) > limit ? op_int(r, IR_umin, value, limit) : value);
}

static ir_value saturating_sum(struct reader *r, ir_value a, ir_value b)
{
    if (!a)
        return b;
    if (largest(r, a) + largest(r, b) <= BEYOND)
        return op2(r, IR_iadd, a, b);
    b = at_most(r, b, BEYOND);
    return op2(r, IR_iadd, op2(r, IR_umin, a, op2(r, IR_isub, u32(r, BEYOND), b)), b);
}

void spv_index_robustly(struct reader *r, struct pointer *pointer, ir_value index, bool is_signed,
                        uint32_t stride)
{
    if (width_of(r, index) < 32)
        index = spv_resize(r, index, IR_B32, is_signed);
    uint32_t first_beyond = (BEYOND - 1) / max_u32(stride, 1) + 1;
    index = at_most(r, index, first_beyond);
    ir_value bytes = op_int(r, IR_imul, index, stride);
    if (stride > MAX_STRIDE)
        bytes = choose(r, op_int(r, IR_ult, index, first_beyond), bytes, u32(r, BEYOND));
    pointer->offset = saturating_sum(r, pointer->offset, bytes);
}

ir_value spv_robust_offset(struct reader *r, ir_value offset, int64_t offset_bytes)
{
    return saturating_sum(
        r, offset, u32(r, (uint64_t)offset_bytes < BEYOND ? (uint32_t)offset_bytes : BEYOND));
}

void spv_step_robustly(struct reader *r, struct pointer *pointer, ir_value index, uint32_t stride)
{
    if (width_of(r, index) == 64) /* so that the product cannot wrap either */
        index = op_int(r, IR_smin, op_int(r, IR_smax, index, (uint64_t)INT32_MIN), INT32_MAX);
    ir_value distance = op_int(r, IR_imul, spv_resize(r, index, IR_B64, true), stride);
    ir_value start = spv_resize(r, pointer->offset, IR_B64, false);
    pointer->offset = at_most(r, op2(r, IR_iadd, start, distance), BEYOND);
}

struct address spv_locate_robustly(struct reader *r, const struct pointer *pointer,
                                   int64_t offset_bytes, struct ir_access *access)
{
    struct address address = {spv_load_descriptor(r, pointer), pointer->offset};
    uint64_t known;
    /* A callee's values count as divergent, whatever its caller knew. */
    bool may_differ = !pointer->binding || r->features & FEATURE_NON_UNIFORM || r->routine;
    if (!pointer->base)
        access->flags |= IR_DEREFERENCEABLE;
    else if (may_differ && !is_constant(r, pointer->base, &known))
        access->flags |= IR_NON_UNIFORM;
    if ((uint64_t)offset_bytes < MAX_CONSTANT)
        access->offset_bytes = (int32_t)offset_bytes;
    else
        address.offset = spv_robust_offset(r, address.offset, offset_bytes);
    return address;
}

static uint32_t table_of(const struct ir_binding *binding)
{
    return binding->dynamic ? DYNAMIC_TABLE : binding->set;
}

ir_value spv_robust_scalar(struct reader *r, const struct pointer *pointer)
{
    const struct ir_binding *binding = pointer->binding;
    ir_value key = pointer->base ? pointer->base : u32(r, 0);
    if (binding) {
        if ((binding->offset_bytes + (uint64_t)binding->count * binding->stride_bytes) >>
            TABLE_SHIFT)
            spv_unsupported(r, "with --robust, a pointer chosen at run time needs a descriptor set "
                               "of less than 64 MiB");
        key =
            op_int(r, IR_iadd, key, (table_of(binding) + 1) << TABLE_SHIFT | binding->offset_bytes);
    }
    return op2(r, IR_pack64, spv_whole_offset(r, pointer, 0), key);
}

/* The sets, and perhaps the dynamic table, that hold a buffer which the shader has. */
static uint64_t tables_with_buffers(struct reader *r)
{
    uint64_t tables = 0;
    spv_spend(r, min_u32(r->globals.count, MAX_VALUE_SCALARS));
    for (uint32_t i = 0; i < r->globals.count; i++) {
        const struct global *global = r->globals.items[i];
        if (global->binding && global->id->type->storage_class != SpvStorageClassUniformConstant)
            tables |= (uint64_t)1 << table_of(global->binding);
    }
    return tables;
}

/* A table is read only in the lanes that mean it, since the others need not be bound. */
static void load_if_meant(struct reader *r, ir_variable dwords, ir_value key, uint32_t table)
{
    ir_label meant = ir_new_label(r->builder), onward = ir_new_label(r->builder);
    ir_branch(r->builder, op_int(r, IR_ieq, op_int(r, IR_lshr, key, TABLE_SHIFT), table + 1), meant,
              onward);
    if (ir_place(r->builder, meant)) {
        struct ir_binding binding = {.set = table, .dynamic = table == DYNAMIC_TABLE};
        ir_value place = op_int(r, IR_and, key, low_bits(TABLE_SHIFT));
        ir_value descriptor = spv_load_from_set(r, &binding, place, 0, 4);
        for (unsigned i = 0; i < 4; i++)
            ir_set(r->builder, dwords + i, ir_extract(r->builder, descriptor, i));
        ir_jump(r->builder, onward);
    }
    ir_place(r->builder, onward);
}

ir_value spv_chosen_descriptor(struct reader *r, ir_value key)
{
    ir_variable dwords = ir_new_variables(r->builder, IR_B32, 4);
    ir_value values[4];
    for (unsigned i = 0; i < 4; i++)
        ir_set(r->builder, dwords + i, u32(r, 0));
    for (uint64_t rest = tables_with_buffers(r); rest; rest &= rest - 1)
        load_if_meant(r, dwords, key, lowest_bit(rest));
    for (unsigned i = 0; i < 4; i++)
        values[i] = ir_get(r->builder, dwords + i);
    return ir_vector(r->builder, values, 4);
}
