/* Register allocation.
 * Needs:  SSA form and liveness.
 * Leaves: a place for every temporary, which it keeps for its whole life.
 * Method: colour greedily in block order, which for SSA needs no interference graph. If that misses
 *         the scheduler's goal, pack more tightly. If it runs out of registers, send what it
 *         evicted to slots and start again. Each round evicts to leave twice the margin of the
 *         last, so there are few. */
#include "backend/allocate/allocate.h"

/* Enough for the operands of any one instruction, but for the rarest. */
enum { MIN_VGPRS = 4 };
enum { FIRST_MARGIN = 4 };

static _Noreturn void fail_budget(struct mir_function *function)
{
    fail(function->context, FAILURE_BUDGET, "the shader does not fit in %u VGPRs%s",
         function->options.max_vgprs, function->options.no_spill ? " without spilling" : "");
}

/* Those that the launch or a call fills cannot be spilled. */
static uint32_t fixed_vgprs(const struct mir_function *function)
{
    uint32_t count = max_u32(function->launch_vgprs, MIN_VGPRS);
    for (uint32_t i = 0; i < function->routine_count; i++)
        count = max_u32(count, function->routines[i].boundary_vgprs);
    return count;
}

/* The fewest VGPRs that will lie above the ordinary ones. Knowing it early saves a round. */
static uint32_t least_set_aside(const struct mir_function *function)
{
    uint32_t lanes = function->target->wave_size;
    uint32_t slots = function->kernel->spilled_sgprs ? most_live(function, MIR_SGPR_SLOTS) : 0;
    return function->file_size[MIR_WHOLE_WAVE_VGPRS] + (slots ? slots / lanes + 1 : 0) +
           (function->kernel->spilled_vgprs != 0);
}

static void assign_and_spill(struct mir_function *function)
{
    uint32_t max_vgprs = function->options.max_vgprs, set_aside = 0, margin = FIRST_MARGIN;
    for (;;) {
        if (set_aside + fixed_vgprs(function) > max_vgprs)
            fail_budget(function);
        const bool *evicted = assign_places(
            function, &(struct attempt){LOWEST_FIRST, max_vgprs - set_aside, 0, margin});
        if (!evicted && total_vgprs(function) <= max_vgprs)
            return;
        if (evicted && function->options.no_spill)
            fail(function->context, FAILURE_BUDGET,
                 "the shader needs to spill registers, given at most %u VGPRs", max_vgprs);
        set_aside = max_u32(set_aside, total_vgprs(function) - function->file_size[MIR_VGPRS]);
        if (evicted) {
            spill(function, evicted);
            arena_reset(&function->context->scratch);
            recount_reads(function);
            set_aside = max_u32(set_aside, least_set_aside(function));
            margin = min_u32(2 * margin, ISA_MAX_VGPRS);
        }
        arena_reset(&function->context->scratch);
    }
}

/* Returns whether all fits in registers. The second try may miss the scheduler's goal too. */
static bool assign_for_goal(struct mir_function *function)
{
    if (function->routine_count > 1 || function->vgpr_goal < fixed_vgprs(function))
        return false;
    struct attempt attempt = {SPREAD, function->options.max_vgprs, function->vgpr_goal,
                              FIRST_MARGIN};
    if (!assign_places(function, &attempt) && total_vgprs(function) <= function->vgpr_goal)
        return true;
    arena_reset(&function->context->scratch);
    attempt.style = FROM_BOTH_ENDS;
    attempt.vgpr_goal -= min_u32(function->file_size[MIR_WHOLE_WAVE_VGPRS], attempt.vgpr_goal);
    if (!assign_places(function, &attempt) && total_vgprs(function) <= attempt.vgpr_limit)
        return true;
    arena_reset(&function->context->scratch);
    recount_reads(function);
    return false;
}

void mir_allocate_registers(struct mir_function *function)
{
    if (function->routine_count > 1)
        detach_inputs(function);
    if (!assign_for_goal(function))
        assign_and_spill(function);
    if (function->options.annotate) {
        recount_reads(function);
        measure_demand(function);
    }
}
