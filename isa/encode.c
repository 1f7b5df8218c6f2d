/* Lay a kernel's instructions out as words.
 * Needs:  physical registers within the kernel's counts, and a LABEL for every branch and call.
 * Leaves: kernel->code, with its branches resolved, its padding and its tables.
 * Method: one walk encodes, taking every branch to be short. If one then proves too long, all that
 *         could be out of reach once the others have grown become jumps, and the words between
 *         them move apart. */
#include "isa/encoder.h"
#include "isa/layout.h"
#include "support/bits.h"

/* The most that a long branch or a call takes beyond one word. */
enum { JUMP_WORDS = 6, SEQUENCE_WORDS = 9 };

/* A place in the code. All zeros is a label that has none. */
struct place {
    uint32_t *word;
    uint32_t branches_before;
};

struct branch {
    uint32_t *word;
    uint32_t index; /* in kernel->insts */
    uint32_t branches_before;
};

struct layout {
    struct encoder encoder;
    struct isa_kernel *kernel;
    uint32_t *code;
    struct place *labels;
    VECTOR(struct branch) branches, sequences;
    bool has_room_for_sequences;
};

struct isa_padding isa_padding(const struct isa_kernel *kernel)
{
    static const struct isa_padding three_cache_lines[ISA_GENERATION_COUNT] = {
        [ISA_GFX8] = {4, 0}, /* GCN does not prefetch that far */
        [ISA_GFX9] = {4, 0},      [ISA_GFX10_3] = {64, 192},
        [ISA_GFX11] = {128, 384}, [ISA_GFX12] = {128, 384},
    };
    struct isa_padding padding = three_cache_lines[kernel->target.chip->generation];
    if (kernel->tables.count)
        padding.alignment_bytes = max_u32(padding.alignment_bytes, ISA_TABLE_ALIGN_BYTES);
    return padding;
}

static unsigned count_operands(const struct isa_inst *inst)
{
    const struct isa_operand *defs = inst->defs, *srcs = inst->srcs;
    return (defs[0].kind != ISA_NONE) + (defs[1].kind != ISA_NONE) + (srcs[0].kind != ISA_NONE) +
           (srcs[1].kind != ISA_NONE) + (srcs[2].kind != ISA_NONE) + (srcs[3].kind != ISA_NONE) +
           inst->address_count;
}

static inline void encode_inst(struct encoder *encoder, const struct isa_inst *inst)
{
    struct isa_opcode opcode = isa_rows[inst->op].opcodes[encoder->generation];
    uint32_t properties = isa_ops[inst->op].properties;
    encoder->inst = inst;
    encoder->operands = 0;
    encoder->has_literal = false;

    require(encoder,
            opcode.format != FORMAT_NONE &&
                isa_has(encoder->target, (enum isa_feature)opcode.feature),
            "the chip has no such opcode");
    if (opcode.format == FORMAT_VOPD) {
        isa_encode_dual(encoder);
    } else if ((properties & (ISA_VALU | ISA_LDS_DMA | ISA_INTERPOLATES)) == ISA_VALU) {
        isa_encode_vector(encoder);
    } else {
        const struct isa_operand *srcs = inst->srcs;
        require(encoder,
                !(srcs[0].modifiers | srcs[1].modifiers | srcs[2].modifiers | srcs[3].modifiers),
                "it takes no modifier");
        if (properties & ISA_SALU)
            isa_encode_scalar(encoder, opcode);
        else if (properties & ISA_IMAGE)
            isa_encode_image(encoder, opcode);
        else if (properties & (ISA_INTERPOLATES | ISA_PARAM_LOAD | ISA_EXPORT))
            isa_encode_graphics(encoder, opcode);
        else
            isa_encode_memory(encoder, opcode);
    }
    require(encoder, encoder->operands == count_operands(inst), "it has an operand too many");
    if (encoder->has_literal)
        emit(encoder, encoder->literal);
}

static struct place *find_label(const struct layout *layout, const struct isa_inst *inst)
{
    if ((uint32_t)inst->imm >= layout->kernel->label_count)
        fail(layout->encoder.context, FAILURE_INTERNAL, "label %d is out of range", inst->imm);
    return &layout->labels[inst->imm];
}

static void place_label(struct layout *layout, const struct isa_inst *inst)
{
    struct place *label = find_label(layout, inst);
    if (label->word)
        fail(layout->encoder.context, FAILURE_INTERNAL, "label %d is placed twice", inst->imm);
    *label = (struct place){layout->encoder.next, layout->branches.count};
}

static bool is_long(const struct isa_kernel *kernel, uint32_t index)
{
    return kernel->long_branches && bitset_has(kernel->long_branches, index);
}

static void encode_jump(struct encoder *encoder, const struct isa_jump *jump)
{
    for (unsigned i = 0; i < jump->count; i++)
        encode_inst(encoder, &jump->insts[i]);
}

static void place_branch(struct layout *layout, uint32_t index)
{
    struct encoder *encoder = &layout->encoder;
    VECTOR_PUSH(&encoder->context->scratch, layout->branches,
                (struct branch){encoder->next, index, layout->branches.count});
    encode_inst(encoder, layout->kernel->insts[index]);
}

static void place_sequence(struct layout *layout, uint32_t index)
{
    struct encoder *encoder = &layout->encoder;
    struct isa_jump call = isa_sequence(encoder->target, layout->kernel->insts[index]);
    VECTOR_PUSH(&encoder->context->scratch, layout->sequences,
                (struct branch){encoder->next, index, layout->branches.count});
    encode_jump(encoder, &call);
    layout->kernel->instructions += call.count - 1u;
}

/* With room for the padding and the tables. */
static uint32_t *new_code(const struct layout *layout, size_t words)
{
    struct isa_padding padding = isa_padding(layout->kernel);
    return ARENA_RAW(&layout->encoder.context->shader, uint32_t,
                     words + (padding.alignment_bytes + padding.extra_bytes) / 4 +
                         layout->kernel->tables.count);
}

/* Each instruction has room for its most words. A sequence needs more, and is rare. */
static void reserve(struct layout *layout, size_t sequences)
{
    struct isa_kernel *kernel = layout->kernel;
    layout->encoder.next = layout->code = new_code(
        layout, (size_t)kernel->inst_count * ISA_MAX_INST_WORDS + sequences * SEQUENCE_WORDS);
    layout->labels =
        ARENA_NEW(&layout->encoder.context->scratch, struct place, kernel->label_count);
    layout->branches.count = 0;
    layout->has_room_for_sequences = sequences;
    kernel->instructions = kernel->inst_count;
}

static size_t count_sequences(const struct isa_kernel *kernel)
{
    size_t count = 0;
    for (uint32_t i = 0; i < kernel->inst_count; i++)
        count += isa_is_sequence(kernel->insts[i]->op);
    return count;
}

/* Returns the index of the instruction to encode next. */
static inline uint32_t encode_from(struct layout *layout, uint32_t index)
{
    const struct isa_inst *inst = layout->kernel->insts[index];
    if (inst->op >= ISA_OP_COUNT)
        fail(layout->encoder.context, FAILURE_INTERNAL, "cannot encode the pseudo-opcode %u",
             inst->op);
    uint32_t end = isa_rows[inst->op].plain_sources ? isa_encode_plain(&layout->encoder, index) : 0;
    if (end > index)
        return end;
    if (inst->op == LABEL) {
        place_label(layout, inst);
        layout->kernel->instructions--;
    } else if (isa_ops[inst->op].properties & ISA_BRANCH) {
        place_branch(layout, index);
    } else if (!isa_is_sequence(inst->op)) {
        encode_inst(&layout->encoder, inst);
    } else if (layout->has_room_for_sequences) {
        place_sequence(layout, index);
    } else {
        reserve(layout, count_sequences(layout->kernel));
        return 0;
    }
    return index + 1;
}

static void encode_all(struct layout *layout)
{
    reserve(layout, 0);
    for (uint32_t index = 0; index < layout->kernel->inst_count;)
        index = encode_from(layout, index);
}

static const struct place *branch_target(const struct layout *layout, const struct branch *branch)
{
    const struct isa_inst *inst = layout->kernel->insts[branch->index];
    const struct place *label = find_label(layout, inst);
    if (!label->word)
        fail(layout->encoder.context, FAILURE_INTERNAL, "label %d is never placed", inst->imm);
    return label;
}

static bool in_reach(ptrdiff_t offset_words)
{
    return offset_words >= INT16_MIN && offset_words <= INT16_MAX;
}

static void write_jump(const struct layout *layout, const struct branch *branch)
{
    struct encoder encoder = layout->encoder;
    enum isa_op skip = isa_opposite_branch(layout->kernel->insts[branch->index]->op);
    uint32_t *start = branch->word + (skip != ISA_NO_OP);
    ptrdiff_t distance_words = branch_target(layout, branch)->word - (start + 1);
    struct isa_jump jump = isa_long_branch(layout->kernel, distance_words < 0);

    encoder.next = branch->word;
    if (skip != ISA_NO_OP) {
        encode_inst(&encoder, &(struct isa_inst){.op = skip});
        *branch->word |= jump.count + 1u;
    }
    encode_jump(&encoder, &jump);
    start[jump.add_low + 1] = (uint32_t)distance_words * 4;
}

/* Returns false if a short branch does not reach. */
static bool resolve_branches(const struct layout *layout)
{
    for (uint32_t i = 0; i < layout->branches.count; i++) {
        const struct branch *branch = &layout->branches.items[i];
        ptrdiff_t offset_words = branch_target(layout, branch)->word - (branch->word + 1);
        if (is_long(layout->kernel, branch->index))
            write_jump(layout, branch);
        else if (in_reach(offset_words))
            *branch->word = (*branch->word & 0xffff0000) | (uint16_t)offset_words;
        else
            return false;
    }
    return true;
}

static void resolve_sequences(const struct layout *layout)
{
    const struct isa_kernel *kernel = layout->kernel;
    const uint32_t *tables = layout->code + kernel->padded_bytes / 4 - kernel->tables.count;
    for (uint32_t i = 0; i < layout->sequences.count; i++) {
        const struct branch *call = &layout->sequences.items[i];
        const struct isa_inst *inst = layout->kernel->insts[call->index];
        struct isa_jump jump = isa_sequence(layout->encoder.target, inst);
        if (inst->op == TABLE_ADDRESS) {
            call->word[jump.add_low + 1] =
                (uint32_t)(tables - (call->word + 1)) * 4 + (uint32_t)inst->imm;
            continue;
        }
        ptrdiff_t distance_words = branch_target(layout, call)->word - (call->word + 1);
        call->word[jump.add_low + 1] = (uint32_t)distance_words * 4;
        call->word[jump.add_high + 2] = distance_words < 0 ? UINT32_MAX : 0;
    }
}

static void choose_long_branches(const struct layout *layout)
{
    struct isa_kernel *kernel = layout->kernel;
    struct context *context = layout->encoder.context;
    uint64_t *chosen = ARENA_NEW(&context->shader, uint64_t, bitset_words(kernel->inst_count));
    for (uint32_t i = 0; i < layout->branches.count; i++) {
        const struct branch *branch = &layout->branches.items[i];
        const struct place *target = branch_target(layout, branch);
        ptrdiff_t most_growth = ((ptrdiff_t)target->branches_before - (ptrdiff_t)i) * JUMP_WORDS;
        if (!in_reach(target->word - (branch->word + 1) + most_growth))
            bitset_add(chosen, branch->index);
    }
    kernel->long_branches = chosen;
    kernel->sgprs = round_up(kernel->sgprs, 2) + 2;
    if (kernel->sgprs > kernel->target.chip->addressable_sgprs)
        fail(context, FAILURE_INTERNAL, "no pair of SGPRs is left for a long branch");
}

/* A jump only takes its room here. It is written when its distance is known. */
static void make_room_for_jumps(struct layout *layout)
{
    struct isa_kernel *kernel = layout->kernel;
    uint32_t count = layout->branches.count, *old = layout->code;
    size_t old_words = (size_t)(layout->encoder.next - old);
    unsigned jump_insts = isa_long_branch(kernel, false).count;
    /* How far the words have moved that have so many branches before them. */
    uint32_t *shifts = ARENA_NEW(&layout->encoder.context->scratch, uint32_t, count + 1);
    uint32_t *code = layout->code = new_code(layout, old_words + (size_t)count * JUMP_WORDS);
    size_t copied = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct branch *branch = &layout->branches.items[i];
        size_t end = (size_t)(branch->word - old) + 1;
        memcpy(code + copied + shifts[i], old + copied, 4 * (end - copied));
        copied = end;
        branch->word = code + end - 1 + shifts[i];
        shifts[i + 1] = shifts[i];
        if (!is_long(kernel, branch->index))
            continue;
        unsigned insts =
            jump_insts + (isa_opposite_branch(kernel->insts[branch->index]->op) != ISA_NO_OP);
        shifts[i + 1] += insts; /* the literal makes up for the word that the branch had */
        kernel->instructions += insts - 1;
    }
    memcpy(code + copied + shifts[count], old + copied, 4 * (old_words - copied));
    layout->encoder.next = code + old_words + shifts[count];
    for (struct place *at = layout->labels; at < layout->labels + kernel->label_count; at++)
        if (at->word)
            at->word = code + (at->word - old) + shifts[at->branches_before];
    for (uint32_t i = 0; i < layout->sequences.count; i++) {
        struct branch *at = &layout->sequences.items[i];
        at->word = code + (at->word - old) + shifts[at->branches_before];
    }
}

static void finish(struct layout *layout)
{
    struct isa_kernel *kernel = layout->kernel;
    struct isa_padding padding = isa_padding(kernel);
    kernel->code = layout->code;
    kernel->code_bytes = (uint32_t)(layout->encoder.next - layout->code) * 4;
    kernel->padded_bytes =
        round_up(kernel->code_bytes, padding.alignment_bytes) + padding.extra_bytes;
    for (uint32_t i = kernel->code_bytes / 4; i < kernel->padded_bytes / 4; i++)
        layout->code[i] = ISA_CODE_END;
    if (kernel->tables.count)
        memcpy(layout->code + kernel->padded_bytes / 4, kernel->tables.items,
               sizeof(uint32_t) * kernel->tables.count);
    kernel->padded_bytes += 4 * kernel->tables.count;
}

void isa_encode(struct context *context, struct isa_kernel *kernel)
{
    const struct isa_target *target = &kernel->target;
    if (kernel->vgprs > ISA_MAX_VGPRS || kernel->sgprs > target->chip->addressable_sgprs)
        fail(context, FAILURE_INTERNAL, "%s cannot address %u VGPRs and %u SGPRs",
             target->chip->name, kernel->vgprs, kernel->sgprs);
    struct layout layout = {
        .encoder = {.context = context,
                    .kernel = kernel,
                    .target = target,
                    .generation = target->chip->generation},
        .kernel = kernel,
    };
    kernel->long_branches = NULL;
    encode_all(&layout);
    if (!resolve_branches(&layout)) {
        choose_long_branches(&layout);
        make_room_for_jumps(&layout);
        if (!resolve_branches(&layout))
            fail(context, FAILURE_INTERNAL, "a branch is still out of reach");
    }
    finish(&layout);
    resolve_sequences(&layout);
}
