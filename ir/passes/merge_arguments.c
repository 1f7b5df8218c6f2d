/* Merge the loads of the launch arguments: push constants, set addresses and workgroup counts.
 * Leaves: one wide load for each run of neighbouring dwords, at the start of the nearest block
 *         outside loops that dominates the run's users. Runs that would make too many scalar
 *         registers live that long are left to ir_merge_accesses(), which works within a block.
 * Method: note where each dword is loaded, then cut the dwords into runs. */
#include "ir/passes/edit.h"
#include "ir/passes/passes.h"
#include "ir/passes/wide_loads.h"

enum {
    MAX_DWORDS = 128, /* later arguments are not merged here */
    MAX_RUN_DWORDS = 16,
    MAX_GAP_DWORDS = 2,
    MAX_HOISTED_DWORDS = 32,
};

struct dword {
    ir_value load;  /* the widest one that starts here, or 0 */
    uint32_t block; /* dominates all that do */
    ir_value wide;
};

struct arguments {
    struct ir_wide_loads wide_loads;
    VECTOR(ir_value) loads;
    struct dword *dwords;
    uint32_t dword_count, hoisted_dwords;
};

struct run {
    uint32_t start, end, block;
};

static void note_load(struct arguments *arguments, ir_value value)
{
    const struct ir_function *function = arguments->wide_loads.function;
    const struct ir_inst *inst = ir_inst(function, value);
    const struct ir_access *access = ir_access(function, inst);
    uint32_t index = (uint32_t)access->offset_bytes / 4;
    if (access->space != IR_SPACE_ARGUMENT || inst->args[1] || inst->type != IR_B32 ||
        access->offset_bytes % 4 || index + inst->components > arguments->dword_count)
        return;
    VECTOR_PUSH(&function->context->scratch, arguments->loads, value);
    struct dword *dword = &arguments->dwords[index];
    dword->block =
        dword->load ? ir_shared_dominator(function, dword->block, inst->block) : inst->block;
    if (!dword->load || ir_inst(function, dword->load)->components < inst->components)
        dword->load = value;
}

/* Takes in the loads that start from `start` on while they fit; returns where it stopped. */
static uint32_t extend_run(const struct arguments *arguments, struct run *run)
{
    const struct ir_function *function = arguments->wide_loads.function;
    uint32_t index = run->start;
    for (; index < arguments->dword_count && index <= run->end + MAX_GAP_DWORDS; index++) {
        const struct dword *dword = &arguments->dwords[index];
        if (!dword->load)
            continue;
        uint32_t end = index + ir_inst(function, dword->load)->components;
        if (end - run->start > MAX_RUN_DWORDS)
            break;
        run->end = max_u32(run->end, end);
        run->block = ir_shared_dominator(function, run->block, dword->block);
    }
    return index;
}

static ir_value load_run(struct arguments *arguments, struct run run)
{
    struct ir_function *function = arguments->wide_loads.function;
    while (ir_block(function, run.block)->loop)
        run.block = ir_block(function, run.block)->loop - 1;
    ir_value first = arguments->dwords[run.start].load;
    struct ir_access access = *ir_access(function, ir_inst(function, first));
    ir_value wide = ir_add_wide_load(&arguments->wide_loads, first, &access, run.end - run.start);
    ir_value last_phi = 0;
    ir_for_each_phi (function, run.block, phi)
        last_phi = phi;
    ir_link_after(function, run.block, last_phi, wide);
    return wide;
}

static void load_runs(struct arguments *arguments)
{
    for (uint32_t index = 0; index < arguments->dword_count;) {
        if (!arguments->dwords[index].load) {
            index++;
            continue;
        }
        struct run run = {index, index, arguments->dwords[index].block};
        uint32_t stop = extend_run(arguments, &run);
        uint32_t size = run.end - run.start;
        ir_value wide = 0;
        if (size > 1 && arguments->hoisted_dwords + size <= MAX_HOISTED_DWORDS) {
            arguments->hoisted_dwords += size;
            wide = load_run(arguments, run);
        }
        while (index < stop)
            arguments->dwords[index++].wide = wide;
    }
}

void ir_merge_arguments(struct ir_module *module)
{
    struct ir_function *function = module->main;
    uint32_t count = min_u32(ir_base_workgroup_offset(&module->interface) / 4 + 3, MAX_DWORDS);
    struct arguments arguments = {
        .wide_loads = {.function = function},
        .dwords = ARENA_NEW(&module->context->scratch, struct dword, count),
        .dword_count = count,
    };
    ir_for_each_block (function, block) {
        ir_for_each_inst (function, block, value) {
            if (ir_inst(function, value)->op == IR_load)
                note_load(&arguments, value);
        }
    }
    load_runs(&arguments);
    for (uint32_t i = 0; i < arguments.loads.count; i++) {
        ir_value load = arguments.loads.items[i];
        int32_t offset_bytes = ir_access(function, ir_inst(function, load))->offset_bytes;
        ir_value wide = arguments.dwords[offset_bytes / 4].wide;
        if (wide)
            ir_absorb_load(&arguments.wide_loads, load, wide);
    }
    ir_finish_wide_loads(&arguments.wide_loads);
}
