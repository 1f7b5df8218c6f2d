/* Merge the loads of a shader's parameters across blocks: the launch arguments, and what is read at
 * constant offsets from uniform and read-only buffers.
 * Leaves: one wide load for each run of neighbouring dwords, early in the nearest block outside
 *         loops that dominates the run's users. Runs that would make too many scalar registers live
 *         that long are left to ir_merge_accesses(), which works within a block.
 * Method: for each source, note where each dword is loaded, then cut the dwords into runs. */
#include "ir/passes/edit.h"
#include "ir/passes/passes.h"
#include "ir/passes/wide_loads.h"

enum {
    MAX_SOURCES = 8,
    MAX_DWORDS = 256, /* later ones are not merged here */
    MAX_RUN_DWORDS = 16,
    MAX_GAP_DWORDS = 3,
    MAX_HOISTED_DWORDS = 40,
};

/* The launch arguments, or one buffer. */
struct source {
    ir_value descriptor;
    VECTOR(ir_value) loads;
    uint32_t dword_count;
};

struct dword {
    ir_value load;  /* the widest one that starts here, or 0 */
    uint32_t block; /* dominates all that do */
    uint32_t load_count;
    ir_value wide;
};

struct run {
    uint32_t start, end, block, load_count;
};

struct merger {
    struct ir_function *function;
    struct ir_wide_loads wide_loads;
    struct source sources[MAX_SOURCES]; /* the arguments first, since they count for most */
    uint32_t source_count, hoisted_dwords;
    const struct source *source;
    struct dword *dwords;
};

static uint32_t first_dword(const struct ir_function *function, ir_value load)
{
    return (uint32_t)ir_access(function, ir_inst(function, load))->offset_bytes / 4;
}

/* An indexed descriptor could differ by lane, which would put the run in vector registers. */
static bool is_parameter(const struct ir_module *module, const struct ir_inst *load)
{
    const struct ir_function *function = module->main;
    const struct ir_access *access = ir_access(function, load);
    if (load->args[1] || load->type != IR_B32 || access->offset_bytes % 4 ||
        ir_loads_descriptor(module, load, access))
        return false;
    return access->space == IR_SPACE_ARGUMENT ||
           (access->space == IR_SPACE_BUFFER && ir_can_speculate(function, load) &&
            !ir_inst(function, load->args[0])->args[1]);
}

static void list_load(struct merger *merger, ir_value value)
{
    const struct ir_function *function = merger->function;
    const struct ir_inst *load = ir_inst(function, value);
    uint32_t end = first_dword(function, value) + load->components;
    uint32_t index = 0;
    while (index < merger->source_count && merger->sources[index].descriptor != load->args[0])
        index++;
    if (index == MAX_SOURCES || end > MAX_DWORDS)
        return;
    merger->source_count = max_u32(merger->source_count, index + 1);
    struct source *source = &merger->sources[index];
    source->descriptor = load->args[0];
    source->dword_count = max_u32(source->dword_count, end);
    VECTOR_PUSH(&function->context->scratch, source->loads, value);
}

static void note_load(struct merger *merger, ir_value value)
{
    const struct ir_function *function = merger->function;
    const struct ir_inst *load = ir_inst(function, value);
    struct dword *dword = &merger->dwords[first_dword(function, value)];
    dword->block =
        dword->load ? ir_shared_dominator(function, dword->block, load->block) : load->block;
    dword->load_count++;
    if (!dword->load || ir_inst(function, dword->load)->components < load->components)
        dword->load = value;
}

/* Takes in the loads from the run's start on while they fit; returns where it stopped. */
static uint32_t extend_run(const struct merger *merger, struct run *run)
{
    const struct ir_function *function = merger->function;
    uint32_t index = run->start;
    for (; index < merger->source->dword_count && index <= run->end + MAX_GAP_DWORDS; index++) {
        const struct dword *dword = &merger->dwords[index];
        if (!dword->load)
            continue;
        uint32_t end = index + ir_inst(function, dword->load)->components;
        if (end - run->start > MAX_RUN_DWORDS)
            break;
        run->end = max_u32(run->end, end);
        run->block = ir_shared_dominator(function, run->block, dword->block);
        run->load_count += dword->load_count;
    }
    return index;
}

static ir_value load_run(struct merger *merger, struct run run)
{
    struct ir_function *function = merger->function;
    ir_value descriptor = merger->source->descriptor;
    uint32_t earliest = ir_inst(function, descriptor)->block;
    while (ir_block(function, run.block)->loop > earliest)
        run.block = ir_block(function, run.block)->loop - 1;
    ir_value previous = 0;
    ir_for_each_phi (function, run.block, phi)
        previous = phi;
    ir_value first = merger->dwords[run.start].load;
    struct ir_access access = *ir_access(function, ir_inst(function, first));
    ir_value wide = ir_add_wide_load(&merger->wide_loads, first, &access, run.end - run.start);
    ir_link_after(function, run.block, run.block == earliest ? descriptor : previous, wide);
    return wide;
}

static void load_runs(struct merger *merger)
{
    for (uint32_t index = 0; index < merger->source->dword_count;) {
        if (!merger->dwords[index].load) {
            index++;
            continue;
        }
        struct run run = {index, index, merger->dwords[index].block, 0};
        uint32_t stop = extend_run(merger, &run);
        uint32_t size = run.end - run.start;
        ir_value wide = 0;
        if (size > 1 && run.load_count > 1 && merger->hoisted_dwords + size <= MAX_HOISTED_DWORDS) {
            merger->hoisted_dwords += size;
            wide = load_run(merger, run);
        }
        while (index < stop)
            merger->dwords[index++].wide = wide;
    }
}

static void merge_source(struct merger *merger, const struct source *source)
{
    const struct ir_function *function = merger->function;
    merger->source = source;
    merger->dwords = ARENA_NEW(&function->context->scratch, struct dword, source->dword_count);
    for (uint32_t i = 0; i < source->loads.count; i++)
        note_load(merger, source->loads.items[i]);
    load_runs(merger);
    for (uint32_t i = 0; i < source->loads.count; i++) {
        ir_value load = source->loads.items[i];
        ir_value wide = merger->dwords[first_dword(function, load)].wide;
        if (wide)
            ir_absorb_load(&merger->wide_loads, load, wide);
    }
}

void ir_merge_arguments(struct ir_module *module)
{
    struct ir_function *function = module->main;
    struct merger merger = {
        .function = function, .wide_loads = {.function = function}, .source_count = 1};
    const struct ir_survey *survey = ir_survey(function);
    for (uint32_t i = 0; i < survey->access_count; i++) {
        const struct ir_inst *inst = ir_inst(function, survey->accesses[i]);
        if (inst->op == IR_load && is_parameter(module, inst))
            list_load(&merger, survey->accesses[i]);
    }
    for (uint32_t i = 0; i < merger.source_count; i++) {
        if (merger.sources[i].loads.count > 1)
            merge_source(&merger, &merger.sources[i]);
    }
    ir_finish_wide_loads(&merger.wide_loads);
}
