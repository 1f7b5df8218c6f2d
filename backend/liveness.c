/* Liveness in two walks, which is enough because loops are contiguous and entered at the top: one
 * backward that ignores back edges, then one that makes all that is live into a loop live
 * throughout it (Boissinot et al., "Computing Liveness Sets for SSA-Form Programs"). */
#include "backend/liveness.h"

struct walk {
    struct mir_function *function;
    struct liveness result;
    uint64_t *per_lane;  /* the bits that follow lane edges; the others follow wave edges */
    uint32_t *first_bit; /* of the temporaries that each block defines */
    uint64_t *live;      /* has bits for the block's own temporaries too */
};

static void note_use(const struct mir_function *function, uint32_t *leaves, mir_operand operand,
                     uint32_t block)
{
    if (mir_is_temp(operand) && mir_temp(function, operand.value)->block != block)
        for (unsigned i = 0; i < operand.dwords; i++)
            leaves[operand.value + i] = true;
}

static void note_uses(const struct mir_function *function, uint32_t *leaves, uint32_t index)
{
    const struct mir_block *block = &function->blocks[index];
    mir_for_each_inst (block, inst) {
        for (unsigned i = 0; i < mir_source_count(inst); i++)
            note_use(function, leaves, *mir_source(inst, i), index);
        note_use(function, leaves, inst->isa.defs[0], index);
        for (uint32_t i = 0; mir_is_phi(inst) && i < block->predecessor_count; i++)
            note_use(function, leaves, inst->incoming[i], block->predecessors[i]);
    }
}

/* Bits are given out in block order, so that those defined after a block are a range. */
static void number_bits(struct walk *walk, struct arena *arena)
{
    const struct mir_function *function = walk->function;
    uint32_t *bit = ARENA_NEW(arena, uint32_t, function->temps.count);
    uint32_t *first_bit = ARENA_NEW(arena, uint32_t, function->block_count + 2);
    mir_for_each_block (function, block)
        note_uses(function, bit, block);
    for (uint32_t temp = 1; temp < function->temps.count; temp++)
        first_bit[mir_temp(function, temp)->block + 2] += bit[temp];
    mir_for_each_block (function, block)
        first_bit[block + 2] += first_bit[block + 1];

    uint32_t words = bitset_words(first_bit[function->block_count + 1]), local = 64 * words;
    walk->result =
        (struct liveness){words, bit, ARENA_RAW(arena, uint32_t, 64 * words),
                          ARENA_RAW(arena, uint64_t, (size_t)words * function->block_count)};
    walk->per_lane = ARENA_NEW(arena, uint64_t, words);
    for (uint32_t temp = 1; temp < function->temps.count; temp++) {
        const struct mir_temp *info = mir_temp(function, temp);
        if (!bit[temp]) {
            bit[temp] = local++;
            continue;
        }
        bit[temp] = first_bit[info->block + 1]++;
        walk->result.temp[bit[temp]] = temp;
        if (info->file == MIR_VGPRS || info->file == MIR_VGPR_SLOTS)
            bitset_add(walk->per_lane, bit[temp]);
    }
    walk->first_bit = first_bit;
    walk->live = ARENA_NEW(arena, uint64_t, bitset_words(local));
}

static uint64_t *live_in(const struct walk *walk, uint32_t block)
{
    return live_into(&walk->result, block);
}

static void add_successor(struct walk *walk, uint32_t block, uint32_t successor, bool lane_edge)
{
    if (successor <= block)
        return;
    const uint64_t *set = live_in(walk, successor);
    for (uint32_t i = 0; i < walk->result.words; i++)
        walk->live[i] |= set[i] & (lane_edge ? walk->per_lane[i] : ~walk->per_lane[i]);
}

/* A wave edge can bypass an SGPR's definition, but only on its way to skipping the uses too. */
static void forget_later_temps(struct walk *walk, uint32_t block)
{
    uint32_t first = walk->first_bit[block + 1];
    for (uint32_t i = first / 64; i < walk->result.words; i++)
        walk->live[i] &= i == first / 64 ? low_bits(first % 64) : 0;
}

/* Returns the dwords that this use is the last to need. */
static uint16_t use(struct walk *walk, mir_operand operand, uint32_t loop)
{
    if (!mir_is_temp(operand))
        return 0;
    uint16_t dying = 0;
    for (unsigned i = 0; i < operand.dwords; i++) {
        uint32_t bit = walk->result.bit[operand.value + i];
        dying |= (uint16_t)(!bitset_has(walk->live, bit) << i);
        bitset_add(walk->live, bit);
    }
    return dying && mir_temp(walk->function, operand.value)->block >= loop ? dying : 0;
}

/* Returns the dwords that nothing reads. */
static uint16_t define(struct walk *walk, mir_operand def, uint32_t loop)
{
    if (!mir_is_temp(def) || def.marks & MIR_UPDATE)
        return use(walk, def, loop);
    uint16_t dying = 0;
    for (unsigned i = 0; i < def.dwords; i++) {
        uint32_t bit = walk->result.bit[def.value + i];
        dying |= (uint16_t)(!bitset_has(walk->live, bit) << i);
        bitset_remove(walk->live, bit);
    }
    return dying;
}

static void walk_block(struct walk *walk, uint32_t index)
{
    const struct mir_block *block = &walk->function->blocks[index];
    memset(walk->live, 0, walk->result.words * sizeof *walk->live);
    add_successor(walk, index, block->successors[0], true);
    add_successor(walk, index, block->successors[1], true);
    add_successor(walk, index, block->next, false);
    add_successor(walk, index, block->taken, false);
    forget_later_temps(walk, index);
    for (const struct mir_inst *phi = mir_fed_phis(walk->function, block); mir_is_phi(phi);
         phi = phi->next)
        use(walk, phi->incoming[block->edge], block->loop);
    mir_for_each_inst_reverse (block, inst) {
        for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
            inst->dying_defs[i] = define(walk, inst->isa.defs[i], block->loop);
        for (unsigned k = 0; k < ISA_MAX_SRCS; k++)
            inst->dying_srcs[k] = use(walk, inst->isa.srcs[k], block->loop);
        inst->dying_addresses = 0;
        for (unsigned k = 0; k < inst->isa.address_count; k++)
            inst->dying_addresses |=
                (uint16_t)(use(walk, inst->isa.addresses[k], block->loop) << k);
    }
    memcpy(live_in(walk, index), walk->live, walk->result.words * sizeof *walk->live);
}

struct liveness find_liveness(struct mir_function *function)
{
    struct walk walk = {.function = function};
    number_bits(&walk, &function->context->scratch);
    for (uint32_t block = function->block_count - 1; block; block--)
        walk_block(&walk, block);
    mir_for_each_block (function, index) {
        const struct mir_block *block = &function->blocks[index];
        uint32_t header = block->loop == index ? block->outer_loop : block->loop;
        for (uint32_t i = 0; header && i < walk.result.words; i++)
            live_in(&walk, index)[i] |= live_in(&walk, header)[i];
    }
    return walk.result;
}
