/* What the parts of instruction selection share. */
#ifndef BACKEND_SELECT_SELECTOR_H
#define BACKEND_SELECT_SELECTOR_H

#include "backend/mir.h"
#include "ir/divergence.h"

/* A selected value is an operand for each of its dwords, or one lane mask. They need not be
 * neighbours, nor all of one kind. The bits above a b8 or b16 are garbage. */
struct value {
    const mir_operand *parts;
    const mir_operand *escaped; /* its copy in VGPRs, for uses beyond a divergent loop */
    struct mir_inst *maker;     /* of a float, if that could still scale or saturate it */
    uint32_t uses;
    uint16_t extracted;  /* a bit for each of the first components that is read alone */
    uint8_t scalar_work; /* that follows from a uniform value; see uniform.c */
    bool is_needed : 1;  /* as it is: some user can absorb neither its sign nor its product */
    bool escapes : 1;
    bool wants_vgprs : 1, moves_to_sgprs : 1; /* of a uniform value */
    bool fused : 1;                           /* its instruction has absorbed another */
    bool all_or_none : 1;                     /* a mask that is 0 or -1, inactive lanes included */
    bool none_inactive : 1; /* a mask without the lanes that are inactive in its block */
};

/* A recent copy, which the rest of its block may use again. */
struct recent_copy {
    const struct mir_inst *inst;
    uint32_t block;
};

enum { RECENT_COPIES = 32 };

struct selector {
    const struct ir_module *module;
    const struct ir_function *ir;
    struct mir_function *mir;
    const struct isa_target *target;
    struct arena *arena;
    struct value *values;
    ir_value *specials; /* the instructions that are more than arithmetic, in order */
    uint32_t special_count;
    struct origin *origins;   /* see parts.c; NULL until there is one */
    bool has_mad;             /* v_mad_f32 exists, and denormals may be flushed */
    uint32_t *object_offsets; /* in LDS, in scratch or among the tables */
    uint32_t ir_block, block;
    uint32_t position; /* of the value at hand, in the source */
    bool whole_wave;
    struct launch *launch; /* of the entry point; NULL in a callee */
    struct vertex_stage *vertex;
    struct fragment_stage *fragment;
    struct callee *callee;
    ir_value *outputs; /* by an output's aux; 0 for a component that is never written */
    uint32_t shared[8], shared_count; /* recent temporaries of image addresses */
    struct recent_copy recent[RECENT_COPIES];
    struct address_sum *address_sums; /* see address.c; NULL until one is made */
    struct lds_pair **lds_pairs;      /* by value; likewise */
    mir_operand
        first_lane_bytes; /* 4 * the local index of lane 0; absent if LDS DMA is not possible */
};

/* survey.c */
void survey_values(struct selector *s);

/* uniform.c */
void choose_files(struct selector *s, const ir_value *uniform, uint32_t count);

/* select.c. For a product or a change of sign that was put off, when a user cannot absorb it. */
void select_after_all(struct selector *s, ir_value value);

/* operands.c */
extern const struct ir_inst no_inst;
const mir_operand *find_parts(struct selector *s, ir_value value);
mir_operand new_sgprs(struct selector *s, unsigned dwords);
mir_operand new_vgprs(struct selector *s, unsigned dwords);
/* One operand that holds the parts in a row. to_sgprs() needs a uniform value. */
mir_operand to_vgprs(struct selector *s, const mir_operand *parts, unsigned dwords);
mir_operand to_sgprs(struct selector *s, const mir_operand *parts, unsigned dwords);
mir_operand to_mutable_vgprs(struct selector *s, const mir_operand *parts, unsigned dwords);
/* A 64-bit source in whichever form is cheapest. */
mir_operand to_pair(struct selector *s, const mir_operand *parts);
/* A uniform dword as an SGPR or a constant. */
mir_operand to_scalar(struct selector *s, mir_operand operand);

/* emit.c: the ALU forms copy whatever sources the encoding cannot take. */
struct mir_inst *emit(struct selector *s, unsigned op, mir_operand def, mir_operand a,
                      mir_operand b);
struct mir_inst *emit_salu(struct selector *s, enum isa_op op, mir_operand def, mir_operand a,
                           mir_operand b);
struct mir_inst *emit_valu(struct selector *s, enum isa_op op, mir_operand def, mir_operand a,
                           mir_operand b, mir_operand c);
struct mir_inst *emit_as_it_is(struct selector *s, enum isa_op op, mir_operand def,
                               const mir_operand sources[3]);
/* All of a routine's inputs come before its other instructions. */
mir_operand emit_input(struct selector *s, mir_operand def, uint32_t first_register);
mir_operand salu(struct selector *s, enum isa_op op, mir_operand a, mir_operand b);
mir_operand valu(struct selector *s, enum isa_op op, mir_operand a, mir_operand b, mir_operand c);
bool fits_vop3(const struct selector *s, enum isa_op op, const mir_operand sources[3]);

/* parts.c */
enum origin_kind { ORIGIN_PART, ORIGIN_HALF /* a float that is converted from one */ };

struct field {
    unsigned first_bit, bits;
    bool is_signed;
};

void note_origin(struct selector *s, mir_operand result, mir_operand source, enum origin_kind kind);
void note_field(struct selector *s, mir_operand result, mir_operand source, struct field field);
/* The same value as a part of another register, or MIR_NONE. */
mir_operand origin_of(const struct selector *s, mir_operand operand, enum origin_kind kind);
/* Changes the sources that the opcode can read where they came from, and may change the opcode. */
enum isa_op read_parts_in_place(const struct selector *s, enum isa_op op, mir_operand sources[3]);

/* Each subject's select_ function writes the parts of the instruction's result to `out`. */

/* launch.c: what the hardware and the loader give to the entry point. Callees ask it, through their
 * callers, for local_id, workgroup_id and launch_argument_base(). */
void begin_launch(struct selector *s);
/* local_id, workgroup_id, draw_value and lane_value. */
void select_launch_value(struct selector *s, const struct ir_inst *inst, mir_operand *out);
/* The address of the launch arguments, in a pair of SGPRs. */
mir_operand launch_argument_base(struct selector *s);
/* Returns false unless a load of the launch arguments is already in user SGPRs. */
bool select_launch_argument(struct selector *s, const struct ir_inst *load, mir_operand *out);

/* calls.c */
/* launch_argument_base(), in any routine. */
mir_operand argument_base(struct selector *s);
/* A parameter, local_id or workgroup_id, in any routine. */
mir_operand routine_input(struct selector *s, const struct ir_inst *inst);
void survey_callees(struct mir_function *mir);
void begin_callee(struct selector *s);
void select_call(struct selector *s, const struct ir_inst *inst, mir_operand *out);
void select_return(struct selector *s, const struct ir_inst *inst);

/* integer.c */
enum isa_op vector_opcode(enum ir_op op);
mir_operand integer_op(struct selector *s, enum ir_op op, mir_operand a, mir_operand b);
void select_integer(struct selector *s, const struct ir_inst *inst, mir_operand *out);

/* integer_fused.c */
bool fuse_integers(struct selector *s, const struct ir_inst *outer, unsigned side,
                   mir_operand *out);

/* integer64.c */
void integer64_op(struct selector *s, enum ir_op op, const mir_operand *a, const mir_operand *b,
                  mir_operand *out);
void select_integer64(struct selector *s, const struct ir_inst *inst, mir_operand *out);

/* float.c */
enum isa_op float_opcode(enum ir_op op, enum ir_type type);
void select_float(struct selector *s, const struct ir_inst *inst, mir_operand *out);

/* float_sources.c */
mir_operand modified_float(struct selector *s, ir_value value);
mir_operand float_operand(struct selector *s, enum ir_type type, const mir_operand *parts);
mir_operand negated(mir_operand source, enum ir_type type);
/* What lies under any changes of sign, which it adds to `modifiers`. */
ir_value peel_signs(const struct selector *s, ir_value value, uint8_t *modifiers);

/* float_results.c, float_mixed.c and float_scalar.c. Each returns false where it does not apply. */
bool saturate_at_source(struct selector *s, const struct ir_inst *inst, mir_operand *out);
bool scale_at_source(struct selector *s, const struct ir_inst *inst, mir_operand *out);
bool narrow_at_source(struct selector *s, const struct ir_inst *inst, mir_operand *out);
bool select_scalar_float(struct selector *s, const struct ir_inst *inst, mir_operand *out);
void note_widening(struct selector *s, const struct ir_inst *inst, const struct mir_inst *made);
enum isa_op mix_in_halves(const struct selector *s, enum isa_op op, mir_operand sources[3]);
/* Of an operation that reads or makes a float; 0 if it has none. */
enum isa_op scalar_float_opcode(const struct selector *s, const struct ir_inst *inst);

/* packed.c */
void select_packed(struct selector *s, const struct ir_inst *inst, mir_operand *out);

/* clock.c */
void select_clock(struct selector *s, const struct ir_inst *inst, mir_operand *out);

/* condition.c */
/* A lane mask in SGPRs. Negations are peeled off by flipping `negated`. */
mir_operand lane_mask(struct selector *s, ir_value value, bool *negated);
/* Puts a uniform bool in SCC. Returns whether SCC holds its negation. */
bool emit_scc(struct selector *s, ir_value value);
void select_bool(struct selector *s, ir_value value, mir_operand *out);
void select_choice(struct selector *s, const struct ir_inst *inst, mir_operand *out);

/* scalar_load.c */
bool is_scalar_load(const struct selector *s, const struct ir_inst *inst);
void select_scalar_load(struct selector *s, const struct ir_inst *inst, mir_operand *out);

/* memory.c */
void select_table_address(struct selector *s, const struct ir_inst *inst, mir_operand *out);
void select_load(struct selector *s, const struct ir_inst *inst, mir_operand *out);
/* Makes a narrow load extend its sign, and returns true, if nothing else uses its value. */
bool sign_extend_load(struct selector *s, ir_value value);
void select_store(struct selector *s, const struct ir_inst *inst);
void select_atomic(struct selector *s, ir_value value, mir_operand *out);

/* lds_dma.c */
void prepare_lds_dma(struct selector *s);
/* Returns false if the store cannot be made one with the load that feeds it. */
bool select_lds_dma(struct selector *s, const struct ir_inst *store);

/* image.c: image_load, image_store and image_atomic. */
void select_image(struct selector *s, ir_value value, mir_operand *out);

/* subgroup.c */
mir_operand begin_whole_wave(struct selector *s);
void end_whole_wave(struct selector *s, mir_operand saved_exec);
/* `lanes` has two bits for each lane of a quad. */
mir_operand quad_swizzle(struct selector *s, mir_operand data, uint32_t lanes);
void select_subgroup(struct selector *s, const struct ir_inst *inst, mir_operand *out);

/* A derivative in one instruction. */
bool subtract_in_quad(struct selector *s, const struct ir_inst *sum, mir_operand *out);

/* reduction.c */
void select_reduction(struct selector *s, const struct ir_inst *inst, mir_operand *out);

static inline struct value *value_of(const struct selector *s, const struct ir_inst *inst)
{
    return &s->values[inst - s->ir->insts.items];
}

static inline const mir_operand *parts_of(struct selector *s, ir_value value)
{
    const struct value *selected = &s->values[value];
    return selected->parts && !selected->escapes ? selected->parts : find_parts(s, value);
}

/* The instruction behind a value, for matching; one with no operation if its arguments are out of
 * reach here. */
static inline const struct ir_inst *source_of(const struct selector *s, ir_value value)
{
    return ir_escapes(s->ir, value, s->ir_block) ? &no_inst : ir_inst(s->ir, value);
}

/* Likewise, but only if folding it into the current instruction leaves it unused. */
static inline const struct ir_inst *foldable(const struct selector *s, ir_value value)
{
    const struct ir_inst *inst = ir_inst(s->ir, value);
    bool here = inst->block == s->ir_block && s->module->optimize;
    return here && s->values[value].uses == 1 ? inst : &no_inst;
}

/* A product that was put off because only sums use it, or NULL. */
static inline const struct ir_inst *unmade_product(const struct selector *s, ir_value value)
{
    const struct ir_inst *inst = ir_inst(s->ir, value);
    return inst->op == IR_fmul && !s->values[value].parts ? inst : NULL;
}

static inline uint32_t float_sign_bit(enum ir_type type)
{
    return type == IR_B16 ? 0x8000 : 0x80000000;
}

static inline bool is_literal(enum isa_op op, unsigned index, mir_operand source)
{
    return source.kind == ISA_CONSTANT && !isa_is_inline(isa_ops[op].sources[index], source.value);
}

static inline void split(mir_operand tuple, mir_operand *parts)
{
    for (unsigned i = 0; i < tuple.dwords; i++)
        parts[i] = mir_dword(tuple, i);
}

static inline void swap_operands(mir_operand *a, mir_operand *b)
{
    mir_operand first = *a;
    *a = *b;
    *b = first;
}

static inline mir_operand operand_of(struct selector *s, ir_value value)
{
    return parts_of(s, value)[0];
}

static inline bool changes_sign(const struct ir_inst *inst)
{
    return inst->op == IR_fneg || inst->op == IR_fabs;
}

/* With any changes of sign as modifiers. */
static inline mir_operand float_source(struct selector *s, ir_value value)
{
    const struct ir_inst *inst = ir_inst(s->ir, value);
    return changes_sign(inst) || inst->type == IR_B64 ? modified_float(s, value)
                                                      : operand_of(s, value);
}

static inline bool is_vgpr(mir_operand operand)
{
    return operand.kind == ISA_VGPR;
}

static inline bool works_on_pairs(const struct ir_inst *inst)
{
    return inst->op == IR_pack16 || ir_has(inst, IR_PACKED);
}

static inline bool involves_floats(const struct ir_inst *inst)
{
    return ir_has(inst, IR_FLOAT) || inst->op == IR_sint_to_float || inst->op == IR_uint_to_float;
}

static inline bool is_uniform(const struct selector *s, ir_value value)
{
    return !ir_is_divergent(s->ir, value, s->ir_block);
}

static inline bool has_none_inactive(const struct selector *s, ir_value value)
{
    return s->values[value].none_inactive && ir_inst(s->ir, value)->block == s->ir_block;
}

static inline struct ir_location part_of_location(struct ir_location whole, uint32_t skip_bytes,
                                                  uint32_t size_bytes)
{
    whole.access.offset_bytes += (int32_t)skip_bytes;
    whole.access.align_bytes =
        (uint8_t)(1U << lowest_bit(whole.access.align_bytes | skip_bytes | 128));
    whole.size_bytes = (uint16_t)size_bytes;
    return whole;
}

static inline const ir_value *slot_outputs(const struct selector *s, unsigned slot)
{
    return &s->outputs[(size_t)4 * slot];
}

static inline unsigned part_count(const struct ir_inst *inst)
{
    return inst->type == IR_B64 ? 2 : max_u32(inst->components, 1);
}

static inline struct mir_block *current_block(const struct selector *s)
{
    return &s->mir->blocks[s->block];
}

static inline mir_operand new_mask(struct selector *s)
{
    return new_sgprs(s, s->mir->mask_dwords);
}

#endif
