/* Checks an operation's types, against the widths that the back end takes, and its `aux`. */
#include "ir/verify/verifier.h"

/* Sets of types. Absent arguments have type void. */
enum {
    NONE = 1 << IR_VOID,
    BOOL = 1 << IR_BOOL,
    B8 = 1 << IR_B8,
    B16 = 1 << IR_B16,
    B32 = 1 << IR_B32,
    B64 = 1 << IR_B64,
    WORD = B32 | B64,
    REAL = B16 | WORD,
    INTEGER = B8 | REAL,
    ANY = BOOL | INTEGER,
    SAME = 1 << 6, /* that of the first argument; for a select, of the second */
    MASK = 1 << 7, /* as wide as the wave */
};

struct signature {
    uint8_t result, args[4];
};

static const struct signature signatures[IR_OP_COUNT] = {
    [IR_phi] = {ANY, {0}},
    [IR_select] = {SAME, {BOOL, ANY, SAME}},
    [IR_vector] = {B32, {B32, B32, B32 | NONE, B32 | NONE}},
    [IR_concat] = {B32, {B32, B32}},
    [IR_extract] = {B32, {B32}},
    [IR_iadd] = {SAME, {INTEGER, SAME}},
    [IR_isub] = {SAME, {INTEGER, SAME}},
    [IR_imul] = {SAME, {INTEGER, SAME}},
    [IR_umul24] = {B32, {B32, B32}},
    [IR_umul_high] = {B32, {B32, B32}},
    [IR_smul_high] = {B32, {B32, B32}},
    [IR_udot4] = {B32, {B32, B32}},
    [IR_sdot4] = {B32, {B32, B32}},
    [IR_udiv] = {SAME, {WORD, SAME}},
    [IR_umod] = {SAME, {WORD, SAME}},
    [IR_sdiv] = {SAME, {WORD, SAME}},
    [IR_srem] = {SAME, {WORD, SAME}},
    [IR_and] = {SAME, {ANY, SAME}},
    [IR_or] = {SAME, {ANY, SAME}},
    [IR_xor] = {SAME, {ANY, SAME}},
    [IR_not] = {SAME, {ANY}},
    [IR_shl] = {SAME, {WORD, B32}},
    [IR_lshr] = {SAME, {WORD, B32}},
    [IR_ashr] = {SAME, {WORD, B32}},
    [IR_umin] = {B32, {B32, B32}},
    [IR_umax] = {B32, {B32, B32}},
    [IR_smin] = {B32, {B32, B32}},
    [IR_smax] = {B32, {B32, B32}},
    [IR_ubfe] = {B32, {B32, B32, B32}},
    [IR_sbfe] = {B32, {B32, B32, B32}},
    [IR_bit_reverse] = {B32, {B32}},
    [IR_bit_count] = {B32, {WORD}},
    [IR_lowest_bit] = {B32, {WORD}},
    [IR_leading_zeros] = {B32, {B32}},
    [IR_ieq] = {BOOL, {WORD, SAME}},
    [IR_ine] = {BOOL, {WORD, SAME}},
    [IR_ult] = {BOOL, {WORD, SAME}},
    [IR_ule] = {BOOL, {WORD, SAME}},
    [IR_slt] = {BOOL, {WORD, SAME}},
    [IR_sle] = {BOOL, {WORD, SAME}},
    [IR_zext] = {B32, {B8 | B16}},
    [IR_sext] = {B32, {B8 | B16}},
    [IR_trunc] = {B8 | B16 | B32, {REAL}},
    [IR_pack64] = {B64, {B32, B32}},
    [IR_high32] = {B32, {B64}},
    [IR_fadd] = {SAME, {REAL, SAME}},
    [IR_fmul] = {SAME, {REAL, SAME}},
    [IR_ffma] = {SAME, {REAL, SAME, SAME}},
    [IR_fneg] = {SAME, {REAL}},
    [IR_fabs] = {SAME, {REAL}},
    [IR_fmin] = {SAME, {REAL, SAME}},
    [IR_fmax] = {SAME, {REAL, SAME}},
    [IR_fsaturate] = {SAME, {REAL}},
    [IR_ffloor] = {SAME, {REAL}},
    [IR_fceil] = {SAME, {REAL}},
    [IR_ftrunc] = {SAME, {REAL}},
    [IR_fround_even] = {SAME, {REAL}},
    [IR_ffract] = {SAME, {REAL}},
    [IR_frcp] = {SAME, {REAL}},
    [IR_frsq] = {SAME, {REAL}},
    [IR_fsqrt] = {SAME, {REAL}},
    [IR_fexp2] = {SAME, {B16 | B32}},
    [IR_flog2] = {SAME, {B16 | B32}},
    [IR_fsin_turns] = {SAME, {B16 | B32}},
    [IR_fcos_turns] = {SAME, {B16 | B32}},
    [IR_fldexp] = {SAME, {REAL, B32}},
    [IR_fmantissa] = {SAME, {REAL}},
    [IR_fexponent] = {B32, {REAL}},
    [IR_feq] = {BOOL, {REAL, SAME}},
    [IR_fne] = {BOOL, {REAL, SAME}},
    [IR_flt] = {BOOL, {REAL, SAME}},
    [IR_fle] = {BOOL, {REAL, SAME}},
    [IR_fordered] = {BOOL, {REAL, SAME}},
    [IR_fconvert] = {REAL, {REAL}},
    [IR_fconvert_rtz] = {B16, {B32}},
    [IR_float_to_sint] = {B32, {WORD}},
    [IR_float_to_uint] = {B32, {WORD}},
    [IR_sint_to_float] = {WORD, {B32}},
    [IR_uint_to_float] = {WORD, {B32}},
    [IR_pack16] = {B32, {B16, B16}},
    [IR_pk_fadd] = {B32, {B32, B32}},
    [IR_pk_fmul] = {B32, {B32, B32}},
    [IR_pk_ffma] = {B32, {B32, B32, B32}},
    [IR_pk_fmin] = {B32, {B32, B32}},
    [IR_pk_fmax] = {B32, {B32, B32}},
    [IR_pk_iadd] = {B32, {B32, B32}},
    [IR_pk_isub] = {B32, {B32, B32}},
    [IR_pk_imul] = {B32, {B32, B32}},
    [IR_clock] = {B64, {0}},
    [IR_local_id] = {B32, {0}},
    [IR_workgroup_id] = {B32, {0}},
    [IR_table_address] = {B64, {0}},
    [IR_lane_id] = {B32, {0}},
    [IR_draw_value] = {B32, {0}},
    [IR_lane_value] = {B32 | BOOL, {0}},
    [IR_attribute] = {B32, {0}},
    [IR_interpolate] = {B32, {B32, B32}},
    [IR_vertex_input] = {B32, {0}},
    [IR_output] = {NONE, {B32 | BOOL}},
    [IR_parameter] = {B32, {0}},
    [IR_call] = {B32 | NONE, {B32 | NONE}},
    [IR_return] = {NONE, {B32 | NONE}},
    [IR_ballot] = {MASK, {BOOL}},
    [IR_inverse_ballot] = {BOOL, {MASK}},
    [IR_lanes_below] = {B32, {MASK}},
    [IR_read_first] = {B32, {B32}},
    [IR_read_lane] = {B32, {B32, B32}},
    [IR_shuffle] = {B32, {B32, B32}},
    [IR_quad_swizzle] = {B32, {B32}},
    [IR_reduce] = {SAME, {REAL}},
    [IR_inclusive_scan] = {SAME, {REAL}},
    [IR_exclusive_scan] = {SAME, {REAL}},
    [IR_load] = {B8 | B16 | B32, {WORD | NONE, B32 | NONE}},
    [IR_store] = {NONE, {WORD | NONE, B32 | NONE, B8 | B16 | B32}},
    [IR_atomic] = {WORD, {WORD | NONE, B32 | NONE, WORD, WORD | NONE}},
    [IR_fence] = {NONE, {0}},
    [IR_barrier] = {NONE, {0}},
    [IR_image_load] = {B32, {B32, B32 | NONE, B32 | NONE}},
    [IR_image_store] = {NONE, {B32, NONE, B32, B32}},
    [IR_image_atomic] = {WORD, {B32, NONE, B32, B32}},
};

static bool is_in(const struct ir_verifier *verifier, enum ir_type type, unsigned set)
{
    if (set == SAME)
        return type == argument(verifier, verifier->inst->op == IR_select)->type;
    if (set == MASK)
        return ir_type_bits(type) == verifier->module->wave_size;
    return set >> type & 1;
}

static void check_signature(const struct ir_verifier *verifier)
{
    const struct ir_inst *inst = verifier->inst;
    const struct signature *signature = &signatures[inst->op];
    for (unsigned i = 0; i < ARRAY_LENGTH(inst->args); i++) {
        unsigned set = signature->args[i] ? signature->args[i] : NONE;
        ir_require(verifier, inst->args[i] ? set != NONE : set & NONE,
                   "an operation has its number of arguments");
        ir_require(verifier, is_in(verifier, argument(verifier, i)->type, set),
                   "arguments have the operation's types");
    }
    ir_require(verifier, is_in(verifier, inst->type, signature->result),
               "the result has the operation's type");
}

static bool is_extracted_from(const struct ir_inst *inst)
{
    return inst->op == IR_load || inst->op == IR_image_load || inst->op == IR_attribute ||
           inst->op == IR_call;
}

static bool is_scalar(const struct ir_inst *inst)
{
    return inst->components <= 1 && inst->op != IR_call;
}

static void check_operand(const struct ir_verifier *verifier, unsigned index)
{
    const struct ir_inst *inst = verifier->inst, *operand = argument(verifier, index);
    if (inst->op == IR_concat || ir_is_list_operand(inst, index))
        ir_require(verifier,
                   is_scalar(operand) || operand->op == IR_vector || operand->op == IR_concat,
                   "a list is a scalar, a vector or a concat");
    else if (ir_has(inst, IR_READS | IR_WRITES))
        ir_require(verifier,
                   is_scalar(operand) || operand->op == IR_vector || operand->op == IR_load,
                   "an access's wide operand is a vector or a load");
    else if (inst->op != IR_extract)
        ir_require(verifier, is_scalar(operand),
                   "only extracts and accesses take several components");
}

static void check_components(const struct ir_verifier *verifier)
{
    const struct ir_inst *inst = verifier->inst;
    if (inst->op == IR_vector)
        ir_require(verifier,
                   inst->components == 2 + !!inst->args[2] + !!inst->args[3] &&
                       (inst->args[2] || !inst->args[3]),
                   "a vector has an argument for each component");
    else if (inst->op == IR_concat)
        ir_require(verifier,
                   inst->components <= IR_MAX_LIST &&
                       inst->components ==
                           argument(verifier, 0)->components + argument(verifier, 1)->components,
                   "a concat has the components of its arguments");
    else if (!is_extracted_from(inst))
        ir_require(verifier, inst->components == 1, "only loads, calls and lists have components");
    for (unsigned i = 0; i < ARRAY_LENGTH(inst->args); i++)
        check_operand(verifier, i);
}

static void check_reduction(const struct ir_verifier *verifier)
{
    const struct ir_inst *inst = verifier->inst;
    enum ir_op op = ir_reduction_op(inst);
    unsigned properties = op < IR_OP_COUNT ? ir_ops[op].properties : 0;
    ir_require(verifier, (properties & (IR_COMMUTES | IR_COMPARES)) == IR_COMMUTES,
               "a reduction's operation commutes");
    ir_require(verifier, inst->type != IR_B16 || properties & IR_FLOAT,
               "only floats are reduced at 16 bits");
    if (inst->op == IR_reduce)
        ir_require(verifier,
                   is_power_of_two(ir_cluster_size(inst)) &&
                       ir_cluster_size(inst) <= verifier->module->wave_size,
                   "a cluster is a power of two within the wave");
}

static void check_particulars(const struct ir_verifier *verifier)
{
    const struct ir_inst *inst = verifier->inst, *source = argument(verifier, 0);
    if (ir_has(inst, IR_PACKED) || inst->op == IR_pack16)
        ir_require(verifier, verifier->module->has_packed_math, "the target has packed math");
    switch (inst->op) {
    case IR_clock:
        ir_require(verifier,
                   inst->aux == IR_SCOPE_SUBGROUP ||
                       (inst->aux == IR_SCOPE_DEVICE && verifier->module->has_realtime_clock),
                   "the target has the clock");
        break;
    case IR_extract:
        ir_require(verifier,
                   is_extracted_from(source) && !is_scalar(source) &&
                       inst->aux < source->components,
                   "an extract takes a component of a wide load");
        break;
    case IR_trunc: ir_require(verifier, inst->type < source->type, "trunc narrows"); break;
    case IR_fconvert:
        ir_require(verifier, (inst->type == IR_B32) != (source->type == IR_B32),
                   "fconvert goes to or from b32");
        break;
    case IR_local_id:
    case IR_workgroup_id: ir_require(verifier, inst->aux < 3, "an axis is 0, 1 or 2"); break;
    case IR_table_address:
        ir_require(verifier,
                   inst->aux < verifier->module->objects.count &&
                       verifier->module->objects.items[inst->aux].contents,
                   "a table's address names a table");
        break;
    case IR_quad_swizzle:
        ir_require(verifier, inst->aux <= UINT8_MAX, "a swizzle has two bits a lane");
        break;
    case IR_reduce:
    case IR_inclusive_scan:
    case IR_exclusive_scan: check_reduction(verifier); break;
    default: break;
    }
}

void ir_verify_types(const struct ir_verifier *verifier)
{
    check_signature(verifier);
    check_components(verifier);
    check_particulars(verifier);
}
