/* Checked access to the operands and the result of the current instruction. Whatever passes here is
 * safe to give the builder. Most operands are values from the same block, of the very type that is
 * asked for; operands.c has the other cases. */
#ifndef FRONTEND_OPERANDS_H
#define FRONTEND_OPERANDS_H

#include "frontend/reader.h"

/* The id of a value, constant or pointer that may be used in the current block. */
static inline struct id *spv_usable(struct reader *r, uint32_t number)
{
    struct id *id = spv_id(r, number);
    bool is_usable =
        id->block == r->block ? id->kind >= ID_VALUE : id->kind == ID_CONSTANT && !id->block;
    return is_usable ? id : spv_make_usable(r, number);
}

static inline const ir_value *spv_scalars_of(struct reader *r, struct id *id)
{
    if (id->kind == ID_VALUE)
        return id->values;
    bool is_built = id->kind == ID_CONSTANT && id->constant->home == r->output;
    return is_built ? id->constant->values : spv_make_scalars(r, id);
}

static inline bool spv_is_at_hand(const struct reader *r, uint32_t number, const struct type *type)
{
    return number < r->id_bound && r->ids[number].kind == ID_VALUE &&
           r->ids[number].block == r->block && r->ids[number].type == type;
}

/* The scalars of an id that must be of `type`. */
static inline const ir_value *spv_value(struct reader *r, uint32_t number, const struct type *type)
{
    return spv_is_at_hand(r, number, type) ? r->ids[number].values
                                           : spv_make_value(r, number, type, false);
}

/* The same for arithmetic, to which integers' signedness is nothing. */
static inline const ir_value *spv_alike(struct reader *r, uint32_t number, const struct type *type)
{
    return spv_is_at_hand(r, number, type) ? r->ids[number].values
                                           : spv_make_value(r, number, type, true);
}

/* A scalar, vector or matrix. */
struct numbers {
    const struct type *type;
    const ir_value *values;
};

static inline struct numbers spv_numbers(struct reader *r, uint32_t operand, enum base base)
{
    struct id *id = spv_usable(r, spv_operand(r, operand));
    if (!(id->type->base & base))
        spv_invalid(r, "%%%u has the wrong type", r->operands[operand]);
    return (struct numbers){id->type, spv_scalars_of(r, id)};
}

ir_value spv_scalar(struct reader *r, uint32_t operand, enum base base);

/* Gives the result room for the scalars of its type. */
static inline ir_value *spv_define(struct reader *r)
{
    ir_value *values = spv_new_values(r, r->result_type->scalar_count);
    spv_define_as(r, values);
    return values;
}

/* Checks that the result has `count` scalars of this kind, and gives it room for them. */
ir_value *spv_define_numbers(struct reader *r, enum base base, enum ir_type scalar, uint32_t count);

#endif
