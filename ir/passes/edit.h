/* What passes need to read and change a function in place. */
#ifndef IR_PASSES_EDIT_H
#define IR_PASSES_EDIT_H

#include "ir/ir.h"

/* The values that an instruction reads, a phi's included. Some may be 0. */
struct ir_operands {
    ir_value *items;
    uint32_t count;
};

static inline struct ir_operands ir_operands_of(const struct ir_function *function,
                                                struct ir_inst *inst)
{
    if (inst->op == IR_phi)
        return (struct ir_operands){ir_phi_args(function, inst),
                                    ir_block(function, inst->block)->predecessors.count};
    return (struct ir_operands){inst->args, ir_ops[inst->op].argument_count};
}

static inline bool ir_has_phis(const struct ir_function *function, uint32_t block)
{
    ir_value first = ir_block(function, block)->first;
    return first && ir_inst(function, first)->op == IR_phi;
}

#define ir_for_each_phi(function, block, phi)             \
    for (ir_value phi = ir_block(function, block)->first; \
         (phi) && ir_inst(function, phi)->op == IR_phi; (phi) = ir_inst(function, phi)->next)

static inline unsigned ir_successor_count(const struct ir_block *block)
{
    return block->condition ? 2 : block->successors[0] != 0;
}

static inline uint32_t ir_edge_index(const struct ir_function *function, uint32_t from, uint32_t to)
{
    const struct ir_block *block = ir_block(function, to);
    uint32_t low = 0, high = block->predecessors.count - 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (block->predecessors.items[middle] < from)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The nearest strict dominator that is one of a loop's own blocks, passing over inner loops whole.
 * The block must be in the loop, and not its header. */
static inline uint32_t ir_dominator_within(const struct ir_function *function, uint32_t block,
                                           uint32_t header)
{
    block = ir_block(function, block)->dominator;
    while (ir_block(function, block)->loop != header)
        block = ir_block(function, block)->loop - 1;
    return block;
}

/* Whether the instruction may run in lanes, or at times, that the program would not run it. The
 * mask of an inverse_ballot need only be uniform among the lanes that the program sends there. */
static inline bool ir_can_speculate(const struct ir_function *function, const struct ir_inst *inst)
{
    if (inst->op != IR_load)
        return ir_has(inst, IR_PURE) && inst->op != IR_inverse_ballot;
    const unsigned needed = IR_INVARIANT | IR_DEREFERENCEABLE;
    return (ir_access(function, inst)->flags & (needed | IR_VOLATILE | IR_ATOMIC)) == needed;
}

/* Whether dead code must keep a memory instruction, if what it writes can be read. */
static inline bool ir_has_effect(const struct ir_module *module, const struct ir_function *function,
                                 const struct ir_inst *inst)
{
    if (inst->op == IR_call)
        return !ir_is_pure(ir_call_effects(module, function, inst));
    return ir_has(inst, IR_WRITES) || ir_access(function, inst)->flags & (IR_VOLATILE | IR_ATOMIC);
}

/* Whether a load may be of a descriptor, which must stay a load of its own. */
static inline bool ir_loads_descriptor(const struct ir_module *module, const struct ir_inst *load,
                                       const struct ir_access *access)
{
    const struct ir_interface *interface = &module->interface;
    if (access->space != IR_SPACE_ARGUMENT)
        return access->space == IR_SPACE_CONSTANT && !access->object;
    return interface->dynamic_descriptor_count &&
           (load->args[1] ||
            (uint32_t)access->offset_bytes >= ir_dynamic_descriptors_offset(interface));
}

/* Whether a private or workgroup object is dead outside the function at hand and its callees. */
static inline bool ir_owns(const struct ir_module *module, uint32_t object)
{
    return module->objects.items[object].frame == module->main->frame;
}

/* Whether a few steps show the value to be the same in all lanes, without divergence analysis. */
bool ir_is_plainly_uniform(const struct ir_function *function, ir_value value);

/* What most passes look for, found in one walk and kept until an instruction is linked or unlinked.
 */
struct ir_survey {
    unsigned properties; /* of all the operations */
    uint32_t access_count;
    ir_value accesses[]; /* the instructions that read or write, in order */
};

const struct ir_survey *ir_survey(struct ir_function *function);
/* With room for every access, for a pass that fills it in on a walk of its own. */
struct ir_survey *ir_empty_survey(const struct ir_function *function);

/* May also be true if the instructions that did are gone. */
bool ir_touches_space(const struct ir_function *function, enum ir_space space);

/* The alignment of an address that lies `distance_bytes` from one of the given alignment. */
static inline uint8_t ir_align_after(uint8_t align_bytes, uint32_t distance_bytes)
{
    uint32_t bits = align_bytes | distance_bytes;
    return align_bytes ? (uint8_t)(bits & -bits) : 0;
}

/* About how many vector instructions it takes; 0 for what usually becomes part of an operand. */
unsigned ir_cost(const struct ir_function *function, const struct ir_inst *inst);

/* The load whose components are exactly these, or 0. */
ir_value ir_whole_load(const struct ir_function *function, const ir_value *components,
                       unsigned count);

/* Adds an instruction that is in no block's list yet. This may move all instructions. */
ir_value ir_add_inst(struct ir_function *function, struct ir_inst inst);
/* Links `value` into `block` after `previous`, or first if that is 0. */
void ir_link_after(struct ir_function *function, uint32_t block, ir_value previous, ir_value value);
/* Unlinks `value`, which follows `previous` (0 if it is first). */
void ir_unlink_after(struct ir_function *function, ir_value previous, ir_value value);
/* Moves those of a block's instructions whose `block` names another to the end of that one. */
void ir_move_relabelled(struct ir_function *function, uint32_t block);
/* Removes each value that has a replacement, and makes its users read that instead. */
void ir_replace_values(struct ir_function *function, const ir_value *replacements);
/* reorder_blocks.c. Keeps the listed blocks, in the listed order. Sorts their predecessors, which
 * may be in any order, and finds their dominators anew. */
void ir_reorder_blocks(struct ir_function *function, const uint32_t *order, uint32_t count);

#endif
