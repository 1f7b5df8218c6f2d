/* Builds a function in block order, folding and deduplicating as it goes, and turns variables into
 * SSA values on the way. The result of any call may be an older value or a constant. */
#ifndef IR_BUILDER_H
#define IR_BUILDER_H

#include "ir/ir.h"

struct ir_builder;
typedef uint32_t ir_label;    /* a block that is yet to be placed */
typedef uint32_t ir_variable; /* a scalar that may be set any number of times; undef at first */

/* Starts in the entry block of a new function. The builder lives in the scratch arena. The module's
 * float modes, workgroup size, wave size and `optimize` must be set. */
struct ir_builder *ir_builder_start(struct ir_module *module);
/* The same, with room for about this many instructions, which spares a rebuild its regrowing. */
struct ir_builder *ir_builder_start_sized(struct ir_module *module, uint32_t instruction_count);
/* Starts a callee. Builders are independent, so this may happen while its caller is being built.
 * `name` must outlive the builder. Its parameters are ir_build(IR_parameter, IR_B32, 0, index).
 * Objects for its Function variables should get its function's `frame`. */
struct ir_builder *ir_builder_start_callee(struct ir_module *module, const char *name,
                                           unsigned parameter_count, unsigned result_count);
/* Returns the list `results` from the current block, which becomes the exit; if that is unreachable
 * the list is ignored. Derives the callee's effects, adds it to the module and gives its index. */
uint32_t ir_builder_finish_callee(struct ir_builder *builder, ir_value results);
/* The current block, reachable or not, becomes the exit. */
struct ir_function *ir_builder_finish(struct ir_builder *builder);
struct ir_function *ir_builder_function(const struct ir_builder *builder);
/* IR_EXACT and IR_KEEP_SPECIALS for the float operations that follow. Returns the old flags. */
unsigned ir_set_float_flags(struct ir_builder *builder, unsigned flags);
/* Lets the operations without those flags ignore NaNs and infinities, as Vulkan allows. */
void ir_assume_finite(struct ir_builder *builder);

ir_value ir_const(struct ir_builder *builder, enum ir_type type, uint64_t bits);
/* Rounds to the nearest, whatever the host's mode. */
uint64_t ir_float_bits(enum ir_type type, double value);
ir_value ir_float_const(struct ir_builder *builder, enum ir_type type, double value);
ir_value ir_undef(struct ir_builder *builder, enum ir_type type);

/* These three take the result's type from the operation and its arguments. */
ir_value ir_unary(struct ir_builder *builder, enum ir_op op, ir_value a);
ir_value ir_binary(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b);
ir_value ir_ternary(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b, ir_value c);
/* Any operation of at most one argument, with the result's type and `aux` spelt out. A zext, sext
 * or trunc to the argument's own type gives the argument. */
ir_value ir_build(struct ir_builder *builder, enum ir_op op, enum ir_type type, ir_value a,
                  uint32_t aux);

/* Components are b32 if there are several. A b64 moves as two of them; that is done here. */
ir_value ir_load(struct ir_builder *builder, const struct ir_access *access, enum ir_type type,
                 unsigned components, ir_value base, ir_value offset);
ir_value ir_vector(struct ir_builder *builder, const ir_value *components, unsigned count);
void ir_store(struct ir_builder *builder, const struct ir_access *access, ir_value base,
              ir_value offset, ir_value data);
ir_value ir_atomic(struct ir_builder *builder, const struct ir_access *access, ir_value base,
                   ir_value offset, ir_value data, ir_value comparand);
/* `op` is IR_fence or IR_barrier. */
void ir_synchronize(struct ir_builder *builder, enum ir_op op, const struct ir_access *access);

/* The b32 value of which two b16 values were made as its halves, or 0. */
ir_value ir_whole_dword(const struct ir_builder *builder, ir_value low, ir_value high);

/* Up to IR_MAX_LIST b32 values as one operand; 0 for none. */
ir_value ir_list(struct ir_builder *builder, const ir_value *values, unsigned count);
/* A b32 component of a list, load, image load, attribute or call, however many it has. */
ir_value ir_extract(struct ir_builder *builder, ir_value whole, unsigned component);

/* The access's `image` says how many components a load gives. An atomic's data is a list of dwords,
 * low first, and `type` is that of its result. */
ir_value ir_image_load(struct ir_builder *builder, const struct ir_access *access,
                       ir_value descriptor, ir_value sampler, ir_value address);
void ir_image_store(struct ir_builder *builder, const struct ir_access *access, ir_value descriptor,
                    ir_value address, ir_value data);
ir_value ir_image_atomic(struct ir_builder *builder, const struct ir_access *access,
                         enum ir_type type, ir_value descriptor, ir_value address, ir_value data);

/* draw_value, lane_value and vertex_input are built by ir_build(). A `place` is 4 * slot +
 * component. */
ir_value ir_attribute(struct ir_builder *builder, uint32_t location, unsigned components);
ir_value ir_interpolate(struct ir_builder *builder, uint32_t place, ir_value i, ir_value j);
void ir_output(struct ir_builder *builder, uint32_t place, ir_value value);

/* `callee` is from ir_builder_finish_callee(). The results are read by ir_extract(). */
ir_value ir_call(struct ir_builder *builder, uint32_t callee, ir_value arguments);

/* Builds a copy of any instruction but a phi, such as one of a function that is being rebuilt. The
 * caller has mapped its `args` to this builder's values (but not a constant's, which are its bits).
 * `access` is that of a memory instruction, else NULL. The float flags are the instruction's own.
 * Returns 0 for what has no result. */
ir_value ir_emit(struct ir_builder *builder, const struct ir_inst *inst,
                 const struct ir_access *access);

/* The bits that are certainly 0 and certainly 1, wherever the value is used. Bits above the type's
 * width count as zeros, so ~zeros is the largest that the value can be and `ones` the smallest.
 * Without `optimize`, only constants are known. */
struct ir_known_bits {
    uint64_t zeros, ones;
};

struct ir_known_bits ir_known_bits(const struct ir_builder *builder, ir_value value);

ir_variable ir_new_variables(struct ir_builder *builder, enum ir_type type, uint32_t count);
ir_value ir_get(struct ir_builder *builder, ir_variable variable);
void ir_set(struct ir_builder *builder, ir_variable variable, ir_value value);

/* A jump or branch ends the block, and ir_place() starts the next. A branch on a constant is a
 * jump. A label that nothing has jumped to gives no block: ir_place() returns false, and until the
 * next label that is reached, jumps and stores are dropped and values need not be built. */
ir_label ir_new_label(struct ir_builder *builder);
void ir_jump(struct ir_builder *builder, ir_label target);
void ir_branch(struct ir_builder *builder, ir_value condition, ir_label if_true, ir_label if_false);
bool ir_place(struct ir_builder *builder, ir_label label);
bool ir_is_reachable(const struct ir_builder *builder);

/* Loops nest. ir_begin_loop() jumps from the current block to a new header. ir_end_loop() jumps
 * from the current block back to it; if that block is unreachable there is no loop after all. */
void ir_begin_loop(struct ir_builder *builder, enum ir_loop_hint hint);
void ir_end_loop(struct ir_builder *builder);

#endif
