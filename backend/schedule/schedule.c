/* Order each block for occupancy first and for latency second.
 * Needs:  liveness; fences in place.
 * Leaves: `bundled` on each load that stands together with the next; the function's vgpr_goal.
 * Method: if sinking instructions toward their uses wins a wave or saves a spill, do that; if it
 *         falls just short, recompute a few cheap values too. Then hoist loads, as far as the
 *         registers of that occupancy allow. */
#include "backend/schedule/schedule.h"
#include "isa/object.h"

/* Registers that allocation may lose to alignment and to the gaps between tuples. */
enum { VGPR_SLACK = 2, SGPR_SLACK = 12 };
/* Values that cross blocks cannot move, so a file full of them loses about one in this many. */
enum { VGPRS_PER_GAP = 8 };
/* Sinking starts this far below the VGPRs that it aims at, while it still has a choice. */
enum { SINKING_LEAD = 8 };

enum { GCN_SGPR_FILE = 800, RESERVED_SGPRS = 4 };

struct scheduler {
    struct mir_function *function;
    int32_t most_waves;       /* that anything but registers allows */
    struct demand *peaks;     /* as measure_demand() gives them */
    int32_t whole_wave_vgprs; /* which no ordinary VGPR can have, even while they are idle */
};

static struct demand registers_for(const struct scheduler *s, int32_t waves)
{
    const struct mir_function *function = s->function;
    const struct isa_target *target = function->target;
    uint32_t count = waves > 1 ? (uint32_t)waves : 1;
    uint32_t share = isa_has(target, ISA_WGP) ? UINT32_MAX : GCN_SGPR_FILE / count;
    return (struct demand){
        {(int32_t)min_u32(share, target->chip->addressable_sgprs) - RESERVED_SGPRS,
         (int32_t)min_u32(isa_vgprs_for_waves(target, count), function->options.max_vgprs) -
             s->whole_wave_vgprs}};
}

static int32_t excess(struct demand demand, struct demand room, enum bank bank)
{
    return larger_demand(demand, room).registers[bank] - room.registers[bank];
}

static int32_t total_excess(struct demand demand, struct demand room)
{
    return excess(demand, room, SGPR_BANK) + excess(demand, room, VGPR_BANK);
}

/* The waves that a demand allows, or if it means spilling, minus the registers to be spilled. */
static int32_t merit(const struct scheduler *s, struct demand demand)
{
    int32_t waves = (int32_t)min_u32(
        (uint32_t)s->most_waves,
        isa_waves_for_vgprs(s->function->target, (uint32_t)demand.registers[VGPR_BANK]));
    for (; waves; waves--)
        if (!total_excess(demand, registers_for(s, waves)))
            return waves;
    return -total_excess(demand, registers_for(s, 1));
}

static struct demand less(struct demand demand, int32_t sgprs, int32_t vgprs)
{
    demand.registers[SGPR_BANK] -= sgprs;
    demand.registers[VGPR_BANK] -= vgprs;
    return demand;
}

/* Each costs an instruction in every block that reads it. */
static int32_t most_recomputed(struct demand room)
{
    return (room.registers[VGPR_BANK] + 3) / 5;
}

/* The best that sinking can do. */
struct proposal {
    struct lean_order *orders; /* of the blocks that gain from one */
    int32_t merit;
    uint32_t worst_block;
    struct demand peak; /* of that block */
};

/* No order changes what is live at the end of a block. Where that is nearly all of the excess, as
 * in thousands of blocks of a shader that spills anyway, looking for one is a waste. */
static bool has_much_to_gain(const struct mir_block *block, struct demand peak, struct demand room)
{
    enum { LEAST_SHARE = 16 };
    if (!block->last)
        return false;
    struct demand end = {{block->last->demand[SGPR_BANK], block->last->demand[VGPR_BANK]}};
    return total_excess(peak, end) * LEAST_SHARE >= total_excess(peak, room);
}

/* Gives up at a block that is too far from a better occupancy than `waves`. */
static struct proposal propose(const struct scheduler *s, int32_t waves)
{
    struct mir_function *function = s->function;
    struct sinker *sinker = open_sinker(function);
    struct proposal p = {
        ARENA_NEW(&function->context->scratch, struct lean_order, function->block_count),
        .merit = s->most_waves};
    struct demand room = registers_for(s, p.merit), next = registers_for(s, waves + 1);
    mir_for_each_block (function, block) {
        struct demand peak = s->peaks[block];
        if (!total_excess(peak, room))
            continue;
        if (has_much_to_gain(&function->blocks[block], peak, room)) {
            struct lean_order order =
                find_lean_order(sinker, block, less(room, SGPR_SLACK, SINKING_LEAD));
            if (total_excess(order.peak, room) < total_excess(peak, room) &&
                merit(s, order.peak) >= merit(s, peak)) {
                p.orders[block] = order;
                peak = order.peak;
            }
        }
        if (total_excess(peak, room) > total_excess(p.peak, room)) {
            p.worst_block = block;
            p.peak = peak;
        }
        if (merit(s, peak) < p.merit) {
            p.merit = merit(s, peak);
            room = registers_for(s, p.merit > waves ? p.merit : waves + 1);
        }
        if (waves > 0 && total_excess(peak, next) > most_recomputed(next))
            break;
    }
    return p;
}

/* A block that costs no occupancy as it stands keeps its order, which is better for latency. */
static void adopt(struct scheduler *s, const struct proposal *p)
{
    struct demand room = registers_for(s, p->merit);
    s->peaks[0] = (struct demand){0};
    mir_for_each_block (s->function, block) {
        if (p->orders[block].count && total_excess(s->peaks[block], room)) {
            adopt_order(&s->function->blocks[block], &p->orders[block]);
            s->peaks[block] = p->orders[block].peak;
        }
        s->peaks[0] = larger_demand(s->peaks[0], s->peaks[block]);
    }
}

static void lower_demand(struct scheduler *s, int32_t waves)
{
    struct proposal proposal = propose(s, waves);
    struct demand next = registers_for(s, waves + 1);
    int32_t wanted = excess(proposal.peak, next, VGPR_BANK);
    if (proposal.merit <= waves && wanted && wanted <= most_recomputed(next) &&
        !excess(s->peaks[0], less(next, SGPR_SLACK, 0), SGPR_BANK) &&
        recompute(s->function, proposal.worst_block, (uint32_t)wanted,
                  (uint32_t)next.registers[VGPR_BANK] / VGPRS_PER_GAP)) {
        s->peaks = measure_demand(s->function);
        proposal = propose(s, waves);
    }
    if (proposal.merit > waves)
        adopt(s, &proposal);
}

/* GCN's tenth wave leaves too few VGPRs to keep reads of LDS in flight. Giving it up takes 6% off
 * the estimated cycles of the matrix multiply. */
static uint32_t useful_waves(const struct mir_function *function)
{
    enum { FEWEST_VGPRS_WITH_LDS = 28 };
    uint32_t waves = function->target->chip->max_waves_per_simd;
    return waves - (function->kernel->lds_bytes &&
                    isa_vgprs_for_waves(function->target, waves) < FEWEST_VGPRS_WITH_LDS);
}

void mir_schedule(struct mir_function *function)
{
    struct scheduler s = {function, (int32_t)useful_waves(function),
                          .peaks = measure_demand(function)};
    struct demand room = registers_for(&s, s.most_waves);
    function->vgpr_demand = (uint32_t)s.peaks->registers[VGPR_BANK];
    if (total_excess(s.peaks[0], room)) {
        s.whole_wave_vgprs = (int32_t)most_live(function, MIR_WHOLE_WAVE_VGPRS);
        uint32_t allowed = max_u32(isa_occupancy(function->kernel).waves_per_simd, 1);
        s.most_waves = (int32_t)min_u32(allowed, useful_waves(function));
        if (merit(&s, s.peaks[0]) < s.most_waves)
            lower_demand(&s, merit(&s, s.peaks[0]));
        /* SGPRs that spill are no reason to be lavish with VGPRs. */
        room = registers_for(
            &s,
            merit(&s, less(s.peaks[0], excess(s.peaks[0], registers_for(&s, 1), SGPR_BANK), 0)));
    }
    if (!excess(s.peaks[0], room, VGPR_BANK))
        function->vgpr_goal = (uint32_t)(room.registers[VGPR_BANK] + s.whole_wave_vgprs);
    hoist_loads(function, less(room, SGPR_SLACK, VGPR_SLACK));
}
